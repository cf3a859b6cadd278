"""docs/operating/hosted.md, with the operator's default settings."""

import os
import time
from types import SimpleNamespace

from closeout.adapters.containers import watch
from closeout.adapters.containers.confinement import limits_of
from closeout.core.model.errors import CloseoutError
from closeout.core.model.items import Container
from closeout.interfaces.web import server
from closeout.interfaces.web.settings import read_settings
from tests.limits.table import MB, limit
from tests.limits.trial import NOWHERE, standin
from tests.support import engine
from tests.support.app import App, wait_for
from tests.workflows.app.hosted.support import ids, item, opened, result, shop, sleeping

WEEK = 7 * 24 * 3600


def granted(trial, **asked):
    """The limits that the App would hand to the engine."""
    os.environ.update(trial.github.settings)
    ceiling = server._host(read_settings(), SimpleNamespace(shared=False)).engine.ceiling
    return limits_of(Container.model_validate({"image": engine.IMAGE, **asked}), ceiling)


def hosting(trial, address):
    os.environ.update(engine.environment(address))
    return trial.enter_context(App(trial.github, trial.folder, hosted_runs=True, docker_host=address))


@limit(2048, "given 2048 MiB", needs=standin)
def memory_in_mb(trial, size):
    given = granted(trial, memory=f"{size}m").memory // MB
    return None if given == size else f"given {given} MiB"


@limit(2, "given 2 cores", margin=0.01, needs=standin)
def cpus(trial, count):
    given = granted(trial, cpus=count).cpus
    return None if given == count else f"given {given:g} cores"


@limit(WEEK, "timed out after", margin=120, seconds=60, needs=lambda: (standin(), engine.start()))
def longest_run(trial, seconds):
    """In a real container, with the longest `timeoutSeconds`. The clock jumps once the command has begun."""
    app = hosting(trial, engine.start())
    pr = opened(shop(trial.github, item(run="echo ready; sleep 10", timeoutSeconds=WEEK)))
    sleeping(app, pr)
    watch.time = SimpleNamespace(monotonic=lambda: time.monotonic() + seconds)
    app.settle_runs()
    tests = result(app, pr)
    return None if tests.state == "passed" else tests.message


@limit(8 * 24, "is not a recent hosted run", margin=1, seconds=60, needs=standin)
def hours_of_following(trial, hours):
    """With a run that is dated back. One that is far older shows that the chore has run.

    There is no engine, so both end at once, as runner faults.
    """
    app = hosting(trial, NOWHERE["DOCKER_HOST"])
    pr = opened(shop(trial.github, item("tests"), item("lint")))
    app.settle_runs()
    recorded = {run.id for run in app.client(pr, "ann").verdict().history}
    tried, ancient = (id for id in ids(app, "ended") if id in recorded)  # One queued twice is dropped unrun.
    app.stop()
    for id, at in ((tried, time.time() - hours * 3600), (ancient, 0)):
        app.sql("update hosted_runs set queued_at = ? where id = ?", [at, id])
    app.start()
    wait_for(lambda: ancient not in ids(app, "ended"))
    assert {tried, ancient} <= {run.id for run in app.client(pr, "ann").verdict().history}
    try:
        assert app.client(pr, "ann").progress(tried).records
    except CloseoutError as error:
        return str(error)
    return None
