"""The facts of a pull request."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import asdict, replace

from closeout.adapters.github import diffs, owners, pulls, runs
from closeout.adapters.github.access import Access
from closeout.adapters.github.checks import REVIEW_WORKFLOW
from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.remote import Remote
from closeout.core.commands import comments
from closeout.core.hosted import hosting
from closeout.core.kinds.registry import kind_of
from closeout.core.model.facts import Account, Facts, Pull
from closeout.core.model.ledger import Decided, Head, Ledger, Pin
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.policy import Policy
from closeout.core.model.values import Value
from closeout.core.model.wording import code
from closeout.core.people import roles

TRIES = 3


class Deployment(Value, frozen=True):
    """How Closeout is run here. See the fields of the same names in `Facts`."""

    server: str | None = None
    hosting: bool = False
    serverless: bool = False
    hosted_reviewers: tuple[str, ...] = ()


@dataclass
class PullSource:
    remote: Remote
    number: int
    deployment: Deployment
    # The live and the held policy, by base tip and pin. They say which further facts to read.
    policies: Callable[[str, Pin | None], tuple[LoadedPolicy, LoadedPolicy]]
    fresh: bool = False  # Ignore cached permissions and teams.
    senders: tuple[Account, ...] = ()  # Who sent commands by other means than a comment.
    seen: pulls.PullSnapshot = field(init=False)  # What the last `gather` read.
    _access: Access = field(init=False)

    def gather(self, ledger: Ledger) -> Facts:
        self._access = Access(self.remote)
        for _ in range(TRIES):
            with suppress(pulls.PullMoved):
                facts = self._with_foreign_runs(self._read(ledger), ledger)
                return self._with_people(facts, ledger, self.fresh)
        raise pulls.PullMoved

    def confirmed(self, facts: Facts, ledger: Ledger) -> Facts:
        """The gathered facts, with each cached permission and team read again."""
        return self._with_people(facts, ledger, fresh=True)

    def _read(self, ledger: Ledger) -> Facts:
        seen = self.seen = pulls.snapshot(self.remote, self.number)
        at, diff = seen.head_checks.position, pulls.diff(self.remote, seen)
        gone = () if seen.base_tip else (f"the base branch {code(at.base)} no longer exists",)
        return Facts(
            repository=self.remote.name,
            head=at.head,
            branch=seen.branch,
            base=at.base,
            parent=at.parent,
            stacked=at.base != seen.head_checks.default_branch,
            base_tip=seen.base_tip or seen.base_then,
            updated_at=seen.updated_at,
            base_moved_at=seen.base_moved_at,
            diff_moved=self._diff_moved_unseen(ledger, diff.merge_base),
            issues=seen.linked.issues,
            issue_texts=seen.linked.texts,
            **asdict(diff),
            pull=seen.pull,
            ci=seen.head_checks.ci,
            **asdict(self.deployment),
            review_workflow=self._has_review_workflow(),
            unavailable=gone,
        )

    def _with_foreign_runs(self, facts: Facts, ledger: Ledger) -> Facts:
        items = (item for policy in self._policies(facts, ledger) for item in policy.items)
        if not any(kind_of(item).awaited_checks for item in items):
            return facts
        seen = self.seen
        return replace(
            facts, ci=runs.with_foreign_runs(self.remote, seen.pull, seen.branch, seen.head_checks.ci)
        )

    def _diff_moved_unseen(self, ledger: Ledger, merge_base: str) -> bool:
        """It costs a request, and matters only if someone acted before Closeout's first look at the head."""
        seen, at = self.seen, self.seen.head_checks.position
        if seen.base_then in (seen.target_tip, merge_base):
            return False
        if any((head.sha, head.base) == (at.head, at.base) for head in ledger.all(Head)):
            return False
        reviewed = any(review.commit == at.head for review in seen.pull.reviews)
        if not (reviewed or comments.unanswered(ledger, seen.pull)):
            return False
        return diffs.merge_base(self.remote, seen.base_then, at.head) != merge_base

    def _has_review_workflow(self) -> bool:
        """Whether the base has the review workflow. Checked only if the policy has a reviewer to start."""
        tip, head_checks, commits = self.seen.base_tip, self.seen.head_checks, RemoteCommits(self.remote)
        if tip is None or head_checks.position.base != head_checks.default_branch:
            return False
        policy = self.policies(tip, None)[0].policy
        return bool(policy and policy.has_reviewers and commits.read_files(tip, [REVIEW_WORKFLOW]))

    def _with_people(self, facts: Facts, ledger: Ledger, fresh: bool) -> Facts:
        pull = self.seen.pull
        commands = comments.unanswered(ledger, pull)
        recheck = any(command.name == "recheck" for command in commands)
        fresh = fresh or recheck
        senders = {by.id: by for by in (*self.senders, *(each.by for each in commands)) if not by.bot}
        senders |= {by.id: by for by in _new_reviewers(ledger, pull)}
        # Prefer current logins: the ledger's may have been renamed since.
        present = {comment.author.id: comment.author for comment in pull.comments if comment.author}
        asked = [*roles.to_look_up(ledger, pull), *hosting.to_look_up(facts, ledger)]
        accounts: dict[int, Account] = {a.id: present.get(a.id, a) for a in asked}
        permissions = {
            id: self._access.permission(account, fresh or id in senders)
            for id, account in (accounts | senders).items()
        }
        writers = {"write", "admin"} & set(permissions.values())
        named = sorted(set(self._teams(facts, ledger))) if writers else []
        teams = {team: self._access.members(team, fresh or bool(senders)) for team in named}
        unread = tuple(team for team, ids in teams.items() if ids is None)
        members = {team: ids or () for team, ids in teams.items()}
        if any(item.code_owners for policy in self._policies(facts, ledger) for item in policy.reviews):
            pull = replace(pull, ownership=owners.read(self._access, facts, fresh or bool(senders), recheck))
        return replace(facts, pull=replace(pull, permissions=permissions, teams=members, unread_teams=unread))

    def _policies(self, facts: Facts, ledger: Ledger) -> list[Policy]:
        return [each.policy for each in self.policies(facts.base_tip, ledger.last(Pin)) if each.policy]

    def _teams(self, facts: Facts, ledger: Ledger) -> Iterator[str]:
        for policy in self._policies(facts, ledger):
            yield from policy.maintainers.teams
            yield from (team for item in policy.items for team in kind_of(item).teams(item))


def _new_reviewers(ledger: Ledger, pull: Pull) -> Iterator[Account]:
    """Those whose access is read afresh: it may have been given just so that their review would count."""
    last = ledger.last(Decided)
    is_green = last is not None and last.decision == "accepted"
    for review in pull.reviews:
        is_new_approval = review.state == "APPROVED" and f"review:{review.id}" not in ledger
        may_end_green = review.state == "CHANGES_REQUESTED" and is_green
        if review.author and not review.author.bot and (is_new_approval or may_end_green):
            yield review.author
