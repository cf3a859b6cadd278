"""Bots' accounts, and the shapes of their reviews and comments, in words of our own."""

import json

from msgspec.structs import replace

from closeout.core.model.facts import Account
from tests.support.story import CODEX, Story, policy, sha

IDS = {"copilot": 175728472, "claude": 209825114, "cursor": 206951365, "devin": 158243242}
IDS |= {"codex": CODEX.id, "coderabbit": 136622811, "acme": 77}
HEAD, OLD = sha("head"), sha("old")
ACME = (
    "agents: [{provider: acme, reviewers: [77], clean: [0 issues], findings: {P1: ['[bug]'], P3: [Style]}}]"
)
BADGE = "**<sub>![P1 Badge](https://img.test/p1)</sub> Tax is lost**"
LEGACY = (
    "## Pull request overview\n\nCopilot reviewed 2 out of 2 changed files in this pull request and generated"
)
BUGBOT = f"\n\n<sup>Reviewed by [Cursor Bugbot](https://cursor.test) for commit {HEAD}.</sup>"
APPROVAL, CHANGES, LOOK = "🟢 Approval recommended", "🟡 Changes recommended", "🔵 Needs a closer look"


def account(provider):
    return Account(IDS[provider], provider, bot=True)


def story_of(provider, top=ACME):
    return Story(policy(f"{{id: review, kind: review, providers: [{provider}]}}", top=top))


def reviewed(provider, body, *threads, story=None):
    story = story or story_of(provider)
    story.review(account(provider), "COMMENTED", body, threads)
    numbered = enumerate(story.facts.pull.threads, start=1)
    story.set_pull(
        threads=tuple(replace(t, url=f"https://github.test/7#discussion_r{n}") for n, t in numbered)
    )
    return story


def fold(title, *lines):
    return f"<details>\n<summary>{title}</summary>\n\n" + "\n".join(lines) + "\n</details>\n\n"


def overview(heading, *rest):
    return f"<!-- ccr-overview-v2 -->\n\n## Copilot review overview\n\n### {heading}\n\n" + "\n".join(rest)


def entry(severity, thread=None):
    text = f"[Tax is lost](#discussion_r{thread})" if thread else "Tax is lost"
    return f'- <picture><img src="x.png" alt="{severity} severity"></picture> {text}'


def rabbit(title, *lines, posted=0):
    quoted = "".join(f"> {line}\n" for line in fold(title, fold("cart.py (1)", *lines)).splitlines())
    return f"**Actionable comments posted: {posted}**\n\n{quoted}"


def details(*lines, generated="0 new"):
    return fold("Review details", *lines, f"- **Comments generated:** {generated}")


def summary(status="Completed", commit=HEAD, row="Code Review", time="10:00", **state):
    review = {"commit_sha": commit, "status": status.lower(), **state}
    hidden = f"<!-- codex-review-state:v1 {json.dumps({'code_review': review})} -->\n" if state else ""
    table = (
        f"| Review | Status | Commit |\n|-|-|-|\n| 📝 **{row}** | ✅ **{status}** {time} | `{commit[:7]}` |"
    )
    return f"<!-- codex-pull-request-review-summary -->\n{hidden}\n{table}"


def walkthrough(commit, before=""):
    commits = fold("📥 Commits", f"Files that changed between {OLD} and {commit}.")
    return f"{before}<!-- recent_review_start -->\n\nNo actionable comments were generated.\n{commits}"
