"""The scripts of a draft scene: files that git ignores, so that no commit holds them."""

import io
from collections.abc import Sequence

from closeout.adapters.git.repository import Repository
from closeout.adapters.os_text import native, readable
from closeout.adapters.process.find_files import find_files
from closeout.adapters.process.log import Masker
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import Refused
from closeout.core.model.records import ProofFile
from closeout.core.model.wording import listing

MAX_FILES, MAX_BYTES = 100, 2**20


def store_scripts(
    repository: Repository, patterns: Sequence[str], secrets: frozenset[str], blobs: Blobs
) -> list[ProofFile]:
    """Stores the uncommitted files that match, with secrets masked as in a log."""
    found = {path for paths in find_files(repository.root, patterns).values() for path in paths}
    untracked = sorted(found.difference(repository.git.tree(repository.git.head())))
    files = {path: repository.root / native(path) for path in untracked}
    files = {path: file for path, file in files.items() if file.is_file() and file.resolve() == file}
    if len(files) > MAX_FILES or any(file.stat().st_size > MAX_BYTES for file in files.values()):
        limit = f"{MAX_FILES} files of {MAX_BYTES // 2**20} MB each"
        raise Refused(f"the draft's sources ({listing(map(readable, files))}) are past the limit of {limit}")

    def stored(content: bytes) -> str:
        masker = Masker(secrets)
        return blobs.put(io.BytesIO(masker.feed(content) + masker.end()))

    return [ProofFile(name=readable(path), digest=stored(file.read_bytes())) for path, file in files.items()]
