"""Handing out signed acceptances. Each is signed as it is asked for, by the key that signs now."""

from closeout.adapters.database import acceptances
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.github.client import Missing
from closeout.adapters.signing.signer import sign
from closeout.core.model.wording import code, short
from closeout.formats.api.signed import SignedAcceptance
from closeout.workflows.app import keys
from closeout.workflows.app.context import Context


def exists(context: Context, subject: Subject, head: str) -> bool:
    with context.database.reading() as connection:
        return acceptances.find(connection, subject, head) is not None


def of_head(context: Context, subject: Subject, head: str) -> SignedAcceptance:
    with context.database.reading() as connection:
        found = acceptances.find(connection, subject, head)
    if found is None:
        raise Missing(
            f"no policy has accepted {short(head)}, the head of {code(subject.name)}, or it is an upper"
            " layer of a stack"
        )
    return sign(found, keys.private_key(context.database))


def of_commit(context: Context, known: InstalledRepository, commit: str) -> SignedAcceptance:
    """For an accepted head, or the commit that merged one. The default branch's comes first."""
    with context.database.reading() as connection:
        found = acceptances.of_commit(connection, known.id, commit)
    if not found:
        raise Missing(
            f"{short(commit)} is neither an accepted head in {code(known.name)}, nor the merge of one"
        )
    best = max(found, key=lambda each: (each.base == each.default_branch, each.accepted_at))
    return sign(best, keys.private_key(context.database))
