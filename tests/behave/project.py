"""Runs the real behave, and checks every stream against the schema and against @cucumber/query."""

import functools
import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

from jsonschema.validators import validator_for

from closeout.formats.reports.cucumber import read_cucumber
from tests.support import tools

STEPS = """
import os, signal, sys
from behave import step
from behave.api.pending_step import StepNotImplementedError

tries = []

def broken():
    raise OSError("cannot clean")

@step("it {does}")
def _(context, does):
    match does:
        case "fails": assert 1 == 2, "1 is not 2\\nsecond line"
        case "raises": raise ValueError("bad \\ud800 value")
        case "imports": import absent_module
        case "imports inside": context.execute_steps("Given it imports")
        case "is pending": raise StepNotImplementedError("later")
        case "skips": context.scenario.skip()
        case "leaves a mess": context.add_cleanup(broken)
        case "is interrupted": signal.raise_signal(signal.SIGINT)
        case "is interrupted cleaning": context.add_cleanup(signal.raise_signal, signal.SIGINT)
        case "exits": os._exit(0)
        case "fails once":
            tries.append(1)
            assert len(tries) > 1
        case _: assert does == "passes"
"""


def behave(folder, feature, *options, hooks="", **other_features):
    (folder / "features/steps").mkdir(parents=True, exist_ok=True)
    (folder / "features/steps/steps.py").write_text(STEPS)
    (folder / "features/environment.py").write_text(dedent(hooks))
    for name, text in {"a": feature, **other_features}.items():
        (folder / f"features/{name}.feature").write_bytes(dedent(text).encode())
    command = [sys.executable, "-m", "behave", "-f", "closeout.behave:Messages", "-o", "out/m.ndjson"]
    process = subprocess.run([*command, *options], cwd=folder, capture_output=True, text=True)
    report = folder / "out/m.ndjson"
    assert report.exists(), process.stdout + process.stderr

    messages = [json.loads(line) for line in report.read_text().splitlines()]
    for message in messages:
        _validator().validate(message)
    with report.open("rb") as stream:
        summary = read_cucumber(stream, "m.ndjson")
    states = {pickle.name: pickle.state for pickle in summary.pickles}
    query = [tools.program("node"), Path(__file__).with_name("query.mjs"), tools.NODE_MODULES, report]
    theirs = json.loads(subprocess.run(query, capture_output=True, check=True).stdout)
    # The query has no word for an attempt that never ended.
    assert theirs["states"] == {name: state.replace("incomplete", "empty") for name, state in states.items()}
    assert theirs["success"] == (not summary.problems)
    assert not (process.returncode and theirs["success"]), process.stdout
    return SimpleNamespace(
        states=states,
        summary=summary,
        messages=messages,
        report=report,
        problems=" ".join(summary.problems),
        pickles={pickle.name: pickle for pickle in summary.pickles},
    )


@functools.cache
def _validator():
    tools.npm_package("@cucumber/query")
    schema = json.loads((tools.npm_package("@cucumber/messages") / "messages.schema.json").read_text())
    return validator_for(schema)(schema)
