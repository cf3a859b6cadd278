"""What `init --observe` and `init --review` add to the policy, and what the user must then know."""

from collections.abc import Iterator
from typing import NamedTuple

from closeout.core.model.policy import Policy
from closeout.workflows.setup.init.yaml_text import entry, template

SKILL = "closeout-review"


class ReviewerCli(NamedTuple):
    package: str  # On npm. With nothing checked out there is no lock file, so it names a version.
    secret: str
    preparation: str = ""  # A step that must come before it.


REVIEWER_CLIS = {
    "codex": ReviewerCli(
        "@openai/codex@0.177.3",
        "OPENAI_API_KEY",
        "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0",
    ),
    "claude": ReviewerCli("@anthropic-ai/claude-code@2.1.358", "ANTHROPIC_API_KEY"),
}


class InitOptions(NamedTuple):
    observe: bool = False
    review: str | None = None  # A key of REVIEWER_CLIS.


def with_options(policy: str, options: InitOptions) -> str:
    """`policy` is a new policy's text, which ends with its items."""
    if options.observe:
        mode = "# The check is `closeout-observe`, and blocks nothing. To enforce, remove this.\n"
        policy = policy.replace("\nversion: 1\n", f"\nversion: 1\n\n{mode}mode: observe\n", 1)
    if options.review:
        policy += "\n  # Once the commands have passed, closeout-review.yml starts this reviewer.\n"
        policy += "".join(f"{line}\n" for line in _review_item(options.review))
    return policy


def skill_files(options: InitOptions) -> dict[str, str]:
    return {f".agents/skills/{SKILL}/SKILL.md": template("review-skill.md")} if options.review else {}


def option_notes(options: InitOptions, kept: str | None, policy: Policy | None) -> Iterator[str]:
    """`kept` is the path of a policy that was there before, and `policy` its content if that is valid."""
    if options.observe and kept and not (policy and policy.mode == "observe"):
        yield f"{kept} was kept, so it does not observe yet. Add the line `mode: observe` to it."
    if options.review:
        if kept and not any(item.skill == SKILL for item in (policy.reviews if policy else ())):
            yield f"{kept} was kept. To require the review, add this to its `items`:"
            yield from _review_item(options.review)
        secret = REVIEWER_CLIS[options.review].secret
        yield f"Store the reviewer's key as the repository's secret {secret}: `gh secret set {secret}`."


def _review_item(provider: str) -> list[str]:
    return entry(id=f"{provider}-review", kind="review", skill=SKILL, providers=[provider])
