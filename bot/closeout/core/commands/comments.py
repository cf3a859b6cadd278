"""`/closeout ...` in a pull request's comments."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from closeout.core.commands.retry import feedback
from closeout.core.hosted import hosting
from closeout.core.kinds.registry import KINDS, kind_of
from closeout.core.model import changes
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused, WrongUsage
from closeout.core.model.facts import Account, Comment, Pull
from closeout.core.model.ledger import (
    Answer,
    Approval,
    Entry,
    Ledger,
    Override,
    Proof,
    Provider,
    Repin,
    RunAllowed,
)
from closeout.core.model.wording import code, listing, short
from closeout.core.people import acts, agents, objections, roles
from closeout.core.runs import admission


@dataclass(frozen=True)
class CommentCommand:
    key: str
    at: datetime
    by: Account
    name: str
    words: list[str]  # The rest of its line.
    below: str  # The rest of the comment, which may continue feedback or a reason.
    comment: int = 0  # Its id, unless the command came from a page.

    def text_from(self, position: int) -> str:
        return f"{' '.join(self.words[position:])}{self.below}".strip()


@dataclass(frozen=True)
class CommandRule:
    usage: str
    who: Literal["anyone", "author or writer", "maintainer", "admin"]
    effect: str
    action: Callable[[Case, CommentCommand], Entry] | None = None
    least: int = 0  # Words it needs.


def parse(comment: Comment) -> CommentCommand | None:
    """An edited comment is no command, because anyone with write access can edit anyone's comment."""
    if comment.command is None or comment.edited or comment.ours or comment.author is None:
        return None
    line = comment.command.partition("\n")[0]
    name, *words = line.split() or ["help"]
    below = comment.command.removeprefix(line)
    return CommentCommand(
        f"command:{comment.id}", comment.created_at, comment.author, name.lower(), words, below, comment.id
    )


def unanswered(ledger: Ledger, pull: Pull | None) -> list[CommentCommand]:
    comments = [
        comment for comment in (pull.comments if pull else ()) if f"answer:{comment.id}" not in ledger
    ]
    return [command for comment in comments if (command := parse(comment))]


def carry_out(case: Case, command: CommentCommand) -> list[Entry]:
    """Its effect, if it has one, and its answer."""
    key, comment = f"answer:{command.comment}", command.comment
    try:
        rule = _checked(case, command)
        effects = [rule.action(case, command)] if rule.action else []
    except (Refused, WrongUsage) as refusal:
        return [Answer(key=key, at=case.now, comment=comment, refused=True, reply=str(refusal))]
    lines = [f"`/closeout {rule.usage}` ({rule.who}): {rule.effect}" for rule in RULES.values()]
    reply = "\n".join(lines) if command.name == "help" else None
    return [*effects, Answer(key=key, at=case.now, comment=comment, reply=reply)]


def from_page(case: Case, command: CommentCommand, head: str) -> list[Entry]:
    """Its effect, if `head`, which the page showed, is still the head. A refusal is raised."""
    rule = _checked(case, command)
    if head != case.facts.head:
        raise Refused(f"the page showed {short(head)}, but the head is now {short(case.facts.head)}")
    return [rule.action(case, command)] if rule.action else []


def _checked(case: Case, command: CommentCommand) -> CommandRule:
    rule, by = RULES.get(command.name), command.by
    if rule is None:
        raise WrongUsage(f"there is no command {code(command.name)}; `/closeout help` lists them")
    if rule.who == "author or writer" and not (roles.is_author(case, by) or roles.can_write(case, by)):
        raise Refused(f"{code(command.name)} is for the author and for people with write access")
    fixes_policy = command.name == "approve" and len(command.words) == 1 and can_fix_policy(case, by)
    if rule.who in ("maintainer", "admin") and not fixes_policy:
        if reason := roles.why_not_maintainer(case, by):
            raise Refused(f"{code(command.name)} is for maintainers, and {reason}")
        if rule.who == "admin" and roles.permission(case, by) != "admin":
            raise Refused(f"{code(command.name)} needs admin rights, which {code(by.login)} does not have")
    if len(command.words) < rule.least:
        raise WrongUsage(f"write it as `/closeout {rule.usage}`")
    return rule


def can_fix_policy(case: Case, by: Account) -> bool:
    """So that a broken policy cannot block its own fix, an admin may accept one, even as its author."""
    return not by.bot and roles.permission(case, by) == "admin" and changes.only_fixes_policy(case)


def _head(case: Case, command: CommentCommand) -> str:
    """The head, if it is the commit that the sender named and saw."""
    named, head = command.words[0].strip("`"), case.facts.head
    if not admission.names_commit(named, head):
        raise Refused(f"{code(named)} is not the head, which is {short(head)}")
    if any(sha != head and sha and admission.names_commit(named, sha) for sha, _ in case.heads):
        raise Refused(f"{code(named)} also matches an earlier head; give the full SHA")
    return head


def _base(case: Case, command: CommentCommand) -> str:
    """The base branch when the command was sent, if Closeout saw the head against it."""
    base = acts.base_at(case, command.at)
    if base is None or (case.facts.head, base) not in case.heads:
        raise Refused("the base branch was changed after this comment; look again, and send it again")
    return base


