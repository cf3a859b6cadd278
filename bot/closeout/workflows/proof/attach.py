"""Attaching files, links and previews to the head."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from msgspec.structs import replace

from closeout.adapters.app_client.server import Server, is_loopback, web_address
from closeout.adapters.os_text import readable
from closeout.adapters.storage.blobs import BlobFolder, Blobs
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused, Unreadable, WrongUsage
from closeout.core.model.ledger import Proof
from closeout.core.model.records import ProofFile, Recorder
from closeout.core.model.values import digest
from closeout.core.model.wording import code, short
from closeout.formats import media
from closeout.formats.media import MAX_BYTES, Attachment
from closeout.workflows.gate.evaluate import Gate, update_ledger
from closeout.workflows.proof.ingest import identified

_LONGEST_URL, _LONGEST_NAME = 2000, 255


def add(gate: Gate, commit: str, files: Sequence[Path], links: Sequence[Attachment]) -> list[Attachment]:
    """Attaches files and links to a local branch's ledger."""
    return attach(gate, commit, [*_stored(files, links, gate.blobs), *links], Recorder("local"))


def send(server: Server, commit: str, files: Sequence[Path], links: Sequence[Attachment]) -> list[Attachment]:
    """Attaches files and links to a pull request's ledger in the App."""
    with TemporaryDirectory(prefix="closeout-") as scratch:
        blobs = BlobFolder(Path(scratch))
        attachments = [*_stored(files, links, blobs), *links]
        _check_head(commit, server.pin().head)  # Fail before a long upload. The App checks again.
        return server.attach(commit, attachments, blobs)


def attach(
    gate: Gate, commit: str, attachments: Sequence[Attachment], recorder: Recorder
) -> list[Attachment]:
    """Stores all the attachments or none, their files being in the gate's blobs. Fills in content types."""
    validated = [_validated(attachment, gate.blobs) for attachment in attachments]

    def entries(case: Case) -> Iterator[Proof]:
        _check_head(commit, case.facts.head)
        for one in validated:
            identity = [commit, case.revision, one.file or one.url, one.preview]
            key = f"proof:{digest(identity)}"
            yield Proof(
                key=key,
                at=case.now,
                commit=commit,
                url=one.url,
                file=one.file,
                preview=one.preview,
                recorder=recorder,
            )

    update_ledger(gate, entries)
    return validated


def _check_head(commit: str, head: str) -> None:
    if commit != head:
        raise Refused(f"the proof is for {short(commit)}, but the head is {short(head)}")


def _validated(attachment: Attachment, blobs: Blobs) -> Attachment:
    if attachment.file is None:
        _check_link(attachment)
        return attachment
    if attachment.url is not None or attachment.preview:
        raise WrongUsage("an attachment is a file or an address, not both")
    if len(attachment.file.name) > _LONGEST_NAME:
        raise Refused(
            f"the name {code(attachment.file.name)} is over the limit of {_LONGEST_NAME} characters"
        )
    file = identified(attachment.file, blobs)
    if not file.content_type:
        raise Refused(f"{code(file.name)} is empty, or over the limit of {MAX_BYTES // 1024**2} MB")
    return replace(attachment, file=file)


def _check_link(link: Attachment) -> None:
    url = link.url or ""
    address = web_address(url)
    # A browser reads a backslash as a slash, and so would go to another host than the one checked here.
    if address is None or not url.isprintable() or re.search(r"[ \\]", url):
        raise WrongUsage(f"{code(url)} is not an http or https address")
    if len(url) > _LONGEST_URL:
        raise Refused(f"{code(url)} is over the limit of {_LONGEST_URL:,} characters")
    if "@" in address.netloc:
        raise WrongUsage("an address must not hold a user name or password")
    host = address.hostname or ""
    if link.preview and not is_loopback(host):
        raise Refused(f"a preview must be on this machine, such as http://localhost:3000, not {code(host)}")
    if not link.preview and is_loopback(host):
        raise Refused(f"nobody else can open {code(url)}; register it as a preview, which proves nothing")


def _stored(files: Sequence[Path], links: Sequence[Attachment], blobs: Blobs) -> list[Attachment]:
    """Puts the files in `blobs`, but only once every file and link has been validated."""
    for link in links:
        _check_link(link)
    with ExitStack() as stack:
        contents = [(readable(path.name), stack.enter_context(_opened(path))) for path in files]
        return [
            Attachment(file=ProofFile(name=name, digest=blobs.put(content, limit=MAX_BYTES)))
            for name, content in contents
        ]


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    name = code(readable(str(path)), 300)
    try:
        if path.exists() and not path.is_file():  # Opening a pipe would hang.
            raise Refused(f"{name} is not a regular file")
        content = path.open("rb")
    except OSError as error:
        raise Unreadable(f"{name} cannot be read: {error.strerror}") from None
    with content:
        if os.fstat(content.fileno()).st_size > MAX_BYTES:
            raise Refused(f"{name} is over the limit of {MAX_BYTES // 1024**2} MB for a proof file")
        if not media.content_type(content):
            raise Refused(f"{name} is empty")
        content.seek(0)
        yield content
