"""A browser case's result as data, for the CLI's JSON and for MCP."""

from closeout.core.kinds.browser import judgement, results
from closeout.core.model.review_records import ReviewRecord


def walk_row(record: ReviewRecord) -> dict[str, object]:
    """The keys of a command's run, and the case with each step's judgement."""
    assessed = {each.id: each for each in (record.answer.criteria if record.answer else ())}
    steps = [
        {"text": text, "status": assessed[id].status, "explanation": assessed[id].explanation}
        for id, text in (judgement.criteria(record.walk) if record.walk else {}).items()
        if id in assessed
    ]
    return {
        "id": record.id,
        "item": record.item,
        "state": record.state,
        "part": None,
        "summary": results.summary(record),
        "case": record.walk.case.id if record.walk else None,
        "steps": steps,
    }
