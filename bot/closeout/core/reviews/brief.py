"""Which reviews to run, what a reviewer may cite, and what is wrong with an answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from closeout.core.decide import decide
from closeout.core.kinds import command, reviewer_runs
from closeout.core.kinds.evidence import medium_of
from closeout.core.model import changes
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused, WrongUsage
from closeout.core.model.ledger import Proof, Provider
from closeout.core.model.policy import ReviewItem
from closeout.core.model.review_records import ReviewAnswer, place
from closeout.core.model.runs import Run
from closeout.core.model.values import Value
from closeout.core.model.wording import code, listing, short
from closeout.core.people import agents
from closeout.core.reviews import independence
from closeout.core.runs import trust

DIFF = "diff"
MAX_RUNS = 50
MAX_FLAWS = 20


class Evidence(Value, frozen=True):
    id: str
    description: str
    blob: str | None = None  # The digest of its content.
    name: str = ""  # Its file name, whose ending tells tools how to show it.


def wanted_reviews(case: Case) -> list[ReviewItem]:
    """The unsatisfied items that have a reviewer to start."""
    waiting = {result.id for result in decide(case).items if not result.satisfied}
    return [item for item in _items(case) if item.id in waiting and independence.runnable(item, case)]


def due_reviews(case: Case) -> list[ReviewItem]:
    """Those to start unasked. One that was tried on this head and did not pass waits for a person."""
    if not any(independence.runnable(item, case) for item in _items(case)):
        return []
    if not all(result.satisfied for result in decide(case).items if result.kind in ("command", "commands")):
        return []
    return [
        item
        for item in wanted_reviews(case)
        if independence.unheard(item, case) and not independence.missing_skill(item, case)
        if not (independence.failure(item, case) or reviewer_runs.setback(item, case))
        if case.facts.local or not (item.different_session or item.different_model)
    ]


def item_named(case: Case, id: str | None) -> ReviewItem:
    """With no id, the only review item that applies."""
    if errors := case.pinned.errors:
        raise Refused(f"the pinned policy is invalid: {errors[0]}")
    items = _items(case)
    found = [item for item in items if (item.id == id if id else not changes.why_skipped(case, item))]
    if len(found) != 1:
        problem = f"{code(id)} is not a review item" if id else "name one review item"
        raise WrongUsage(f"{problem}; the pinned policy has {listing((i.id for i in items), 20) or 'none'}")
    return found[0]


def check_open(item: ReviewItem, case: Case) -> None:
    """Refuses a review that could not change the item's state."""
    if missing := independence.missing_skill(item, case):
        raise Refused(f"{missing.message}; {missing.next}")
    if ran := independence.failure(item, case):
        raise Refused(
            f"{code(item.id)} failed on {short(case.facts.head)}, and that stands: {ran.review.summary}."
            f" Commit a fix, or ask a maintainer for `{independence.retry_command(item, case)}`"
        )


def candidates(item: ReviewItem, case: Case, chosen: str | None = None) -> list[str]:
    """The providers to start, in order of preference."""
    runnable = independence.runnable(item, case)
    if not runnable:
        needs = "a `reviewer`, or a `skill` and an agent in `providers`"
        raise WrongUsage(f"{code(item.id)} is reviewed on GitHub; to be run it needs {needs}")
    if blocked := independence.missing_skill(item, case) or reviewer_runs.dependence(item, case):
        raise Refused(f"{blocked.message}; {blocked.next}")
    able = independence.able(item, case)
    if chosen is not None and chosen not in able:
        raise WrongUsage(f"{code(chosen)} cannot review {code(item.id)}; {listing(able, 20)} can")
    return [chosen] if chosen else independence.unheard(item, case) or able


def declared(case: Case, provider: str | None) -> list[Provider]:
    """The entry that says who implemented the change."""
    if provider is None:
        return []
    if provider not in (known := agents.providers(case.policy)):
        raise WrongUsage(f"{code(provider)} is not a provider; there are {listing(known, 20)}")
    return [Provider(key=f"provider:{provider}", at=case.now, name=provider)]


def evidence(case: Case) -> list[Evidence]:
    """Trusted runs of this head, and its pictures. A link, a text or an `echo` is only the author's claim."""
    runs = [run for run in trust.trusted(case, case.runs) if not command.why_stale(case, run)]
    runs = [run for run in runs if run.record.item or not case.commands]
    found = [piece for run in runs[-MAX_RUNS:] for piece in _of_run(run)]
    for proof in case.ledger.all(Proof):
        file = proof.file
        if file and proof.commit == case.facts.head and medium_of(file.content_type) in ("image", "video"):
            about = f"a file attached by hand ({file.content_type}); nothing vouches for how it was made"
            found.append(Evidence(_id("proof", file.digest), about, file.digest, file.name))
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


def _items(case: Case) -> list[ReviewItem]:
    return [item for item in case.policy.items if isinstance(item, ReviewItem)]


def _of_run(run: Run) -> Iterator[Evidence]:
    record, outcome = run.record, run.record.outcome
    if outcome is None:
        return
    what = f"the policy's {code(record.item)}" if record.item else "a command that the author chose"
    about = f"{what}, {code(' '.join(record.argv), 500)}, {run.state}: {run.summary}"
    yield Evidence(run.id, about, outcome.log, "log.txt")
    for report in outcome.reports:
        about = f"a {report.format} report of {run.id}: {report.passed} passed, {report.failed} failed"
        yield Evidence(_id("report", report.digest), about, report.digest, report.path)
    for file in outcome.captures:
        about = f"{code(file.name)}, which {run.id} wrote"
        yield Evidence(_id("proof", file.digest), about, file.digest, file.name)


def _id(kind: str, content: str) -> str:
    return f"{kind}_{content[-12:]}"
