"""What is worth knowing, but blocks nothing."""

from collections.abc import Iterator

from closeout.core.kinds import issue, protected
from closeout.core.model import inherited
from closeout.core.model.case import Case
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.next_steps import command_line
from closeout.core.model.verdict import ItemResult
from closeout.core.model.wording import code, count, listing
from closeout.core.people import objections
from closeout.core.runs import trust


def notices(case: Case, results: list[ItemResult]) -> Iterator[str]:
    if case.pinned.path is None:
        yield "no policy"
    elif case.pinned.ignored:
        yield f"{code(case.pinned.ignored)} is ignored, because {code(case.pinned.path)} exists"
    if case.policies.live.digest != case.pinned.digest:
        repin = command_line(case.repin)
        yield f"the policy on {code(case.facts.base)} has changed since it was pinned; `{repin}` takes it"
    if case.facts.local and (what := protected.changed(case)):
        yield f"this branch {what}, so on GitHub a maintainer must approve it"
    if case.policies.proposed:
        yield _proposal(case.policies.live, case.policies.proposed)
    yield from issue.notices(case)
    for result in results:
        if not result.satisfied and (failures := inherited.of_item(case, result.id)):
            spent, sources = count(len(failures), "failure"), inherited.sources(failures)
            yield f"{code(result.id)} inherits {spent} from {sources}, for the same work"
    if refs := objections.unknown_edits(case):
        yield f"the author edited {listing(refs)}, and GitHub no longer shows which scenarios that dropped"

    proof = {id for result in results if result.state == "passed" for id in result.runs}
    if carried := [run.id for run in case.runs if run.id in proof and run.record.revision != case.revision]:
        yield f"the issue was revised after {listing(carried)} ran; proof of the same head carries over"
    on_head = [run for run in case.runs if run.record.commit == case.facts.head]
    for run in [run for run in on_head if run.state == "fault"][-1:]:
        yield f"{code(run.id)} spent no attempt: {run.summary}"
    ordinary = [run for run in on_head if run.record.item is None]
    if len(trust.trusted(case, ordinary)) < len(ordinary):
        yield "ordinary commands from an untrusted recorder are shown in the history, and prove nothing"


def _proposal(live: LoadedPolicy, proposed: LoadedPolicy) -> str:
    if proposed.path is None:
        return "this change deletes the policy: once it is merged, nothing is required"
    if proposed.policy is None:
        return f"this change makes the policy invalid, and would block later work: {proposed.errors[0]}"
    old, new = live.item_digests, proposed.item_digests
    settings = [
        field.alias or name
        for name, field in type(proposed.policy).model_fields.items()
        if live.policy and name not in ("items", "setup", "imports")
        if getattr(live.policy, name) != getattr(proposed.policy, name)
    ]
    effects = {
        "adds": [id for id in new if id not in old],
        "drops": [id for id in old if id not in new],
        "changes": [id for id in new if id in old and old[id] != new[id]] + settings,
    }
    told = "; ".join(f"{verb} {listing(ids, 10)}" for verb, ids in effects.items() if ids)
    return f"this change's policy is valid, and applies only once merged: it {told or 'requires the same'}"
