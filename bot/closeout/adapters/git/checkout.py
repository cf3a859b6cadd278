"""The facts of a branch in a checkout."""

from collections.abc import Callable, Iterator

from msgspec import field

from closeout.adapters.git.local_state import Running
from closeout.adapters.git.repository import Git
from closeout.adapters.os_text import readable
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Change, Commit, Facts
from closeout.core.model.issues import Issue
from closeout.core.model.ledger import Ledger, RunFinished, RunStarted
from closeout.core.model.values import Value
from closeout.core.model.wording import code


class _Ahead(Value, frozen=True):
    """What a head has that its base lacks."""

    merge_base: str
    changes: tuple[Change, ...] = ()
    commits: tuple[Commit, ...] = ()


class CheckoutSource(Value, frozen=True):
    git: Git
    branch: str  # Empty when HEAD is detached.
    base: str | None  # As the user named it.
    issues: Callable[[], tuple[Issue, ...]]
    running: Running
    # By head and tip, since each run gathers the facts again.
    compared: dict[tuple[str, str], _Ahead] = field(default_factory=dict)

    def gather(self, ledger: Ledger) -> Facts:
        head = self.git.head()
        base, tip = find_base(self.git, self.base)
        if (head, tip) not in self.compared:
            self.compared[head, tip] = self._compare(head, base, tip)
        ahead = self.compared[head, tip]
        finished = {finish.id for finish in ledger.all(RunFinished)}
        started = [start.record.id for start in ledger.all(RunStarted)]
        return Facts(
            head=head,
            base=readable(base),
            base_tip=tip,
            merge_base=ahead.merge_base,
            branch=readable(self.branch),
            issues=self.issues(),
            changes=ahead.changes,
            commits=ahead.commits,
            gone=tuple(id for id in started if id not in finished and not self.running.has(id)),
        )

    def _compare(self, head: str, base: str, tip: str) -> _Ahead:
        merge_base = head if head == tip else self._merge_base(head, base, tip)
        if merge_base == head:
            return _Ahead(merge_base)
        return _Ahead(merge_base, tuple(self._changes(merge_base, head)), tuple(self._commits(tip, head)))

    def _merge_base(self, head: str, base: str, tip: str) -> str:
        if found := self.git.optional("merge-base", tip, head):
            return found
        if self.git.text("rev-parse", "--is-shallow-repository") == "true":
            raise Unreadable(
                f"this clone is too shallow to show where HEAD left {code(base)}; run `git fetch --unshallow`"
            )
        raise Unreadable(f"HEAD shares no history with the base {code(base)}; name another with `--base REF`")

    def _changes(self, merge_base: str, head: str) -> Iterator[Change]:
        options = ("-r", "-z", "--name-status", "--find-renames", "-l1000", "--ignore-submodules=none")
        fields = map(readable, self.git.fields("diff-tree", *options, merge_base, head))
        for status in fields:
            previous = next(fields) if status.startswith("R") else None
            yield Change(next(fields), previous)

    def _commits(self, tip: str, head: str) -> Iterator[Commit]:
        layout = "--format=%H%n%ae%n%(trailers:key=Co-authored-by,valueonly,unfold,separator=%x20)%n%B"
        options = ("-z", "--reverse", "--no-show-signature", "--no-notes", "--encoding=UTF-8", layout)
        for text in self.git.fields("log", *options, f"{tip}..{head}", "--"):
            sha, author, co_authors, message = readable(text).split("\n", 3)
            emails = [part.partition(">")[0] for part in co_authors.split("<")[1:]]
            yield Commit(sha=sha, message=message.rstrip("\n"), emails=(author, *emails))


def current_branch(git: Git) -> str:
    return (git.optional("symbolic-ref", "--quiet", "HEAD") or "").removeprefix("refs/heads/")


def _default_base(git: Git) -> tuple[str, str]:
    usual = [f"refs/{place}/{name}" for name in ("main", "master") for place in ("remotes/origin", "heads")]
    branches = _branches(git, "refs/remotes/*/HEAD", *usual)
    defaults = ["refs/remotes/origin/HEAD", *(ref for ref in branches if ref.endswith("/HEAD"))]
    for ref in (*defaults, *usual):
        if ref in branches:
            return branches[ref]
    raise Unreadable("there is no default branch of a remote, `main` or `master`; give `--base REF`")


def find_base(git: Git, name: str | None) -> tuple[str, str]:
    """The name and the tip of that base, or else of the default one."""
    return _named_base(git, name) if name else _default_base(git)


def _named_base(git: Git, name: str) -> tuple[str, str]:
    """A branch comes before a tag of the same name."""
    refs = [name, f"refs/heads/{name}", f"refs/remotes/{name}", f"refs/remotes/origin/{name}"]
    branches = _branches(git, *refs)
    for ref in refs:
        if ref in branches:
            return branches[ref]
    if commit := git.commit(name):
        return name, commit
    raise Unreadable(f"the base {code(name)} is unknown here; fetch it, or name another with `--base REF`")


def _branches(git: Git, *patterns: str) -> dict[str, tuple[str, str]]:
    """By ref: the branch's name without its remote, and its tip."""
    branches = {}
    listed = git.text("for-each-ref", "--format=%(refname) %(symref) %(objectname)", "--", *patterns)
    for line in filter(None, listed.split("\n")):
        ref, target, tip = line.split(" ")
        full = target or ref
        if full.startswith(("refs/heads/", "refs/remotes/")):
            branches[ref] = full.split("/", 2 if full.startswith("refs/heads/") else 3)[-1], tip
    return branches
