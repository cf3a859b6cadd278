"""What a reviewer may cite, and what is wrong with an answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from closeout.core.model.case import Case
from closeout.core.model.ledger import Proof
from closeout.core.model.media import medium_of
from closeout.core.model.review_records import ReviewAnswer, place
from closeout.core.model.runs import Run
from closeout.core.model.values import Value
from closeout.core.model.wording import code
from closeout.core.runs import trust

DIFF = "diff"
MAX_RUNS = 50
MAX_FLAWS = 20


class CitableEvidence(Value, frozen=True):
    id: str
    description: str
    blob: str | None = None  # The digest of its content.
    name: str = ""  # Its file name, whose ending tells tools how to show it.


def evidence(case: Case) -> list[CitableEvidence]:
    """Trusted runs of this head, and its pictures. A link, a text or an `echo` is only the author's claim."""
    runs = [run for run in trust.trusted(case, case.runs) if not trust.why_stale(case, run)]
    runs = [run for run in runs if run.record.item or not case.commands]
    found = [piece for run in runs[-MAX_RUNS:] for piece in _of_run(run)]
    for proof in case.ledger.all(Proof):
        file = proof.file
        if file and proof.commit == case.facts.head and medium_of(file.content_type) in ("image", "video"):
            about = f"a file attached by hand ({file.content_type}); nothing vouches for how it was made"
            found.append(CitableEvidence(_id("proof", file.digest), about, file.digest, file.name))
    return list({piece.id: piece for piece in found}.values())


def citations(answer: ReviewAnswer) -> list[str]:
    cited = [*(f.evidence for f in answer.findings), *(c.evidence for c in answer.criteria)]
    return list(dict.fromkeys(citation for group in cited for citation in group))


def flaws(
    answer: ReviewAnswer, criteria: Mapping[str, str], ids: Sequence[str], lines: Mapping[str, int]
) -> tuple[str, ...]:
    """`ids` are of the evidence. `lines` has the length of each cited file that the head has."""

    def exists(citation: str) -> bool:
        path, line = place(citation)
        is_file = path in lines and (line is None or 0 < line <= lines[path])
        return is_file or citation == DIFF or citation in ids

    answered = Counter(criterion.id for criterion in answer.criteria)
    found = [
        *(f"it leaves out the criterion {code(id)}" for id in criteria if id not in answered),
        *(f"{code(id)} is not a criterion" for id in answered if id not in criteria),
        *(f"it answers {code(id)} more than once" for id, times in answered.items() if times > 1),
        *(
            f"it cites nothing for {code(criterion.id)}"
            for criterion in answer.criteria
            if criterion.status == "met" and not criterion.evidence
        ),
        *(
            f"it cites {code(cited)}, which does not exist"
            for cited in citations(answer)
            if not exists(cited)
        ),
    ]
    return tuple(found[:MAX_FLAWS])


def _of_run(run: Run) -> Iterator[CitableEvidence]:
    record, outcome = run.record, run.record.outcome
    if outcome is None:
        return
    what = f"the policy's {code(record.item)}" if record.item else "a command that the author chose"
    about = f"{what}, {code(' '.join(record.argv), 500)}, {run.state}: {run.summary}"
    yield CitableEvidence(run.id, about, outcome.log, "log.txt")
    for report in outcome.reports:
        about = f"a {report.format} report of {run.id}: {report.counts}"
        yield CitableEvidence(_id("report", report.digest), about, report.digest, report.path)
    for file in outcome.captures:
        about = f"{code(file.name)}, which {run.id} wrote"
        yield CitableEvidence(_id("proof", file.digest), about, file.digest, file.name)


def _id(kind: str, content: str) -> str:
    return f"{kind}_{content[-12:]}"