def _one_of(name: str, valid: list[str], what: str) -> str:
    if name.strip("`") not in valid:
        raise WrongUsage(f"{code(name)} is not {what}; valid here: {listing(valid, 20) or 'none'}")
    return name.strip("`")


def _run(case: Case, command: CommentCommand) -> Entry:
    return hosting.request(case, command.key, command.by, [word.strip("`") for word in command.words])


def _submit(case: Case, command: CommentCommand) -> Entry:
    return admission.submit(case, [word.strip("`,") for word in command.words], source=command.key)


def _provider(case: Case, command: CommentCommand) -> Entry:
    name = _one_of(command.words[0].lower(), agents.providers(case.policy), "a provider")
    return Provider(key=f"provider:{name}", at=case.now, name=name)


def _proof(case: Case, command: CommentCommand) -> Entry:
    # GitHub pastes an uploaded picture as Markdown or HTML around its address.
    url = re.search(r"https?://[^\s<>()\"'`]+", command.text_from(0))
    if url is None:
        raise WrongUsage("write it as `/closeout proof URL`, with a link or an uploaded picture")
    if acts.was_pushed_after(case, command.at):
        raise Refused("the head was pushed after this comment; send it again if it shows this head too")
    return Proof(key=command.key, at=case.now, by=command.by, commit=case.facts.head, url=url[0])


def _retry(case: Case, command: CommentCommand) -> Entry:
    item = command.words[0].strip("`")
    given = feedback(case, command.key, item, command.text_from(1), command.at, command.by)
    return replace(given, base=_base(case, command))


def _approve(case: Case, command: CommentCommand) -> Entry:
    head, approvable = _head(case, command), _approvable(case, command.at)
    item = _one_of(command.words[1], list(approvable), "an item to sign off") if command.words[1:] else None
    return Approval(
        key=command.key,
        at=command.at,
        by=command.by,
        head=head,
        base=_base(case, command),
        revision=acts.revision_at(case, command.at),
        item=item,
        clears=approvable[item] if item else (),
    )


def _approvable(case: Case, sent: datetime) -> dict[str, tuple[str, ...]]:
    """The items that `approve` takes, each with the erased objections that it would clear."""
    later = objections.dismissed_after(case, sent)
    erased = [
        (item, tuple(id for id in kind_of(item).erased(item, case) if id not in later))
        for item in case.policy.items
    ]
    built_in = [case.built_in(kind.name) for kind in KINDS if kind.approvable and kind.built_in]
    listed = {item.id: ids for item, ids in erased if ids or kind_of(item).approvable}
    return listed | dict.fromkeys(built_in, ())


def _allow_run(case: Case, command: CommentCommand) -> Entry:
    head, base = _head(case, command), _base(case, command)
    return RunAllowed(key=command.key, at=command.at, by=command.by, head=head, base=base)


def _repin(case: Case, command: CommentCommand) -> Entry:
    if command.words[0].strip("`") != case.revision:
        raise Refused(f"the issue's revision is {code(case.revision)}, not {code(command.words[0])}")
    if acts.revision_at(case, command.at) != case.revision:
        raise Refused("the issue was changed after this comment; look again, and send it again")
    return Repin(
        key=command.key,
        at=command.at,
        by=command.by,
        revision=case.revision,
        comment=command.comment,
        base=_base(case, command),
    )


def _override(case: Case, command: CommentCommand) -> Entry:
    head, reason = _head(case, command), command.text_from(2)
    built_in = sorted(case.built_in(kind.name) for kind in KINDS if kind.built_in)
    item = _one_of(command.words[1], [*case.pinned.item_digests, *built_in], "an item")
    if not reason:
        raise WrongUsage("the reason is required")
    return Override(
        key=command.key,
        at=command.at,
        by=command.by,
        head=head,
        base=_base(case, command),
        revision=acts.revision_at(case, command.at),
        item=item,
        reason=reason,
    )


RULES = {
    rule.usage.split()[0]: rule
    for rule in (
        CommandRule("recheck", "anyone", "evaluate again"),
        CommandRule("help", "anyone", "list the commands"),
        CommandRule("run [ITEM...]", "author or writer", "start hosted runs", _run),
        CommandRule("submit ID...", "author or writer", "submit recorded runs", _submit, 1),
        CommandRule("provider NAME", "author or writer", "declare who implemented this", _provider, 1),
        CommandRule(
            "proof URL", "author or writer", "attach a link; an uploaded picture counts as a link", _proof
        ),
        CommandRule("retry ITEM FEEDBACK", "maintainer", "grant a fresh allowance of attempts", _retry, 1),
        CommandRule(
            "approve SHA [ITEM]", "maintainer", "approve that head, or sign off that item", _approve, 1
        ),
        CommandRule("allow-run SHA", "maintainer", "let that head's code run on the host", _allow_run, 1),
        CommandRule("repin REVISION", "maintainer", "take the current policy and that issue text", _repin, 1),
        CommandRule("override SHA ITEM REASON", "admin", "waive one item for that head", _override, 2),
    )
}
