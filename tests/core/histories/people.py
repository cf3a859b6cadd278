"""People who do just what a verdict's next steps say, each as the one whom it names."""

ACTORS = {"author": "ann", "reviewer": "mia", "maintainer": "max", "ci": None}
ROUNDS = 8


def follow_next_steps(world, observer):
    """The last verdict. A step that its `who` has no right to take changes nothing, so it never ends."""
    for _ in range(ROUNDS):
        verdict = observer.look()
        if verdict.decision == "accepted":
            break
        # A push makes the other steps stale.
        pushes = [item for item in verdict.blockers if item.action.type in ("fix", "push")]
        for item in pushes[:1] or verdict.blockers:
            _take(world, item, ACTORS[item.who])
    return verdict


def _take(world, item, by):
    action = item.action
    match action.type, by:
        case "fix" | "push", "ann":
            world.push("cart.py", has_scenario=True)
            if item.id == "review":  # The step is to ask them to review again.
                for maker in sorted({act.by for act in world.reviews if act.what == "CHANGES_REQUESTED"}):
                    world.act(maker, "APPROVED")
        case "rerun", "ann":
            world.rerun(world.runs[action.workflow_run - 1])
        case "resolveThreads", _:
            world.resolve_threads(by)
        case "approveHead", _:
            world.act(by, "APPROVED")
        case "approve" | "retry" | "repin", _:
            world.act(by, action.type, action.item)
        case "wait", None:
            for run in world.runs_on_head:
                world.end(run, ["success", "success"])
            world.wait(60)
        case _:
            raise AssertionError(f"{item.who} cannot move {item.id} on: {item.message}; {item.next}")
