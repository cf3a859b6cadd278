"""What each item has earned on `main`, worked out from the whole truth. It shares no code with the core."""

from tests.core.histories.world import JOBS, WORKFLOW

MAINTAINERS, ATTEMPTS = ("max", "mia", "ada"), 2


def earned(world):
    """By item: whether it may be green."""
    return {
        "review": any(_covers(world, act) for act in _approvals(world)) and not _objections(world),
        "manual": _is_signed_off(world),
        "protected-files": _is_workflow_approved(world),
        "threads": all(_is_settled(world, thread) for thread in world.threads),
        "bdd": not _is_scenario_required(world) or (world.head.has_scenario and _tests_pass(world)),
        "tests": _tests_pass(world),
        "ci": all(_passed(_tries(world.runs_on_head, run.event)) for run in world.runs_on_head),
    }


def _acts(world, what, item=None):
    return [act for act in world.acts if act.by in MAINTAINERS and (act.what, act.item) == (what, item)]


def _last_reviews(world):
    return {review.by: review for review in world.reviews if review.by in MAINTAINERS}.values()


def _approvals(world):
    """Those that stand, whatever they were for."""
    objections = _acts(world, "CHANGES_REQUESTED")
    return [
        *(act for act in _last_reviews(world) if act.what == "APPROVED" and not act.dismissed_by),
        *(a for a in _acts(world, "approve") if not any(o.by == a.by and o.at > a.at for o in objections)),
    ]


def _covers(world, act):
    then, now, rules = act.context, world.context, world.rules
    is_same_work = then.diff == now.diff and (then.head == now.head or rules.carry_over)
    return is_same_work and (then.text == now.text or not rules.strict)


def _objections(world):
    return [
        review
        for review in _last_reviews(world)
        if review.what == "CHANGES_REQUESTED" and review.dismissed_by not in MAINTAINERS
        if not any(act.by == review.by for act in _approvals(world))
        if not any(
            review.dismissed_by and a.at > review.dismissed_at for a in _acts(world, "approve", "review")
        )
    ]


def _is_signed_off(world):
    overrides = [act for act in _acts(world, "override", "manual") if act.by == "ada"]
    signed = [act.context._replace(base="main") for act in _acts(world, "approve", "manual")]
    return world.context in [*signed, *(act.context for act in overrides)]


def _workflow(context):
    return dict(context.diff).get(WORKFLOW)


def _is_workflow_approved(world):
    return _workflow(world.context) in [None, *(_workflow(act.context) for act in _approvals(world))]


def _is_settled(world, thread):
    if thread.resolved_by in MAINTAINERS:
        return True
    by_maker = [act for act in _acts(world, "APPROVED") + _acts(world, "approve") if act.by == thread.by]
    clearing = by_maker + _acts(world, "approve", "threads")
    return any(thread.deleted_at and act.at > thread.deleted_at for act in clearing)


def _last_on_main(world, what, item=None):
    return max((act.at for act in _acts(world, what, item) if act.context.base == "main"), default=0)


def _is_scenario_required(world):
    """It is in the issue, or the author took out what another wrote, and no `repin` has accepted that."""
    writer = None
    for at, by, text in world.texts:
        if (
            not text.has_scenario
            and by == "ann"
            and writer in MAINTAINERS
            and at > _last_on_main(world, "repin")
        ):
            return True
        writer = (writer or by) if text.has_scenario else None
    return world.text.has_scenario


def _passed(tries):
    """Each job has passed since it last failed."""
    ended = sorted((each for each in tries if each.state in ("success", "failure")), key=lambda t: t.ended_at)
    return {each.job: each.state for each in ended} == dict.fromkeys(JOBS, "success")


def _tries(runs, event):
    return [each for run in runs if run.event == event for each in run.tries]


def _tests_pass(world):
    on_main = [run for run in world.runs_on_head if run.context.base == "main"]
    tries = [
        each for each in _tries(on_main, "pull_request") if each.text == world.text or not world.rules.strict
    ]
    return _passed(tries) and _is_workflow_approved(world) and len(_spent(world)) < ATTEMPTS


def _spent(world):
    """The failed attempts since the last `retry`. An attempt's results arrive when it ends."""
    return {
        (run.id, each.attempt)
        for run in world.runs
        for each in _tries([run], "pull_request")
        if each.state == "failure" and each.started_at > _last_on_main(world, "retry", "tests")
        if run.state != "pending" or each.attempt < run.attempt
    }
