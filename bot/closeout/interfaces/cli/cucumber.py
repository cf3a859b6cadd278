"""`closeout cucumber`."""

from collections.abc import Iterator
from pathlib import Path

import click

from closeout.adapters.os_text import readable
from closeout.core.model.issues import Declared
from closeout.core.model.scenarios import ID_TAG, CucumberSummary
from closeout.core.model.wording import count
from closeout.core.runs.scenario_proof import ScenarioProof, prove, tag_filter
from closeout.formats.reports.cucumber import read_cucumber
from closeout.interfaces.cli.command import FILE, Command
from closeout.interfaces.cli.console import FAILED, OK, Reply, plain


@click.command(
    cls=Command, on_error=lambda reasons: {"proof": False, "scenarios": {}, "counts": {}, "problems": reasons}
)
@click.argument("files", type=FILE, nargs=-1, required=True, help="Cucumber Messages (NDJSON) files")
@click.option("--scenario", metavar="ID", multiple=True, help="require the scenario tagged @bdd-ID")
@click.option("--tags", metavar="EXPR", help="require every scenario that matches")
def cucumber(files: tuple[str, ...], scenario: tuple[str, ...], tags: str | None) -> Reply:
    """Judge Cucumber reports, with no repository.

    With neither --scenario nor --tags, every scenario is required.
    """
    if tags is not None:
        tag_filter(tags)  # Report a mistyped expression before reading a large file.
    declared = [Declared(readable(id).removeprefix(ID_TAG)) for id in scenario]
    proof = prove(map(_read, files), declared=declared, tags=tags)
    return Reply(proof, "\n".join(map(plain, _lines(proof))), OK if proof.proof else FAILED)


def _read(name: str) -> CucumberSummary:
    with Path(name).open("rb") as stream:
        return read_cucumber(stream, readable(name))


def _lines(proof: ScenarioProof) -> Iterator[str]:
    answer = "Proof" if proof.proof else "Not proof"
    yield f"{answer}: {proof.passed} of {count(proof.required, 'required scenario')} passed"
    width = max(map(len, proof.scenarios.values()), default=0)
    yield from (f"  {state:{width}}  {ID_TAG}{id}" for id, state in proof.scenarios.items())
    for failure in proof.failures:
        place = f"{failure.path}:{failure.line}" if failure.line else failure.path
        yield f"{place}: {failure.name}: {failure.message or failure.state}"
    yield from (f"Flaky: {name}" for name in proof.flaky)
    yield from (f"Problem: {problem}" for problem in proof.problems)
    if proof.counts:
        yield f"In all: {', '.join(f'{number} {state}' for state, number in proof.counts.items())}"
