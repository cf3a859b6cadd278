"""How each review bot words its results: one module for a vendor."""

from closeout.core.model.facts import Account
from closeout.core.model.policy import AgentAccounts, Policy
from closeout.core.people import agents
from closeout.core.reviews.bots import claude, coderabbit, codex, copilot, cursor, devin, marks
from closeout.core.reviews.bots.reading import BotFormat, is_notice, reviewed_commit

FORMATS = {
    "codex": codex.FORMAT,
    "claude": claude.FORMAT,
    "copilot": copilot.FORMAT,
    "cursor": cursor.FORMAT,
    "devin": devin.FORMAT,
    "coderabbit": coderabbit.FORMAT,
}


def format_of(policy: Policy, account: Account, provider: str) -> BotFormat:
    """The vendor's format, under whatever name the policy gives the account, with the policy's marks."""
    vendor = next((agent.provider for agent in agents.BUILT_IN if account.id in agent.reviewers), provider)
    format = FORMATS.get(vendor, BotFormat())
    marked = marks_for(policy, provider)
    return marks.extended(format, marked) if marked else format


def marks_for(policy: Policy, provider: str) -> list[AgentAccounts]:
    return [each for each in policy.agents if each.provider == provider and (each.clean or each.findings)]


def may_be_a_result(comment: str) -> bool:
    """Whether a bot's comment can bear on a verdict, under any policy."""
    named = any(format.comment(comment).commit for format in FORMATS.values())
    return named or bool(reviewed_commit(comment)) or is_notice(comment)
