"""Workflows for `init --adopt` to work on."""

from textwrap import dedent, indent

from tests.workflows.setup.support import CI, PYTEST, load


def workflow(steps="- run: pytest", job="", on="[push, pull_request]", top=""):
    """One job, `test`, which checks the repository out and then takes those steps."""
    runs_on = "" if "runs-on" in job else "runs-on: ubuntu-latest\n"
    keys = f"{runs_on}{dedent(job).strip()}\nsteps:\n".replace("\n\n", "\n")
    steps = f"- uses: actions/checkout@v4\n{dedent(steps).strip()}\n"
    return f"name: CI\non: {on}\n{top}jobs:\n  test:\n{indent(keys, '    ')}{indent(steps, '      ')}"


def files(*words, more=None, **parts):
    return PYTEST | {CI: workflow(*words, **parts)} | (more or {})


def steps(path=CI, job="test"):
    return load(path)["jobs"][job]["steps"]


def item():
    return next(one for one in load()["items"] if one["kind"] == "command")
