"""Things going wrong: with webhooks, with GitHub, and with the App's own process."""

import threading
import time

from behave import when

from tests.features import page
from tests.features.story import happens, shows
from tests.standin import payloads
from tests.support import s3
from tests.support.app import TIMEOUT, wait_for
from tests.workflows.app.events.support import sweep, unannounced

TROUBLES = {
    "502": lambda faults, **scope: faults.fail(**scope),
    "a rate limit": lambda faults, **scope: faults.rate_limit(seconds=600, **scope),
    "an error inside a 200": lambda faults, **scope: faults.graphql_error(**scope),
}


@happens("the App keeps its data in {database:l}")
def keep_data_in(story, database):
    story.settings["database"] = database
    if database == "postgres":  # As on several machines, which share their blobs too.
        story.settings |= s3.settings()


@happens("the App keeps its data in {database:l}, in a process of its own")
def own_process(story, database):
    keep_data_in(story, database)
    story.settings["process"] = True


@happens("the App does not pace its writes")
def unpaced(story):
    """For a burst that would take minutes at GitHub's pace."""
    story.settings["writes_per_minute"] = 0


@happens("the approval is dismissed, and GitHub sends nothing")
def dismissed_unheard(story):
    with unannounced(story.github):
        story.subject.reviews[-1].dismiss("olga")


@happens("the sweep goes round")
def go_round(story):
    sweep(story.app)


@happens("GitHub holds its webhooks back")
def hold(story):
    story.github.webhooks.hold()


@happens("GitHub sends them last first, and twice")
def release(story):
    story.github.webhooks.release(reverse=True, double=True)


@shows("Closeout has replied once, and reacted once")
def acted_once(story):
    assert len(story.subject.our_comments) == 2, story.subject.our_comments  # The verdict, and the reply.
    assert sum(request.path.endswith("/reactions") for request in story.github.writes) == 1


@happens("{who:l} will push just before Closeout next writes a check")
def push_in_between(story, who):
    story.old_head = story.subject.head
    story.github.faults.before(
        r"(POST|PATCH) .*/check-runs", lambda: story.subject.push({"late": ""}, by=who)
    )


@shows("the head has moved")
def moved(story):
    assert story.subject.head != story.old_head
    assert story.repo.check_runs(story.old_head, "closeout")[-1].state == "success"


@when("{who:l} approves, and the App is killed right after its 202")
def kill_after_ack(context, who):
    story, killed = context.story, threading.Event()
    story.github.faults.before("POST /graphql", lambda: killed.wait(TIMEOUT))  # Or it might finish first.
    story.subject.approve(who)
    assert story.github.webhooks.deliveries[-1].status == 202
    story.app.kill()
    killed.set()


@happens("the App starts again, with no sweep")
def start_again(story):
    assert story.app.settings["CLOSEOUT_SWEEP_MINUTES"] == "0"
    story.app.start()


@happens("GitHub answers this installation with {trouble}")
def break_github(story, trouble):
    story.fault = TROUBLES[trouble](story.github.faults, times=None, owner=story.repo.owner.login)


@shows("Closeout is waiting before it tries again")
def backs_off(story):
    [(failures, at)] = story.app.sql("select failures, at from due where failures > 0")
    assert at > time.time() - 1
    # An attempt is one request, and showing the cause after the third takes two more.
    assert 0 < story.fault.hits <= 3 * (failures + 1), story.github.requests


@shows("a pull request of another installation gets its check")
def others_go_on(story):
    other = story.github.repository("globex/blog", story.policy_file()).open_pull("bob")
    wait_for(other.check, "the other installation's check")


@happens("GitHub recovers")
def recover(story):
    story.github.faults.clear()
    story.app.sql("delete from pauses")
    story.app.settle(retries=True)


@happens("{count:d} open pull requests")
def open_many(story, count):
    for _ in range(count):
        story.open_pull("bob")


@happens("each is pushed to and runs {count:d} checks, of which one fails in every fifth")
def restack(story, count):
    # Padding each payload with the blank fields that GitHub's schema requires would take half the time.
    unpadded = {kind: (None, payloads.SHAPES[kind][1]) for kind in ("CheckRun", "Account", "Repository")}
    story.context.add_cleanup(payloads.SHAPES.update, dict(payloads.SHAPES))
    payloads.SHAPES.update(unpadded)
    pulls, names = story.repo.pulls, [f"job-{n}" for n in range(count)]
    story.first_event = len(story.github.webhooks.events)
    for pull in pulls:
        pull.force_push({f"{pull.branch}.txt": "restacked\n"})
    runs = [pull.workflow_run(jobs=dict.fromkeys(names, "in_progress")) for pull in pulls]
    for name in names:
        for run in runs:
            fails = run.pull.number % 5 == 0 and name == names[-2]
            run.set_jobs({name: "failure" if fails else "success"})


@shows("GitHub has sent {count:d} check events")
def check_events(story, count):
    events = story.github.webhooks.events[story.first_event :]
    names = [event.payload["check_run"]["name"] for event in events if event.name == "check_run"]
    assert sum(name.startswith("job-") for name in names) == count


@shows("every fifth check is red, and the others are green")
def right_verdicts(story):
    for pull in story.repo.pulls:
        assert pull.check().state == ("success" if pull.number % 5 else "failure"), pull.check()
        assert pull.number % 5 or "success" not in page.states_ever(pull, "closeout")
