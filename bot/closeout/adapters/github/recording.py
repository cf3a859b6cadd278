"""The few facts that a recording job reads. It cannot read checks, and many jobs share one rate limit."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import asdict

from closeout.adapters.github import diffs, issues, queries, stacks
from closeout.adapters.github.client import STACK, Json
from closeout.adapters.github.conversation import account
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Ci, Facts, Pull
from closeout.core.model.ledger import Ledger
from closeout.core.model.wording import code

_BASE = "defaultBranchRef { name } ref(qualifiedName: $ref) { target { oid } }"
_GROUP = queries.of_repository(_BASE)
_PULL = queries.of_repository(f"""{_BASE} pullRequest(number: $number) {{
repository {{ isPrivate }} url body author {queries.ACTOR}
baseRefName {STACK} baseRef {{ target {{ oid }} }}
{queries.COMMENTS.page()} {queries.ISSUES.page()} }}""")


@dataclass(frozen=True)
class JobSource:
    """The facts that decide what to run on the job's head, even if the pull request has moved on."""

    remote: Remote
    head: str
    base: str
    number: int | None  # None for a merge group.

    @cached_property
    def base_tip(self) -> str:
        if self._found["ref"] is None:
            raise Unreadable(f"the base branch {code(self.base)} no longer exists")
        return str(self._found["ref"]["target"]["oid"])

    def bot_comments(self) -> list[str]:
        """The bodies of all bots' comments, since the job does not know which App is the gate."""
        if self.number is None:
            return []
        nodes = queries.all_of_pull(self.remote, self.number, self._found["pullRequest"], queries.COMMENTS)
        return [node["body"] for node in nodes if (author := account(node["author"])) and author.bot]

    def is_on_base(self, commit: str) -> bool:
        return diffs.is_ancestor(self.remote, commit, self.base_tip)

    def gather(self, ledger: Ledger) -> Facts:
        diff = diffs.read(self.remote, self._parent_tip() or self.base_tip, self.head)
        pull, linked = None, issues.Linked((), ())
        if self.number is not None:
            node = self._found["pullRequest"]
            pull = Pull(number=self.number, url=node["url"], author=account(node["author"]))
            into_default = self.base == self._found["defaultBranchRef"]["name"]
            linked = issues.linked(self.remote, self.number, node, into_default)
        return Facts(
            repository=self.remote.name,
            head=self.head,
            base=self.base,
            base_tip=self.base_tip,
            issues=linked.issues,
            issue_texts=linked.texts,
            **asdict(diff),
            pull=pull,
            ci=Ci(),
        )

    def _parent_tip(self) -> str | None:
        node = self._found.get("pullRequest")
        return (
            node["baseRef"]["target"]["oid"] if node and stacks.parent_of(node) and node["baseRef"] else None
        )

    @cached_property
    def _found(self) -> Json:
        ref = f"refs/heads/{self.base}"
        if self.number is None:
            return self.remote.query(_GROUP, ref=ref)
        return self.remote.query(_PULL, queries.ISSUES.name, ref=ref, number=self.number)
