"""Bots' reviews in the shapes that their vendors use, in words of our own."""

import json

import pytest
from msgspec.structs import replace

from closeout.core.model.ledger import Finding, Reviewed
from closeout.core.reviews import bots
from tests.core.reviews.bots.shapes import (
    APPROVAL,
    BADGE,
    BUGBOT,
    CHANGES,
    HEAD,
    IDS,
    LEGACY,
    LOOK,
    OLD,
    account,
    details,
    entry,
    fold,
    overview,
    rabbit,
    reviewed,
    story_of,
    summary,
    walkthrough,
)
from tests.formats.policy.support import errors
from tests.support.story import AUTHOR, CODEX, MAINTAINER, policy

STILL_OPEN = "**No new blocking issues.**\n\n**Still open from earlier reviews** (1):\n"
SUPPRESSED = ("**a.py:3**", "* Tax is lost")
MAJOR_ICON = '<picture><img src="major-16.svg" alt=""></picture> Major'


REVIEWS = [
    ("copilot", overview(APPROVAL, "Calls fail once the quota is exceeded."), [], "passed", ""),
    (
        "copilot",
        overview(APPROVAL, fold("Resolved since last review (1)", entry("High", 9))),
        [],
        "passed",
        "",
    ),
    ("copilot", overview(APPROVAL, fold("Previously missed (1)", entry("High"))), [], "failed", "P1"),
    ("copilot", overview(APPROVAL, fold("Previously missed (1)", "Tax is lost")), [], "failed", "P1"),
    ("copilot", overview(APPROVAL, entry("Low", 404)), ["A typo"], "passed", "P3"),
    ("copilot", overview(CHANGES, "Approval recommended once it is fixed."), [], "failed", "P1"),
    ("copilot", overview(CHANGES, fold("1 open issue", entry("Medium", 1))), ["Tax"], "passed", "P2"),
    ("copilot", overview(CHANGES, entry("Low", 2), entry("High", 1)), ["Tax", "Typo"], "failed", "P1 P3"),
    ("copilot", overview(CHANGES, fold("Previously missed (1)", entry("Low"))), ["Tax"], "failed", "P1 P3"),
    ("copilot", overview(LOOK, "**Findings:** None"), [], "missing", ""),
    ("copilot", overview(LOOK, entry("Low", 1)), ["A typo"], "missing", "P3"),
    ("copilot", overview("🟣 On hold", "**Findings:** None"), [], "missing", ""),
    ("copilot", f"{LEGACY} no new comments.", [], "passed", ""),
    ("copilot", f"{LEGACY} 1 comment.", ["[nitpick] A typo"], "passed", "P3"),
    ("copilot", f"{LEGACY} 2 comments.", ["[nitpick] A typo"], "missing", "P3"),
    ("copilot", f"{LEGACY} 1 comment.", [], "failed", "P1"),
    (
        "copilot",
        f"{LEGACY} no comments.\n" + fold("Suppressed comments (1)", "**a.py:3**", "* Tax"),
        [],
        "failed",
        "P1",
    ),
    ("copilot", f"{LEGACY} no comments.\n\n### {CHANGES}", [], "failed", "P1"),
    ("copilot", f"{LEGACY.replace('2', '1').replace('files', 'file')} no comments.", [], "passed", ""),
    ("claude", "LGTM for the docs.\n\n## Changes requested\n\nTax is lost.", [], "failed", "P1"),
    ("claude", "LGTM\n\n## Changes requested last time\n\nAll made.", [], "passed", ""),
    ("copilot", "Copilot encountered an error.", [], "pending", ""),
    ("copilot", overview("🟢 Ready to approve", details()), [], "passed", ""),
    ("copilot", overview("🟡 Not ready to approve", details()), [], "failed", "P1"),
    ("copilot", overview(APPROVAL, details(generated=1)), [], "failed", "P1"),
    ("copilot", overview(APPROVAL, details("### Suppressed comments (1)", *SUPPRESSED)), [], "failed", "P1"),
    ("copilot", overview(APPROVAL, details("### Suppressed comments", "Tax is lost")), [], "failed", "P1"),
    (
        "copilot",
        overview(APPROVAL, details("### Suppressed comments (1)", "**Previously missed (1)**", *SUPPRESSED)),
        [],
        "failed",
        "P1",
    ),
    ("copilot", overview(APPROVAL, "**Previously missed (1)**", "- Tax is lost"), [], "failed", "P1"),
    ("copilot", overview(APPROVAL, "Lists open (2) carts, with suppressed errors."), [], "passed", ""),
    ("copilot", overview(APPROVAL, fold("Not resolved (1)", entry("High"))), [], "failed", "P1"),
    (
        "copilot",
        overview(APPROVAL, fold("Resolved (1)", entry("Low", 9)), entry("High")),
        [],
        "failed",
        "P1",
    ),
    ("copilot", overview(APPROVAL, "- ![High severity](x.png) Tax is lost"), [], "failed", "P1"),
    ("copilot", "", ["Tax is lost.\n```suggestion\n# Nit: rename\n```"], "failed", "P1"),
    ("copilot", "", ["Tax is lost.\n\nNit: rename it too."], "failed", "P1"),
    ("copilot", "", ["nit: a typo", "Nitpick: a name", "[nit] a comma"], "passed", "P3 P3 P3"),
    ("claude", "I found no security issues, but the total is wrong.", [], "missing", ""),
    ("claude", "LGTM, a small change.", [], "passed", ""),
    ("claude", "**Nothing blocking.** It retries when the rate limit is reached.", [], "passed", ""),
    ("claude", "I read it all and didn't find any bugs.", [], "passed", ""),
    ("claude", "## Claude Code Review\n\nForks are not reviewed here.", [], "missing", ""),
    ("claude", "This is not LGTM yet." + fold("Reasoning", "No issues found."), [], "missing", ""),
    ("claude", "", ["🟡 An old name", "🟣 An old leak"], "passed", "P3 P3"),
    ("claude", "", ["🔴 **Important**: leak\nNit: rename"], "failed", "P1"),
    ("claude", "", ["This is no 🟡 matter, nor of Low Severity"], "failed", "P1"),
    ("claude", "LGTM\n\n" + fold("More", "- 🔴 Tax is lost"), [], "failed", "P1"),
    ("claude", STILL_OPEN + "- 🔴 Tax is lost", [], "failed", "P1"),
    ("claude", STILL_OPEN + "- Tax is lost", [], "failed", "P1"),
    ("claude", "LGTM\n\n### Still open from the last review\n1. Tax is lost", [], "failed", "P1"),
    ("claude", "LGTM\n\n- `cart.py:3` — 🔴 Tax is lost", [], "failed", "P1"),
    ("claude", "LGTM\n\n| cart.py:3 | 🔴 Important | Tax is lost |", [], "failed", "P1"),
    ("claude", "LGTM\n\n- **Important**: tax is lost", [], "failed", "P1"),
    ("claude", "LGTM\n\n- The earlier 🔴 finding is fixed.", [], "passed", ""),
    ("claude", "No issues found in the docs. Found 1 issue in the code.", [], "failed", "P1"),
    ("claude", "The review could not run.\n\nNo issues found.", [], "pending", ""),
    ("claude", STILL_OPEN + "- 🟡 A name\n\n" + fold("Reasoning", "- Tests pass"), [], "passed", "P3"),
    (
        "claude",
        STILL_OPEN + "<!-- bughunter:open-items:v1 count=1\nr5 nit 3 a.py\n-->\n" + fold("More", "- 🔴 Tax"),
        [],
        "failed",
        "P1 P3",
    ),
    ("claude", STILL_OPEN + "- _Unresolved: 1 minor or pre-existing._", [], "passed", "P3"),
    (
        "claude",
        STILL_OPEN + "<!-- bughunter:open-items:v1 count=1\nr5 normal 3 a.py\n-->",
        [],
        "failed",
        "P1",
    ),
    ("codex", "### 💡 Codex Review\n\nSome automated review suggestions.", [], "failed", "P1"),
    ("codex", "", [BADGE.replace("P1", "P0")], "failed", "P0"),
    ("codex", BADGE, [BADGE.replace("Tax", "Tea").replace("P1", "P2")], "failed", "P1 P2"),
    ("codex", "Nit: a name", [], "missing", "P3"),
    (
        "cursor",
        "<!-- BUGBOT_REVIEW -->\n✅ Bugbot reviewed your changes and found no bugs!",
        [],
        "passed",
        "",
    ),
    ("cursor", "Bugbot found 1 potential issue.", ["### Tax\n\n**Medium Severity**"], "passed", "P2"),
    ("cursor", "Cursor Bugbot has reviewed your changes and found 0 potential issues.", [], "passed", ""),
    ("cursor", "BugBot reviewed your changes using high effort and found no bugs!", [], "passed", ""),
    ("cursor", "", ["A name\n\nIt is unclear.\n\n**Low Severity**"], "passed", "P3"),
    ("cursor", "", ["Tax is lost\n```\n# Low Severity\n```"], "failed", "P1"),
    ("cursor", "", ["### Tax\n\n<!-- **Low Severity** -->\n\nA name."], "passed", "P3"),
    ("cursor", "", ["### Tax\n\n**High Severity**"], "failed", "P1"),
    ("claude", "", ["**Nit**: rename"], "passed", "P3"),
    ("cursor", "### Tax\n\n**High Severity**" + BUGBOT, [], "failed", "P1"),
    ("cursor", "Bugbot is paused." + BUGBOT, [], "missing", ""),
    ("devin", "## ✅ Devin Review: No Issues Found", [], "passed", ""),
    ("devin", "", ['<!-- devin-review-comment {"id": "A"} -->\n\n📝 **Info: sorted**'], "passed", "P3"),
    ("devin", "**Devin Review** found 1 potential issue.", ["🟡 **An odd label**"], "passed", "P2"),
    (
        "devin",
        "**Devin Review** found 1 potential issue.\n" + fold("⚠️ 1 issue", "### 🔴 Tax"),
        [],
        "failed",
        "P1",
    ),
    ("devin", "## 🔍 Devin Review: 2 flags\n\nYour settings keep them off GitHub.", [], "passed", "P2"),
    ("devin", "**Devin Review** found 1 potential issue.\n\n2 flags not posted.", [], "missing", "P2"),
    ("devin", "", ["🔍 **Is the order stable?**"], "passed", "P2"),
    ("devin", "Devin Review: No Issues Found\n\n1. 🔴 Tax is lost", [], "failed", "P1"),
    (
        "devin",
        "**Devin Review** found 2 potential issues.\n" + fold("⚠️ 1 issue elsewhere", "### ⚠️ Tax is lost"),
        ["🟡 **An odd label**"],
        "failed",
        "P1 P2",
    ),
    ("devin", "Starting the review.", [], "missing", ""),
    ("coderabbit", "**Actionable comments posted: 0**", [], "passed", ""),
    ("coderabbit", "**Actionable comments posted: 1**", ["_⚠️ Potential issue_ | _🟡 Minor_"], "passed", "P2"),
    ("coderabbit", "", ["_⚠️ Potential issue_ | _🔴 Critical_\n\n**Tax**"], "failed", "P0"),
    ("coderabbit", "", ["_⚠️ Potential issue_\n\n_Minor_"], "failed", "P1"),
    (
        "coderabbit",
        "",
        [f"<!-- v1 -->\n\n**{MAJOR_ICON.replace('Major', 'Trivial')}** · **Low value**"],
        "passed",
        "P3",
    ),
    ("coderabbit", rabbit("🧹 Nitpick comments (1)", "`3`: **Rename it.**"), [], "passed", "P3"),
    ("coderabbit", rabbit("🔇 Additional comments (1)", "`3`: Good."), [], "passed", ""),
    ("coderabbit", rabbit("⚠️ Outside diff range comments (1)", "`3`: **Tax**"), [], "failed", "P1"),
    (
        "coderabbit",
        rabbit("⚠️ Outside diff range comments (1)", "`3`: _Bug_ | _🟡 Minor_", "**Tea**"),
        [],
        "passed",
        "P2",
    ),
    (
        "coderabbit",
        rabbit("♻️ Duplicate comments (2)", "`3`: _Bug_ | _🟡 Minor_", "**Tea**"),
        [],
        "failed",
        "P1 P2",
    ),
    (
        "coderabbit",
        "**⚠️ Outside diff range comments (1)**\n"
        + fold(f"<strong>{MAJOR_ICON}</strong> · Tax", "**🟠 Major**"),
        [],
        "failed",
        "P1",
    ),
    ("coderabbit", rabbit("♻️ Duplicate comment (1)", "`3`: **Tax**"), [], "failed", "P1"),
    ("coderabbit", rabbit("⚠️ Outside diff range comments", "`3`: **Tax**"), [], "failed", "P1"),
    ("coderabbit", rabbit("🔇 Additional comments (1)", "`3`: _Bug_ | _🟠 Major_"), [], "failed", "P1"),
    ("coderabbit", "Review rate limited.", [], "pending", ""),
    ("acme", "Done: 0 Issues.", [], "passed", ""),
    ("acme", "Done: 10 issues.", [], "missing", ""),
    ("acme", "0 issues in new code.\n[bug] Tax", [], "failed", "P1"),
    ("acme", "", ["Style: a long line"], "passed", "P3"),
    ("acme", "", ["Stylesheets are lost"], "failed", "P1"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(("provider", "body", "threads", "state", "severities"), REVIEWS)
def test_a_review(provider, body, threads, state, severities, line_end):
    story = reviewed(provider, *(text.replace("\n", line_end) for text in (body, *threads)))
    assert story.state("review") == state
    assert sorted(finding.severity for finding in story.ledger.all(Finding)) == severities.split()


def test_text_that_is_not_recognised_has_a_next_step_that_works():
    story = reviewed("claude", "Reviews start on request.")
    result = story.item("review")
    assert (
        result.message
        == "the review by `claude` has no result that Closeout recognises: `Reviews start on request.`"
    )
    assert (result.who, result.next[:32]) == ("author", "ask `claude` to review this head")
    assert reviewed("claude", "LGTM", story=story).state("review") == "passed"


@pytest.mark.parametrize(
    ("provider", "thread", "again"),
    [
        ("copilot", "Tax", overview(CHANGES, fold("Open (1)", entry("High", 1)))),
        ("claude", "🔴 Tax is lost", STILL_OPEN + "- 🔴 Tax is lost"),
        ("claude", "🔴 Tax is lost", "**Code review completed**\n\nNothing new to post."),
        (
            "cursor",
            "Tax",
            "Bugbot reviewed your changes and found no issues!\n1 from previous review remains unresolved.",
        ),
        (
            "cursor",
            "Tax",
            "Bugbot reviewed your changes and found no new issues. 1 unresolved issue from previous reviews.",
        ),
    ],
)
def test_a_finding_that_is_still_open_on_a_new_head_is_cleared_by_its_thread(provider, thread, again):
    story = reviewed(provider, "", thread)
    story.push()
    assert reviewed(provider, again, story=story).state("review") == "failed"
    story.resolve(AUTHOR)
    assert story.state("review") == "failed"
    story.resolve(MAINTAINER)
    assert story.state("review") == "passed"


@pytest.mark.parametrize(("threads", "state"), [([], "missing"), (["Tax"], "failed"), (["Nit: a"], "failed")])
def test_a_review_that_a_writer_edited_is_no_pass(threads, state):
    story = reviewed("copilot", overview(APPROVAL, *(entry("Low", 1) for _ in threads)), *threads)
    story.set_pull(reviews=(replace(story.facts.pull.reviews[0], edited=True),))
    assert story.state("review") == state


def test_a_stored_review_keeps_counting_whatever_its_words():
    story = reviewed("claude", "Fine by me.")
    id, case = story.facts.pull.reviews[0].id, story.case()
    fields = {"by": account("claude"), "head": HEAD, "base": "main", "revision": case.revision}
    story.ledger = story.ledger.plus(
        [Reviewed(key=f"review:{id}", at=story.now, id=id, provider="claude", **fields)]
    )
    assert story.state("review") == "passed"


def with_security_findings(commit):
    review = json.dumps({"commit_sha": commit, "status": "completed", "has_unresolved_findings": True})
    return summary(has_any_findings=False).replace("}}", f'}}, "security_review": {review}}}')


@pytest.mark.parametrize(
    ("provider", "body", "state"),
    [
        ("codex", summary(), "passed"),
        ("codex", summary(has_any_findings=False), "passed"),
        ("codex", summary(has_any_findings=True, has_unresolved_findings=False), "missing"),
        ("codex", summary(has_any_findings=False).replace("}}", "}"), "missing"),
        ("codex", summary("Running"), "missing"),
        ("codex", with_security_findings(HEAD), "missing"),
        ("codex", with_security_findings(OLD), "passed"),
        ("codex", f"Codex Review\n\n- **[P1]** Tax is lost\n\nReviewed commit: {HEAD}", "failed"),
        (
            "codex",
            f"### Summary\n* Reviewed commit: {HEAD}\n\n[View task →](https://codex.test/1)",
            "missing",
        ),
        ("codex", summary("Failed", has_any_findings=None), "missing"),
        ("codex", summary(row="Security Review"), "missing"),
        ("codex", summary(commit=OLD), "stale"),
        (
            "codex",
            f"Codex Review: Didn't find any major issues. It hit no limits.\nReviewed commit: {HEAD}",
            "passed",
        ),
        ("cursor", "Bugbot reviewed your changes and found no new issues!" + BUGBOT, "passed"),
        ("coderabbit", walkthrough(HEAD), "passed"),
        ("coderabbit", walkthrough(OLD, f"Rate limited, between {OLD} and {HEAD}.\n"), "stale"),
        ("acme", f"0 issues. Last reviewed commit: {HEAD[:8]}", "passed"),
        ("acme", "0 issues.", "missing"),
    ],
)
def test_a_comment_counts_for_its_commit_unless_a_writer_edited_it(provider, body, state):
    own, forged = story_of(provider), story_of(provider)
    own.say(account(provider), body, edited=True, self_edited_at=own.now)
    forged.say(account(provider), body, edited=True)
    assert own.state("review") == state
    assert not forged.ledger.all(Reviewed)
    assert state == "missing" or bots.may_be_a_result(body)


def test_one_summary_comment_reports_each_later_review():
    story = story_of("codex")

    def edit(time):
        story.wait(60)
        body = summary(commit=story.facts.head, time=time)
        [comment] = story.facts.pull.comments
        story.set_pull(comments=(replace(comment, body=body, edited=True, self_edited_at=story.now),))

    story.say(CODEX, summary())
    for time, change in [
        ("11:00", lambda: story.push(force=True)),
        ("12:00", lambda: story.issue("Add tax.")),
    ]:
        change()
        assert story.state("review") == "stale"
        edit(time)
        assert story.state("review") == "passed"


def test_a_policy_may_name_coderabbit_itself_and_extend_a_vendors_marks():
    story = story_of("rabbit", top=f"agents: [{{provider: rabbit, reviewers: [{IDS['coderabbit']}]}}]")
    assert (
        reviewed("coderabbit", "**Actionable comments posted: 0**", story=story).state("review") == "passed"
    )
    story = story_of("claude", top="agents: [{provider: claude, clean: [Ship it]}]")
    assert reviewed("claude", "Ship it!", story=story).state("review") == "passed"


def test_marks_are_text_and_no_patterns():
    story = story_of("acme", top="agents: [{provider: acme, reviewers: [77], clean: ['(a+)+$']}]")
    assert reviewed("acme", "a" * 100, story=story).state("review") == "missing"
    assert reviewed("acme", "(a+)+$", story=story).state("review") == "passed"
    assert "is empty" in errors(policy(top="agents: [{provider: acme, clean: [' ']}]"))[0]
    assert "P9" in errors(policy(top="agents: [{provider: acme, findings: {P9: [x]}}]"))[0]
