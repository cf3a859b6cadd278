"""What Closeout itself requires of a validator's answer."""

from collections.abc import Iterator

from msgspec.structs import replace

from closeout.core.model.review_records import Assessment, ReviewAnswer, Walk
from closeout.core.model.wording import code
from closeout.core.reviews import brief


def criteria(walk: Walk) -> dict[str, str]:
    """The steps as the validator's criteria, by id."""
    return {f"step-{number}": step.text for number, step in enumerate(walk.case.steps, 1)}


def evidence(walk: Walk) -> dict[str, list[str]]:
    """The ids of each observed step's evidence, by its criterion: the observations, then any picture."""
    return {
        id: [f"{id}-observed", *([f"{id}-screenshot"] if step.picture else [])]
        for id, step in zip(criteria(walk), walk.steps, strict=False)
    }


def flaws(answer: ReviewAnswer, walk: Walk) -> tuple[str, ...]:
    own = evidence(walk)
    foreign = [
        f"it cites none of the evidence of {code(each.id)} for it"
        for each in answer.criteria
        if each.status == "met" and each.id in own and set(own[each.id]).isdisjoint(each.evidence)
    ]
    return (*brief.flaws(answer, criteria(walk), [id for ids in own.values() for id in ids], {}), *foreign)


def corrected(answer: ReviewAnswer, walk: Walk) -> ReviewAnswer:
    """The answer with each step blocked that was not carried out, whatever the validator made of it."""
    blocked, observed = {each.id: each for each in _not_carried_out(walk)}, evidence(walk)
    # A control that is absent or dead leaves nothing to do, and that failure must stand.
    kept = [
        each if each.status == "not_met" and each.id in observed else blocked.get(each.id, each)
        for each in answer.criteria
    ]
    answered = {each.id for each in kept}
    return replace(answer, criteria=(*kept, *(each for id, each in blocked.items() if id not in answered)))


def _not_carried_out(walk: Walk) -> Iterator[Assessment]:
    did_nothing = not any(step.actions for step in walk.steps)
    for index, (id, step) in enumerate(zip(criteria(walk), walk.case.steps, strict=True)):
        observed = walk.steps[index] if index < len(walk.steps) else None
        if observed is None:
            reason = walk.stopped or "the executor stopped before this step"
        elif observed.refusal:
            reason = observed.refusal
        elif did_nothing or (step.is_action and not observed.actions):
            reason = (did_nothing and walk.stopped) or "the executor did nothing for this step"
        else:
            continue
        yield Assessment(id=id, status="blocked", explanation=reason, evidence=())
