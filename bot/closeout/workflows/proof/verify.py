"""Checking a signed acceptance against a commit, with no network."""

from pathlib import Path

from closeout.adapters.git.repository import Git
from closeout.adapters.signing.envelope import NotProof, open_envelope, read_keys
from closeout.core.audit.deployment import why_not_for
from closeout.core.model.acceptance import Acceptance
from closeout.core.model.values import Value
from closeout.formats.text import decode


class Verified(Value, frozen=True):
    commit: str  # The accepted one, or another with its tree.
    key_id: str
    acceptance: Acceptance


def verify(
    file: str, keys: tuple[str, ...], commit: str, repository: str | None, base: str | None
) -> Verified:
    """Each of `keys` is a file's path, or its text. Raises NotProof."""
    trusted = [key for given in keys for key in read_keys(*_key_text(given))]
    acceptance, key_id = open_envelope(decode(Path(file).read_bytes(), file), file, trusted)
    is_named = commit.lower() == acceptance.commit
    sha, tree = (acceptance.commit, None) if is_named else _resolve(commit)
    if reason := why_not_for(acceptance, sha, tree, repository, base):
        raise NotProof(reason)
    return Verified(sha, key_id, acceptance)


def _key_text(given: str) -> tuple[str, str]:
    """The text, and what to call it in an error. A key's text is never repeated, in case it is private."""
    if "-----BEGIN" in given:
        return given, "`--key`"
    return decode(Path(given).read_bytes(), given), given


def _resolve(commit: str) -> tuple[str, str | None]:
    """Its SHA and tree, if git has it here. With no protocol allowed, a partial clone cannot fetch it."""
    git = Git(Path.cwd(), settings=("protocol.allow=never",))
    sha = git.optional("rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}")
    return (sha, git.text("rev-parse", f"{sha}^{{tree}}")) if sha else (commit, None)
