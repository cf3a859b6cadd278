"""What a pull request changes, and so which items apply to it."""

from collections.abc import Iterable, Sequence

from closeout.core.model import globs
from closeout.core.model.case import Case
from closeout.core.model.facts import Account, Change, Commit
from closeout.core.model.items import BaseItem, CommandItem, SetupStep
from closeout.core.model.policy import POLICY_PATHS, ProtectedKeys
from closeout.core.model.values import digest
from closeout.core.model.wording import code

WORKFLOW_FILES = (".github/workflows/**", ".github/actions/**")
NO_MATCH = "no changed file matches its paths"


def why_skipped(case: Case, item: BaseItem) -> str | None:
    if item in case.policy.drafts:
        return "a draft scene proves no command; only its captures count, as evidence"
    if isinstance(item, CommandItem) and _is_relied_on(case, item):
        return None
    if bot := next((bot for bot in item.except_authors if _all_by(case, bot)), None):
        return f"every commit is by {code(bot)}"
    return None if _touches(case, item.paths, item.except_paths) else NO_MATCH


def setup_steps(case: Case) -> list[SetupStep]:
    """The steps that apply."""
    return [step for step in case.policy.setup if _touches(case, step.paths)]


def _touches(case: Case, paths: Sequence[str], excepted: Sequence[str] = ()) -> bool:
    if not (paths or excepted) or not case.facts.changes_complete:
        return True
    matched = globs.matching(case.facts.changed_paths, paths or ["**"])
    return not all(globs.matches(path, excepted) for path in matched)


def protected(case: Case) -> list[Change]:
    """The live policy adds to the list, or an old pin could edit the rules of later pull requests."""
    patterns = [*POLICY_PATHS, *WORKFLOW_FILES, *case.pinned.files, *case.policies.live.files]
    entries = dict.fromkeys([*case.policy.protect, *case.settings.protect])
    whole = set(matching(case, [*patterns, *(entry for entry in entries if isinstance(entry, str))]))
    keyed = [entry for entry in entries if isinstance(entry, ProtectedKeys)]
    found = (change if change in whole else _of_keys(case, change, keyed) for change in case.facts.changes)
    return list(filter(None, found))


def _of_keys(case: Case, change: Change, entries: list[ProtectedKeys]) -> Change | None:
    """The change to the protected keys alone, so that its approval outlasts a later version bump."""
    values = [
        case.policies.key_values.get((path, entry.compared))
        for entry in entries
        for path in change.paths
        if globs.matches(path, [entry.path])
    ]
    if None in values:
        return change
    changed = [pair for pair in values if pair and pair[0] != pair[1]]
    return Change(change.path, change.previous, digest(changed)) if changed else None


def matching(case: Case, patterns: Iterable[str]) -> list[Change]:
    paths = set(globs.matching(case.facts.changed_paths, patterns)) if case.facts.changes else set()
    return [change for change in case.facts.changes if paths.intersection(change.paths)]


def fingerprint(case: Case, changes: Iterable[Change]) -> str | None:
    """Equal for two heads only if they make these changes alike. None where that cannot be told."""
    parts = sorted((change.path, change.previous or "", change.digest or "") for change in changes)
    return digest(parts) if case.facts.changes_complete and all(part[2] for part in parts) else None


def only_fixes_policy(case: Case) -> bool:
    """The pull request changes policy files alone, and leaves a valid policy."""
    proposed = case.policies.proposed
    if proposed is None or proposed.policy is None or not case.facts.changes_complete:
        return False
    # Of what the head names, only imports: any file could be called a skill or a Dockerfile.
    imports = (file.path for file in proposed.policy.imports if file.repository is None)
    patterns = (*POLICY_PATHS, *case.pinned.files, *imports)
    return all(globs.matches(path, patterns) for path in case.facts.changed_paths)


def _is_relied_on(case: Case, command: CommandItem) -> bool:
    if command.reports.cucumber and case.declared:
        return True
    return any(item.relies_on(command) and not why_skipped(case, item) for item in case.policy.items)


def _all_by(case: Case, bot: str) -> bool:
    """Anyone can write a bot's address on a commit, so the signature must hold too."""
    facts = case.facts

    def is_it(account: Account | None) -> bool:
        return bool(account and account.bot and account.login.lower() == bot.lower().removesuffix("[bot]"))

    if facts.pull:
        author = facts.pull.author
        own = [c.verified and c.author and author and c.author.id == author.id for c in facts.commits]
        return is_it(author) and facts.commits_complete and bool(own) and all(own)
    own = [commit.verified and is_it(commit.author) for commit in _members_commits(case)]
    return not facts.local and facts.commits_complete and bool(own) and all(own)


def _members_commits(case: Case) -> list[Commit]:
    """A merge group's commits, less the queue's own merges: its head and that one's first parents."""
    commits, sha = {commit.sha: commit for commit in case.facts.commits}, case.facts.head
    while sha in commits and len(commits[sha].parents) > 1:
        sha = commits.pop(sha).parents[0]
    return list(commits.values())
