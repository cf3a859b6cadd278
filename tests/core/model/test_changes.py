import pytest

from tests.support.story import Story, policy


@pytest.mark.parametrize(
    ("keys", "changed", "state"),
    [
        ("exceptPaths: [docs/]", ["docs/a.md"], "skipped"),
        ("exceptPaths: [docs/]", ["docs/a.md", "a.py"], "missing"),
        ("paths: [web/], exceptPaths: ['**.md']", ["web/a.md", "a.py"], "skipped"),
        ("paths: [web/], exceptPaths: ['**.md']", ["web/a.md", "web/a.js"], "missing"),
    ],
)
def test_excepted_paths_do_not_make_an_item_apply(keys, changed, state):
    story = Story(policy(f"{{id: tests, kind: command, run: x, {keys}}}"))
    story.push(dict.fromkeys(changed, "new"))
    assert story.state("tests") == state
    story.set(changes_complete=False)
    assert story.state("tests") == "missing"
