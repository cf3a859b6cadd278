import dataclasses

import pytest
from msgspec.structs import replace

from closeout.core.model import changes
from closeout.core.model.facts import Account, Change, Commit
from tests.support.story import AUTHOR, CODEX, POLICY, TESTS, Story, policy

DEPENDABOT = Account(49699333, "Dependabot", bot=True)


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


def test_only_the_setup_steps_for_the_changed_files_apply():
    steps = "setup: [{id: web, run: x, paths: [web/]}, {id: api, run: x, paths: [src/]}, {id: all, run: x}]"
    case = Story(policy(TESTS, top=steps)).case()
    assert [step.id for step in changes.setup_steps(case)] == ["api", "all"]


def commit(author=DEPENDABOT, verified=True):
    return Commit(sha="a", message="Bump", author=author, verified=verified)


@pytest.mark.parametrize(
    ("author", "commits", "complete", "skipped"),
    [
        (DEPENDABOT, [commit()], True, True),
        (DEPENDABOT, [commit()], False, False),
        (DEPENDABOT, [], True, False),
        (DEPENDABOT, [commit(), commit(verified=False)], True, False),
        (DEPENDABOT, [commit(), commit(AUTHOR)], True, False),
        (DEPENDABOT, [commit(), commit(None)], True, False),
        (CODEX, [commit(CODEX)], True, False),
        (Account(9, "dependabot"), [commit(Account(9, "dependabot"))], True, False),
        (None, [commit()], True, False),
    ],
)
def test_an_excepted_bot_must_have_signed_every_commit(author, commits, complete, skipped):
    story = Story(policy("{id: it, kind: manual, exceptAuthors: ['dependabot[bot]']}"))
    story.set_pull(author=author), story.set(commits=tuple(commits), commits_complete=complete)
    assert (story.item("it").message == "every commit is by `dependabot[bot]`") == skipped


def test_a_command_that_reports_scenarios_applies_whenever_the_issue_declares_one():
    story = Story(policy("{id: it, kind: command, run: x, paths: [web/], reports: {cucumber: [m.ndjson]}}"))
    assert story.state("it") == "skipped"
    story.issue("- @bdd-cart-total")
    assert story.state("it") == "missing"


@pytest.mark.parametrize(("paths", "state"), [("src/", "missing"), ("web/", "skipped")])
def test_a_command_applies_wherever_an_item_that_is_judged_from_it_does(paths, state):
    command = "{id: it, kind: command, run: x, paths: [web/], reports: {junit: [j.xml]}}"
    story = Story(
        policy(command, f"{{id: kept, kind: keptTests, command: it, tests: [t/], paths: [{paths}]}}")
    )
    assert story.state("it") == state


def protected_keys(change, values):
    case = Story(policy(top="protect: [{path: package.json, keys: [scripts]}]")).case()
    key_values = {("package.json", ("scripts",)): values} if values else {}
    policies = dataclasses.replace(case.policies, key_values=key_values)
    facts = replace(case.facts, changes=(change, Change("a.py")))
    return changes.protected(dataclasses.replace(case, policies=policies, facts=facts))


def test_of_a_file_with_protected_keys_only_a_change_to_those_is_protected():
    edit, bump = Change("package.json", digest="1"), Change("package.json", digest="2")
    assert protected_keys(edit, ("old", "old")) == []
    assert protected_keys(edit, ("old", "new")) == protected_keys(bump, ("old", "new"))
    assert protected_keys(edit, ("old", "new")) != protected_keys(edit, ("old", "newer"))


def test_keys_that_could_not_be_read_protect_the_whole_file():
    edit = Change("package.json", digest="1")
    assert protected_keys(edit, None) == [edit]


def test_renaming_a_file_changes_its_protected_keys():
    (change,) = protected_keys(Change("old.json", "package.json", "1"), ("old", "gone"))
    assert change.paths == ("old.json", "package.json")


def test_a_diff_has_a_fingerprint_only_if_every_change_is_known():
    case = Story(policy()).case()
    edit, rename = Change("a", digest="1"), Change("a", "b", digest="1")
    assert changes.fingerprint(case, [edit]) != changes.fingerprint(case, [rename])
    assert changes.fingerprint(case, [edit, Change("c")]) is None


@pytest.mark.parametrize(
    ("also", "complete", "only"), [("q.yaml", True, True), ("q.yaml", False, False), ("a.py", True, False)]
)
def test_a_fix_of_the_policy_may_add_a_file_that_it_imports(also, complete, only):
    story = Story("version: 9")
    fixed = (POLICY, policy(top="imports: [{path: q.yaml, as: q}]")), ("q.yaml", policy(TESTS))
    story.push({also: "1"}, policy=fixed), story.set(changes_complete=complete)
    assert changes.only_fixes_policy(story.case()) == only


def test_a_draft_scene_is_never_required():
    item = Story(policy("{id: it, kind: command, run: sh demo.sh, scope: worktree}")).item("it")
    assert item.state == "skipped"
    assert item.message == "a draft scene proves no command; only its captures count, as evidence"


def test_a_checkout_has_no_author_to_except():
    story = Story(policy("{id: it, kind: command, run: x, exceptAuthors: [dependabot]}"), local=True)
    story.set(commits=(commit(),))
    assert story.state("it") == "missing"
