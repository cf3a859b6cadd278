"""`kind: evidence` in the pure core."""

import pytest

from closeout.core.model.ledger import Proof
from closeout.core.model.records import ProofFile
from closeout.core.model.values import digest
from tests.support.story import ADMIN, AUTHOR, LOCAL, TESTS, Story, policy

SCREENS = "{id: screens, kind: evidence}"
E2E = "{id: e2e, kind: command, run: make e2e, captures: ['shots/*']}"
DRAFT = "{id: scene, kind: command, run: python scene.py, scope: worktree, captures: ['shots/*']}"


def file(content="a", kind="image/png"):
    return ProofFile(name=f"{content}.png", digest=digest(content), content_type=kind)


def add(story, *files):
    for one in files:
        case = story.case()
        entry = Proof(key=case.ledger.next_key(Proof), at=story.now, commit=story.facts.head, file=one)
        story.ledger = story.ledger.plus([entry])


def draft(story, *files, exit_code=0):
    story.run("scene", exit_code, submit=False, by=LOCAL, draft=True, outcome={"captures": files})


def test_only_distinct_files_of_the_wanted_media_count():
    story = Story(policy("{id: screens, kind: evidence, minimum: 2}"))
    add(story, file(), file(), file("b", "text/markdown"), file("c", ""))
    item = story.item("screens")
    assert (item.state, item.message) == ("missing", "1 of 2 proof files (image or video)")
    assert item.details[0].text == "`b.png` is `text/markdown`, which does not count"
    add(story, file("d", "video/webm"))
    assert story.state("screens") == "passed"
    story.push()
    assert story.state("screens") == "stale"


def test_file_takes_any_file_that_has_content():
    story = Story(policy("{id: screens, kind: evidence, media: [file]}"))
    add(story, file(kind=""))
    story.say(AUTHOR, "/closeout proof https://example.invalid/a.zip")
    assert story.state("screens") == "missing"
    add(story, file("b"))
    assert story.state("screens") == "passed"


def test_an_address_is_only_a_link_whatever_it_looks_like():
    story = Story(policy(SCREENS, "{id: demo, kind: evidence, media: [link]}"))
    assert story.item("demo").next == "/closeout proof URL"
    story.say(AUTHOR, "/closeout proof ![shot](https://github.com/user-attachments/assets/made-up.png)")
    assert (story.state("screens"), story.state("demo")) == ("missing", "passed")


@pytest.mark.parametrize(("revisions", "state"), [("carry", "passed"), ("strict", "stale")])
def test_a_revised_issue(revisions, state):
    story = Story(policy(SCREENS, top=f"revisions: {revisions}"))
    add(story, file())
    story.issue("Other words")
    assert story.state("screens") == state


def test_captures_count_from_the_trusted_pass_that_decides():
    story = Story(policy(E2E, SCREENS))
    captured = {"captures": (file(),)}
    story.run("e2e", by=LOCAL, outcome=captured)
    assert story.state("screens") == "missing"
    record = story.start("e2e")
    assert (story.state("screens"), story.item("screens").who) == ("pending", "ci")
    story.finish(record, 1, **captured)
    assert story.state("screens") == "missing"
    story.run("e2e", outcome=captured)
    assert story.state("screens") == "passed"
    story.run("e2e")
    assert story.state("screens") == "missing"
    story.push()
    assert story.state("screens") == "stale"


def test_a_picture_does_not_stand_in_for_the_command():
    story = Story(policy(E2E, SCREENS))
    add(story, file())
    story.run("e2e", 1)
    assert story.state("screens") == "passed"
    assert story.verdict().decision != "accepted"


def test_links_count_by_their_address():
    story = Story(policy("{id: demo, kind: evidence, media: [link], minimum: 2}"))
    for page, state in (("a", "missing"), ("a", "missing"), ("b", "passed")):
        story.say(AUTHOR, f"/closeout proof https://example.invalid/{page}")
        assert story.state("demo") == state


def test_proof_that_never_counted_is_not_called_stale():
    add(story := Story(policy(SCREENS)), file(kind="text/html"))
    story.push()
    assert story.state("screens") == "missing"


def test_a_preview_link_proves_nothing():
    story = Story(policy("{id: demo, kind: evidence, media: [link]}"))
    story.case()
    preview = Proof(key="p", at=story.now, commit=story.facts.head, url="http://localhost:3000", preview=True)
    story.ledger = story.ledger.plus([preview])
    assert story.state("demo") == "missing"


def test_proof_added_after_a_revision_counts_under_strict_revisions():
    story = Story(policy(SCREENS, top="revisions: strict"))
    story.case()
    for text in ("Other words", "Yet other words"):
        story.issue(text)
        add(story, file())
        assert story.state("screens") == "passed"


@pytest.mark.parametrize(
    ("exit_code", "how"),
    [(1, {}), (0, {"by": LOCAL}), (0, {"outcome": {"captures": (file(kind="text/html"),)}})],
)
def test_captures_that_never_counted_are_not_called_stale(exit_code, how):
    story = Story(policy(E2E, SCREENS))
    story.run("e2e", exit_code, **{"outcome": {"captures": (file(),)}} | how)
    story.push()
    assert story.state("screens") == "missing"


def test_it_does_not_wait_for_a_command_that_is_skipped_overridden_or_captures_nothing():
    story = Story(
        policy(E2E, SCREENS, TESTS, "{id: web, kind: command, run: a, captures: [a], paths: [web/]}")
    )
    assert story.item("screens").action.type != "upload"
    story.say(ADMIN, f"/closeout override {story.facts.head} e2e it is down")
    assert story.item("screens").action.type == "upload"
    story.push()
    assert story.item("screens").action.type != "upload"


def test_a_drafts_captures_count_from_its_last_pass_on_this_head():
    story = Story(policy(DRAFT, SCREENS))
    draft(story, file())
    assert story.state("screens") == "passed"
    draft(story, file(), exit_code=1)
    assert story.state("screens") == "missing"
    draft(story, file())
    story.push()
    assert story.state("screens") == "missing"


def test_a_draft_is_suggested_only_where_running_it_could_help():
    story = Story(policy(DRAFT, SCREENS))
    assert story.item("screens").action.type == "run"
    story.set(serverless=True)
    assert story.item("screens").action.type == "editPolicy"
    story.set(serverless=False)
    draft(story)
    assert story.item("screens").action.type == "upload"
