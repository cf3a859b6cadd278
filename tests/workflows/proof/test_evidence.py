"""`kind: evidence` in the pure core."""

import pytest

from closeout.core.kinds import evidence
from closeout.core.model.ledger import Proof
from closeout.core.model.records import ProofFile
from closeout.core.model.values import digest
from tests.support.story import AUTHOR, LOCAL, Story, policy

SCREENS = "{id: screens, kind: evidence}"
E2E = "{id: e2e, kind: command, run: make e2e, captures: ['shots/*']}"


def file(content="a", kind="image/png"):
    return ProofFile(name=f"{content}.png", digest=digest(content), content_type=kind)


def add(story, *files):
    for one in files:
        case = story.case()
        entry = Proof(key=case.ledger.next_key(Proof), at=story.now, commit=story.facts.head, file=one)
        story.ledger = story.ledger.plus([entry])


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


def test_the_step_works_where_it_is_read():
    def step(*items, local=False, **facts):
        story = Story(policy(SCREENS, *items), local=local)
        if not local:
            story.set(server="https://gate.invalid", **facts)
        if items and not local:
            story.run("e2e")
        result = evidence.judge(story.case().policy.items[0], story.case())
        return f"{result.who}: {result.next}"

    assert step(local=True) == "author: closeout proof add FILE"
    assert step(E2E, local=True) == "author: closeout run e2e"
    assert step().startswith("author: `closeout proof add --server https://gate.invalid --pr 7 FILE`")
    assert step(serverless=True).startswith("maintainer: nothing here can take a file")
    assert step(E2E, serverless=True).startswith("author: have `e2e` write")
