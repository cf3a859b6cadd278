"""Dockerfiles that the classic builder would misread."""

import re

import pytest

from closeout.adapters.containers import RunnerFault, SandboxResult, buildkit
from closeout.adapters.process.supervise import Exit
from tests.support.containers import shell
from tests.support.engine import ABSENT_IMAGE, IMAGE

pytestmark = pytest.mark.slow

NEEDS_BUILDKIT = f"FROM {IMAGE}\nARG TARGETARCH\n"
HERE_DOCUMENT = f"FROM {IMAGE}\n\nRUN <<EOF\nfalse\nEOF\n"


def test_buildkit_builds_them_offline_and_afresh(engine, repository):
    dockerfile = NEEDS_BUILDKIT + (
        "COPY --chmod=700 a.txt /\n"
        "RUN --mount=type=cache,target=/cache echo $((6 * 7))x; "
        "echo $TARGETARCH $(stat -c %a /a.txt) $(ls /cache /sys/class/net) > /built; touch /cache/left\n"
    )
    for _ in range(2):
        with shell(engine, repository, dockerfile) as run:
            log = run("cat /built").log
        assert "COPY --chmod=700 a.txt /\n" in log
        assert "42x\n" in log
        assert re.fullmatch(r"\w+64 700 /cache: /sys/class/net: lo", log.splitlines()[-1])


@pytest.mark.parametrize(
    ("step", "code", "cause"), [("RUN exit 7", 7, "exit 7"), ("COPY absent /", 1, "absent")]
)
def test_a_broken_build_is_a_failed_run(engine, repository, step, code, cause):
    with shell(engine, repository, NEEDS_BUILDKIT + step) as run:
        exit = run("true").result.exit
    assert (exit.ending, exit.code) == ("exited", code)
    assert cause in exit.problem


def test_a_build_can_be_cancelled(engine, repository):
    with shell(engine, repository, NEEDS_BUILDKIT + "RUN echo $((6 * 7))x; sleep 600") as run:
        assert run("true", cancel_on="42x").result == SandboxResult(Exit("cancelled"))


def test_a_missing_image_is_a_fault(engine, repository):
    with (
        shell(engine, repository, f"FROM {ABSENT_IMAGE}\nARG TARGETARCH") as run,
        pytest.raises(RunnerFault, match="cannot be pulled"),
    ):
        run("true")


@pytest.mark.parametrize(
    ("dockerfile", "cause"),
    [(HERE_DOCUMENT, "line 3 .* a here-document"), (NEEDS_BUILDKIT, "line 2 .* `TARGETARCH`")],
)
def test_without_buildkit_they_are_refused_by_line(engine, repository, monkeypatch, dockerfile, cause):
    monkeypatch.setenv("DOCKER_BUILDKIT", "0")
    with shell(engine, repository, dockerfile) as run, pytest.raises(RunnerFault, match=cause):
        run("true")


@pytest.mark.parametrize(
    ("first_api", "advice"),
    [
        ("_FIRST_API", "this engine has none"),
        ("_FIRST_API_WITH_HERE_DOCUMENTS", "# syntax=docker/dockerfile:1"),
    ],
)
def test_an_engine_that_is_too_old_refuses_them_too(engine, repository, monkeypatch, first_api, advice):
    monkeypatch.setattr(buildkit, first_api, (9, 0))
    with (
        shell(engine, repository, HERE_DOCUMENT) as run,
        pytest.raises(RunnerFault, match=f"line 3 .*{advice}"),
    ):
        run("true")
