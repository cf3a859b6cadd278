"""Every word that a browser item says."""

from closeout.core.kinds.browser.results import summary
from tests.core.kinds.browser.stories import (
    BLOCKED,
    FAILING,
    ISSUE,
    TWO_CASES,
    hosted,
    record,
    run_script,
    story,
    walk,
)
from tests.support.story import TESTS
from tests.support.wording import assert_reads


def test_nothing_to_walk():
    assert_reads(
        story(issue="No scenario").item("walk"), "skipped: no linked issue has a scenario tagged `@browser`"
    )
    assert_reads(story("when: 'sampled:1'").item("walk"), "skipped: not among the 1% that are sampled")
    run_script(told := story("start: serve", TESTS))
    assert_reads(told.item("walk"), "skipped: each case passed as a Cucumber scenario")


def test_from_no_walk_to_a_pass_in_a_checkout():
    told = story(local=True, issue=TWO_CASES)
    assert_reads(
        told.item("walk"),
        """
        missing: 0 of 2 cases judged on this head
        author [run item="walk"]: closeout run walk
        - `add` is not judged yet
        - `drop` is not judged yet
        """,
    )
    walk(told, BLOCKED)
    assert_reads(
        told.item("walk"),
        """
        missing: `add` blocked at step 2, `When I add Dune`: `Seen`
        author [run item="walk"]: closeout run walk
        - `add` blocked at step 2, `When I add Dune`: `Seen`
        - `drop` is not judged yet
        """,
    )
    walk(told, cites="step-1-observed")
    assert_reads(
        told.item("walk"),
        """
        invalid: `add`: the answer of `codex` does not count: it cites none of the evidence of `step-2` for it
        author [run item="walk"]: closeout run walk
        - `add`: the answer of `codex` does not count: it cites none of the evidence of `step-2` for it
        - `drop` is not judged yet
        """,
    )
    walk(told)
    assert_reads(
        told.item("walk"),
        """
        missing: 1 of 2 cases judged on this head
        author [run item="walk"]: closeout run walk
        - `drop` is not judged yet
        """,
    )
    walk(told, index=1)
    assert_reads(told.item("walk"), "passed: 2 of 2 cases")


def test_failures():
    told = story(issue=TWO_CASES)
    walk(told, FAILING)
    walk(told, ("not_met",) * 3, index=1)
    assert_reads(
        told.item("walk"),
        """
        failed: `add` failed at step 3, `Then the total is 12`: `Seen`
        author [fix]: fix it and push; if it is mistaken, ask a maintainer to `retry` this item
        - `drop` failed at step 1, `Given the shop is open`: `Seen`
        """,
    )
    record(told := story(local=True), lost=True)
    assert_reads(
        told.item("walk"),
        """
        failed: a review was started and its record is gone, so it counts as failed
        author [fix]: fix it, commit, then `closeout run walk`; if it is mistaken, ask a maintainer to \
`retry` this item
        """,
    )


def test_no_attempt_left():
    top = "retry: {maxFailedReviewAttempts: 1}"
    walk(told := story(top=top), FAILING)
    assert_reads(
        told.item("walk"),
        """
        exhausted: failed on 1 of 1 head
        maintainer [retry item="walk" comment=true]: /closeout retry walk <what to do differently>
        """,
    )
    walk(told := story(top=top, local=True), FAILING)
    assert_reads(
        told.item("walk"),
        """
        exhausted: failed on 1 of 1 head
        maintainer [retry item="walk"]: closeout retry walk --feedback "<what to do differently>"
        """,
    )


def test_on_the_app():
    told = hosted()
    assert_reads(
        told.item("walk"),
        """
        missing: 0 of 1 case judged on this head
        ci [wait]: wait for the hosted browser check, which starts once the commands pass
        - `add` is not judged yet
        """,
    )
    record(told, fault="`start` exited 1")
    assert_reads(
        told.item("walk"),
        """
        missing: `start` exited 1
        author [run item="walk" comment=true after=["repair"]]: put that right, then /closeout run walk
        - `add` is not judged yet
        """,
    )


def test_with_no_place_to_walk_it():
    assert_reads(
        story("").item("walk"),
        """
        missing: 0 of 1 case judged on this head
        maintainer [editPolicy]: add a job with `mode: review` and `browser: true`; or an admin can \
`/closeout override 1a95462 walk <reason>`; an edit of the policy applies here after `/closeout repin \
4224f11026295539`
        - `add` is not judged yet
        """,
    )
    assert_reads(
        story().item("walk"),
        """
        missing: 0 of 1 case judged on this head
        maintainer [editPolicy]: a workflow cannot keep the model's key apart from the pull request's code, \
which `start` runs: check a deployed `url` from `mode: review`, or a `container` on the App's hosted runs; \
or an admin can `/closeout override 1a95462 walk <reason>`; an edit of the policy applies here after \
`/closeout repin 4224f11026295539`
        - `add` is not judged yet
        """,
    )
    told = story("roles: {admin: login}")
    told.set(stacked=True)
    assert_reads(
        told.item("walk"),
        """
        missing: 0 of 1 case judged on this head
        maintainer [editPolicy]: `roles` run beside the model's key, so only for a pull request into the \
default branch: check a deployed `url` from `mode: review`, or a `container` on the App's hosted runs; or \
an admin can `/closeout override 1a95462 walk <reason>`; an edit of the policy applies here after \
`/closeout repin 4224f11026295539`
        - `add` is not judged yet
        """,
    )


def test_a_dropped_case():
    told = hosted(issue=TWO_CASES)
    told.case()
    told.issue(ISSUE)
    assert [detail.text for detail in told.item("walk").details] == [
        "`add` is not judged yet",
        "`drop` is not judged yet",
    ]
    walk(told)
    assert_reads(
        told.item("walk"),
        """
        missing: 1 of 2 cases judged on this head
        ci [wait]: wait for the hosted browser check, which starts once the commands pass
        - the issue dropped or rewrote `drop`, which stays required until `/closeout repin 4224f11026295539`
        - `drop` is not judged yet
        """,
    )


def test_cases_that_cannot_be_walked():
    told = story(issue="```gherkin\n@browser\nScenario: A\n@browser\nScenario: B\n```")
    assert_reads(
        told.item("walk"),
        """
        invalid: the Gherkin in `#1` cannot be read at line 3: the scenario has no steps; start each with a \
keyword such as `Given`
        author [editIssue]: correct the issue
        """,
    )
    assert_reads(
        story("cases: [a/*.feature]").item("walk"),
        """
        invalid: no scenario is in `a/*.feature` at the pinned commit 1405df6
        maintainer [editPolicy]: add one, or correct `cases`; an edit of the policy applies here after \
`/closeout repin 4224f11026295539`
        """,
    )
    told = story(issue=ISSUE.replace("@browser", "@browser @role-admin"))
    assert_reads(
        told.item("walk"),
        """
        invalid: `add` asks for the unknown role `admin`
        maintainer [editPolicy]: add it to `roles`, or correct the tag; an edit of the policy applies here \
after `/closeout repin 3f8ea2738aff2a78`
        """,
    )
    told.issue(ISSUE)
    assert_reads(
        told.item("walk"),
        """
        invalid: `add` asks for the unknown role `admin`
        maintainer [repin revision="4224f11026295539" comment=true]: /closeout repin 4224f11026295539
        """,
    )


def test_a_passed_walk_in_a_sentence():
    assert summary(walk(story())) == "`add`: 3 of 3 steps met"
