"""Making GitHub show a verdict, by writing only what differs."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from closeout.adapters.github import checks, writes
from closeout.adapters.github.checks import PublishedCheck
from closeout.adapters.github.client import Denied, Missing
from closeout.adapters.github.pace import Write
from closeout.adapters.github.remote import Remote
from closeout.adapters.github.writes import Posting
from closeout.core.model.errors import Unavailable
from closeout.core.model.facts import Comment, Pull
from closeout.core.model.ledger import Answer
from closeout.views import comment as comment_view
from closeout.views.check import CheckView, check_name
from closeout.views.escaping import fit, inline


def is_green(published: PublishedCheck | None) -> bool:
    return published is not None and published.state == "success"


def names(bases: Iterable[str], default_branch: str) -> set[str]:
    """What the check can be called for pull requests into those branches."""
    return {check_name(mode, base, default_branch) for base in bases for mode in ("enforce", "observe")}


def verdict_comments(remote: Remote, pull: Pull) -> list[Comment]:
    """Closeout's verdict comments. An App also claims an edited one that has lost its marker.

    The action cannot, because every workflow comments from the same account.
    """

    def defaced(comment: Comment) -> bool:
        return bool(remote.identity.app_id) and comment.edited and "<!-- closeout:reply:" not in comment.body

    return [c for c in pull.comments if c.ours and (c.body.startswith(comment_view.MARKER) or defaced(c))]


@dataclass
class Publisher:
    """One round of writes about one head."""

    remote: Remote
    subject: str
    head: str
    published: Mapping[str, PublishedCheck]
    blind: bool = False  # GitHub could not say what is published, so a green may be.
    written: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    _failure: Unavailable | None = None

    def is_expected(self, name: str, base: str) -> bool:
        """Whether a check is due even with no policy: the branch requires it, or an old one is showing."""
        return bool(self.published) or name in checks.required(self.remote, base)

    def check(self, view: CheckView, link: str | None) -> None:
        posting = Posting(
            name=view.name,
            subject=self.subject,
            conclusion=view.conclusion,
            status=view.status,
            title=view.title,
            summary=view.summary,
            annotations=tuple((note.path, note.line, note.title, note.message) for note in view.annotations),
            link=link,
        )
        self._post(posting)

    def retire(self, old_names: Collection[str], successor: str, link: str | None) -> None:
        """Withdraws successful or pending checks whose names a retarget or change of mode made obsolete."""
        for name, published in self.published.items():
            if name in old_names and published.state in ("success", "pending"):
                title = fit(f"Withdrawn: the verdict is now under {successor}", 140)
                posting = Posting(
                    name=name,
                    subject=self.subject,
                    conclusion="cancelled",
                    status="error",
                    title=title,
                    summary=inline(title),
                    link=link,
                )
                observing = name.startswith("closeout-observe")
                self._post(replace(posting, conclusion="neutral", status="success") if observing else posting)

    def comment(self, pull: Pull, body: str) -> str | None:
        """Creates or updates the verdict comment, and deletes duplicates. Returns its URL, if it exists."""
        ours = verdict_comments(self.remote, pull)
        url = ours[0].url if ours else None

        def write() -> None:
            nonlocal url
            if not (ours and writes.edit_comment(self.remote, ours[0].id, body)):
                url = writes.add_comment(self.remote, pull.number, body)

        if not ours or ours[0].body.replace("\r\n", "\n").strip() != body.strip():
            self._try_write("comment", "update" if ours else "creation", write)
        for duplicate in ours[1:]:
            self._try_write("duplicate", "update", partial(writes.delete_comment, self.remote, duplicate.id))
        return url

    def answers(self, pull: Pull, answers: Iterable[Answer]) -> None:
        """Replies to comment commands. The reaction comes last, since it marks a command as answered."""
        waiting = {comment.id for comment in pull.comments if not comment.reacted}
        said = [comment.body for comment in pull.comments if comment.ours]
        for answer in (answer for answer in answers if answer.comment in waiting):
            if answer.reply and not any(body.startswith(comment_view.reply_marker(answer)) for body in said):
                reply = partial(writes.add_comment, self.remote, pull.number, comment_view.reply(answer))
                if not self._try_write("reply", "creation", reply):
                    continue
            react = partial(writes.react, self.remote, answer.comment, "confused" if answer.refused else "+1")
            self._try_write("reaction", "creation", react)

    def finish(self) -> None:
        """Raises the failure of a comment or reaction, if a retry can help."""
        if self._failure:
            raise self._failure

    def _post(self, posting: Posting) -> None:
        published = self.published.get(posting.name)
        withdraws = posting.status != "success" and (self.blind or is_green(published))
        if writes.shows(self.remote, published, posting):
            return
        if self.remote.may_write("withdrawal" if withdraws else "update"):
            writes.post(self.remote, self.head, posting, published)
            self.written.append("check")

    def _try_write(self, what: str, kind: Write, write: Callable[[], object]) -> bool:
        """Tries a write to the conversation. A failure is only noted, so the check is still written."""
        if self._failure or not self.remote.may_write(kind):
            return False
        try:
            write()
        except (Denied, Missing) as refusal:
            self.refusals.append(str(refusal))
        except Unavailable as failure:
            self._failure = failure
        else:
            self.written.append(what)
            return True
        return False
