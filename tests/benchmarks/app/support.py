import os
import statistics
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from tests.standin import GitHub
from tests.support.app import App

ROUNDS = 5


@contextmanager
def serving(**settings):
    """An App in a process of its own, with a GitHub of its own that does not limit writes."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program does not compile itself at start.
    with GitHub() as github, TemporaryDirectory() as folder:
        github.clock.set(minutes_ago=240)
        with App(github, folder, process=True, **{"writes_per_minute": 0} | settings) as app:
            yield app
        assert not github.violations, github.violations


def in_turns(*measures):
    """Each measure's median after a warm-up. They take turns, so that a busy machine slows all alike."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS + 1)][1:]
    return [statistics.median(figures) for figures in zip(*rounds, strict=True)]
