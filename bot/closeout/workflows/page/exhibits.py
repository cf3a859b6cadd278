"""The gallery: every capture, draft script, proof file and link, with where it came from."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from closeout.core.model.ledger import Ledger, Proof
from closeout.core.model.media import medium_of
from closeout.core.model.records import ProofFile
from closeout.core.model.runs import Run
from closeout.core.model.values import digest
from closeout.core.model.wording import code, short
from closeout.views.pages.model import Exhibit, ExhibitMedium
from closeout.views.pages.timeline import added_by

TEXT_TYPES = ("text/plain", "text/markdown")


class _Found(NamedTuple):
    at: datetime
    exhibit: Exhibit
    file: ProofFile | None


def exhibits_of(
    head: str, ledger: Ledger, runs: Sequence[Run], deciding: Sequence[Run]
) -> list[tuple[Exhibit, ProofFile | None]]:
    """Newest first, and the stale ones last. One that repeats an earlier one's content names it."""
    firsts: dict[str | None, str] = {}
    told = []
    found = [*_captured(head, runs, deciding), *_added(head, ledger)]
    for at, exhibit, file in sorted(found, key=lambda each: each.at):
        content = file.digest if file else exhibit.url
        told.append(_Found(at, replace(exhibit, same_as=firsts.get(content)), file))
        firsts.setdefault(
            content, f"{code(file.name) if file else 'the link'} on {code(short(exhibit.commit))}"
        )
    told.sort(key=lambda each: (not each.exhibit.stale, each.at), reverse=True)
    return [(each.exhibit, each.file) for each in told]


def _captured(head: str, runs: Sequence[Run], deciding: Sequence[Run]) -> Iterator[_Found]:
    drafts = {run.record.item: run for run in runs if run.record.draft and run.record.commit == head}
    current = {run.id for run in (*deciding, *drafts.values())}
    for run in runs:
        record, outcome = run.record, run.record.outcome
        if outcome is None or not (record.counts or record.draft or run.id in current):
            continue
        for relation, files in (("captured by", outcome.captures), ("a script of", outcome.draft_scripts)):
            for file in files:
                exhibit = Exhibit(
                    key=digest([run.id, relation, file.name]),
                    medium=_medium(file),
                    commit=record.commit,
                    source=f"{'draft: ' if record.draft else ''}{relation} {code(record.item or run.id)}",
                    stale=run.id not in current,
                )
                yield _Found(run.at, exhibit, file)


def _added(head: str, ledger: Ledger) -> Iterator[_Found]:
    for proof in ledger.all(Proof):
        exhibit = Exhibit(
            key=proof.key,
            medium=_medium(proof.file) if proof.file else "preview" if proof.preview else "link",
            commit=proof.commit,
            source=added_by(proof),
            stale=proof.commit != head,
            url=proof.url,
        )
        yield _Found(proof.at, exhibit, proof.file)


def _medium(file: ProofFile) -> ExhibitMedium:
    """Any prose has Markdown's content type, so only the name says that it was written as Markdown."""
    if file.content_type in TEXT_TYPES:
        return "markdown" if file.name.lower().endswith((".md", ".markdown")) else "text"
    medium = medium_of(file.content_type)
    return medium if medium in ("image", "video") else "file"
