"""What a push costs in requests to GitHub."""

from tests.support.shop import CI, cost, opened


def test_the_start_of_ci_on_a_new_head_needs_no_write(app, github):
    pr = opened(app, CI)
    github.clock.set(minutes_ago=0)
    pr.push()
    app.settle()
    assert cost(app, lambda: pr.workflow_run(jobs={"unit": "in_progress"})) == []
    assert cost(app, app.fire_timers) == ["POST /graphql"]
    assert "waiting for checks to finish" in pr.check().summary
