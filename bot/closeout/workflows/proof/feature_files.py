"""Finding each feature of a Cucumber stream among a commit's files.

The stream has each feature's text, so its git id can be worked out and looked up in the commit's tree. Only a
file whose id does not match is read, which on GitHub costs a request.
"""

import hashlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

from msgspec.structs import replace

from closeout.adapters.ports import Commits
from closeout.core.model.records import RunRecord
from closeout.core.model.reports import Report
from closeout.core.model.scenarios import Feature, FileIndex, source_digest
from closeout.formats.reports.cucumber.sources import read_sources


def located_features(report: Report, content: BinaryIO, run: RunRecord, commits: Commits) -> Report:
    """Gives each feature the path of the commit's file with the same text, if there is one."""
    summary = report.cucumber
    if summary is None or not summary.features:
        return report
    ids = {p: id for p, id in commits.blob_ids(run.commit).items() if ".feature" in p or p.endswith(".md")}
    content.seek(0)
    files, known = FileIndex(ids), _digests_by_id(read_sources(content, report.path), set(ids.values()))

    def digest(id: str) -> str:
        return known.get(id) or commits.cached(("source digest", id), partial(_read_digest, commits, id))

    def located(feature: Feature) -> Feature:
        candidates = files.candidates(feature.uri, run.cwd) if feature.digest else []
        cheapest_first = sorted(candidates, key=lambda path: ids[path] not in known)
        equal = (path for path in cheapest_first if digest(ids[path]) == feature.digest)
        return replace(feature, path=next(equal, None))

    features = tuple(map(located, summary.features))
    paths: dict[str | None, str | None] = {feature.uri: feature.path for feature in features}
    failures = tuple(replace(test, path=paths.get(test.path)) for test in report.failures)
    return replace(report, cucumber=replace(summary, features=features), failures=failures)


def _digests_by_id(texts: Iterable[str], ids: set[str]) -> dict[str, str]:
    """The source digest of each of those blobs that holds one of the texts."""
    algorithm = "sha256" if any(len(id) == 64 for id in ids) else "sha1"
    digests = {}
    for text in texts:
        for data in _spellings(text):
            id = hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest()
            if id in ids:
                digests[id] = _digest(data)
    return digests


def _spellings(text: str) -> Iterator[bytes]:
    """How the text may be committed. Checkouts and runners change line ends and byte order marks."""
    yield text.encode()
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n")
    for body in dict.fromkeys([lines, lines.rstrip("\n"), lines.rstrip("\n") + "\n"]):
        for ended in (body, body.replace("\n", "\r\n")):
            yield from (ended.encode(), ended.encode("utf-8-sig"))


def _read_digest(commits: Commits, id: str) -> str:
    return _digest(commits.blob(id))


def _digest(data: bytes) -> str:
    return source_digest(data.decode(errors="replace"))
