"""Every word that an evidence item says."""

from tests.core.kinds.test_evidence import DRAFT, E2E, SCREENS, add, draft, file
from tests.support.story import AUTHOR, Story, policy
from tests.support.wording import assert_reads


def on_github(*items, top="", **facts):
    story = Story(policy(*items, top=top))
    story.set(**{"server": "https://gate.invalid"} | facts)
    return story


def test_what_counts_and_what_does_not():
    story = on_github("{id: screens, kind: evidence, minimum: 2}")
    add(story, file("old"))
    story.push()
    add(story, file(), file("b", ""))
    story.say(AUTHOR, "/closeout proof https://example.invalid/demo")
    assert_reads(
        story.item("screens"),
        """
        missing: 1 of 2 proof files (image or video)
        author [upload server="https://gate.invalid" pull=7]: `closeout proof add --server \
https://gate.invalid --pr 7 FILE` on this head; if you have no write access, ask someone who has
        - `b.png` is empty or too large, which does not count
        - `https://example.invalid/demo` is a link, which does not count url="https://example.invalid/demo"
        """,
    )
    add(story, file("c", "video/webm"))
    assert_reads(
        story.item("screens"),
        """
        passed: 2 proof files (image or video)
        - `a.png` is `image/png`
        - `c.png` is `video/webm`
        """,
    )


def test_the_newest_proof_that_is_stale():
    story = on_github(E2E, SCREENS, top="revisions: strict")
    add(story, file())
    story.run("e2e", outcome={"captures": (file(),)})
    story.push()
    story.run("e2e", outcome={"captures": (file("b", "text/html"),)})
    assert_reads(
        story.item("screens"),
        """
        stale: the run that captured them is stale: passed on 1a95462, but the head is 1f1ebb7
        author [upload server="https://gate.invalid" pull=7]: `closeout proof add --server \
https://gate.invalid --pr 7 FILE` on this head; if you have no write access, ask someone who has
        - `b.png` is `text/html`, which does not count
        """,
    )
    add(story, file())
    story.issue("Other words")
    story.run("e2e")
    assert_reads(
        story.item("screens"),
        """
        stale: added for revision `0000000000000000` of the issue, which is now `ee678afce0a7e113`
        author [upload server="https://gate.invalid" pull=7]: `closeout proof add --server \
https://gate.invalid --pr 7 FILE` on this head; if you have no write access, ask someone who has
        """,
    )


def test_in_a_checkout():
    story = Story(policy(SCREENS, "{id: demo, kind: evidence, media: [link]}"), local=True)
    assert_reads(
        story.item("screens"),
        """
        missing: 0 of 1 proof file (image or video)
        author [attach]: closeout proof add FILE
        """,
    )
    assert_reads(
        story.item("demo"),
        """
        missing: 0 of 1 proof file (link)
        author [attach link=true]: closeout proof add URL
        """,
    )
    add(story, file())
    story.push()
    assert_reads(
        story.item("screens"),
        """
        stale: added to 1a95462, but the head is d5c094b
        author [attach]: closeout proof add FILE
        """,
    )


def test_waiting_for_captures():
    story = Story(policy(E2E, SCREENS), local=True)
    assert_reads(
        story.item("screens"),
        """
        missing: 0 of 1 proof file (image or video); needs the captures of `e2e`
        author [run item="e2e"]: closeout run e2e
        """,
    )
    add(story, file(kind="text/html"))
    story.start("e2e")
    assert_reads(
        story.item("screens"),
        """
        pending: 0 of 1 proof file (image or video); needs the captures of `e2e`
        ci [wait]: wait for it
        - `a.png` is `text/html`, which does not count
        until="2026-01-01T00:06:04Z"
        """,
    )


def test_a_draft():
    assert_reads(
        Story(policy(DRAFT, SCREENS), local=True).item("screens"),
        """
        missing: 0 of 1 proof file (image or video)
        author [run item="scene"]: closeout run scene
        """,
    )
    story = on_github(DRAFT, SCREENS)
    assert_reads(
        story.item("screens"),
        """
        missing: 0 of 1 proof file (image or video)
        author [run item="scene" server="https://gate.invalid" pull=7]: closeout run --server \
https://gate.invalid --pr 7 scene
        """,
    )
    draft(story, file())
    assert_reads(
        story.item("screens"),
        """
        passed: 1 proof file (image or video)
        - from a draft: `a.png` is `image/png`
        """,
    )


def test_where_a_workflow_is_the_gate():
    story = on_github(SCREENS, "{id: demo, kind: evidence, media: [image, link]}", serverless=True)
    assert_reads(
        story.item("screens"),
        """
        missing: 0 of 1 proof file (image or video)
        maintainer [editPolicy]: nothing here can take a file: give a command `captures`, or add `link` to \
`media`; an edit of the policy applies here after `/closeout repin 0000000000000000`
        """,
    )
    assert_reads(
        story.item("demo"),
        """
        missing: 0 of 1 proof file (image or link)
        author [attach link=true comment=true]: /closeout proof URL
        """,
    )
    story = on_github(E2E, SCREENS, serverless=True)
    story.run("e2e")
    assert_reads(
        story.item("screens"),
        """
        missing: 0 of 1 proof file (image or video)
        author [fix]: have `e2e` write the files that `captures` names, then push
        """,
    )
