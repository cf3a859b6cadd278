"""`kind: bdd`, and the built-in item for the scenarios that the issue declares."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace
from pydantic import Field

from closeout.core.kinds.browser.cases import needing_scripts
from closeout.core.kinds.command import ordinary, recording, results
from closeout.core.kinds.kind import Kind
from closeout.core.model import next_steps
from closeout.core.model import policy_values as v
from closeout.core.model.case import Case
from closeout.core.model.issues import Declared
from closeout.core.model.items import BaseItem, CommandItem
from closeout.core.model.next_steps import Action, ask
from closeout.core.model.verdict import Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, count, listing
from closeout.core.runs.scenario_proof import ScenarioProof, prove

_WHAT_HAPPENED = {
    "missing": "is in no feature that ran",
    "failed": "failed",
    "not_run": "did not run",
    "incomplete": "ran only in part",
    "undefined": "has an undefined step",
    "ambiguous": "has an ambiguous step",
    "pending": "has a pending step",
    "skipped": "was skipped",
    "unknown": "has an unknown result",
    "empty": "has no steps",
    "duplicate": "is on two scenarios",
    "altered": "is not as the issue or the head has it",
}


class BddItem(BaseItem):
    """Every Cucumber scenario that matches must pass, and there must be one."""

    kind: Literal["bdd"] = "bdd"
    tags: v.Tags = Field(description="A tag expression, such as `@smoke and not @wip`.")

    def relies_on(self, command: CommandItem) -> bool:
        return bool(command.reports.cucumber)


def judge(item: BddItem, case: Case) -> ItemResult:
    return _judge(case, (), item.tags)


def judge_declared(case: Case) -> ItemResult | None:
    problems = [problem for issue in case.facts.issues for problem in issue.problems]
    if problems:
        step = ask("author", "editIssue", "correct the issue, or the reference to it")
        return blocker("invalid", problems[0], step, map(Detail, problems[1:]))
    declared = needing_scripts(case)
    if not declared:
        return None
    result = _judge(case, declared, None)
    now_declared = [scenario for issue in case.facts.issues for scenario in issue.scenarios]
    dropped = [scenario.id for scenario in declared if scenario not in now_declared]
    unproven = [id for id in dropped if (result.scenarios or {}).get(id) != "passed"]
    if not unproven:
        return result
    repin = next_steps.command("maintainer", case.repin)
    stay = "stays" if len(unproven) == 1 else "stay"
    note = f"the issue dropped or rewrote {listing(unproven)}, which {stay} required until `{repin.next}`"
    result = replace(result, details=(Detail(note), *result.details))
    if result.state == "failed" and (not now_declared or _judge(case, now_declared, None).satisfied):
        return replace(result, message=f"{result.message}; {note}").with_step(repin)
    # With no command that writes a report, nothing could prove a scenario that no issue asks for any more.
    if not now_declared and not result.runs and not any(item.reports.cucumber for item in case.commands):
        return replace(result, message=note, details=result.details[1:]).with_step(repin)
    return result


def _judge(case: Case, declared: Sequence[Declared], tags: str | None) -> ItemResult:
    sources = _sources(case)
    ids = [id for result in sources.values() for id in result.runs]
    runs = [run for run in case.runs if run.id in ids and run.record.commit == case.facts.head]
    summaries = [report.cucumber for run in runs for report in run.record.reports if report.cucumber]
    unproven = {name: result for name, result in sources.items() if not result.satisfied}

    waiting = next(((n, r) for n, r in unproven.items() if r.state != "failed" or not summaries), None)
    if waiting:
        name, source = waiting
        source = results.as_waited_for(case, name, source)
        message = f"needs the report of {code(name)}: {source.message}" if name else source.message
        scenarios = {scenario.id: "missing" for scenario in declared}
        return replace(source, message=message, scenarios=scenarios, attempts=None, details=())

    proof = prove(summaries, declared=declared, tags=tags, check_sources=True)
    if proof.proof and not unproven:
        flaky = [Detail(f"{code(name)} was flaky: it passed on a retry") for name in proof.flaky]
        result = passed(f"{proof.passed} of {count(proof.required, 'scenario')}", flaky)
    else:
        again = "push" if not case.facts.local else "commit and run it again"
        step = ask(
            "author",
            "fix",
            f"make {'it' if proof.required == 1 else 'each scenario'} run and pass, then {again}",
        )
        result = blocker("failed", _shortfall(proof, list(unproven.values())), step, _details(proof))
    return replace(result, runs=tuple(ids), scenarios=dict(proof.scenarios))


def _sources(case: Case) -> dict[str, ItemResult]:
    """The results of the commands whose streams count, by item. An ordinary command has no name."""
    if items := [item for item in case.commands if item.reports.cucumber]:
        return {
            item.id: replace(results.judge_runs(case, item.id, item.parts), feedback=None) for item in items
        }
    if result := ordinary.judge(case, cucumber=True):
        return {"": result}
    step = recording.to_record(case, Action("run", cucumber=("FILE",), argv=("COMMAND",)), [])
    if step.action.type in ("repair", "editPolicy"):
        step = ask(
            "maintainer",
            "editPolicy",
            "give a command in the policy `reports: {cucumber: [FILE]}`, and record it",
        )
    return {"": blocker("missing", "no trusted, submitted run wrote a Cucumber report", step)}


def _shortfall(proof: ScenarioProof, failed_runs: list[ItemResult]) -> str:
    wrong = [f"{code(id)} {_WHAT_HAPPENED[s]}" for id, s in proof.scenarios.items() if s != "passed"]
    wrong += [f"{code(failure.name)} {_WHAT_HAPPENED[failure.state]}" for failure in proof.failures]
    wrong += [*proof.problems, *(f"its run failed: {result.message}" for result in failed_runs)]
    return "; ".join([f"{proof.passed} of {count(proof.required, 'scenario')}", *wrong[:1]])


def _details(proof: ScenarioProof) -> list[Detail]:
    """An id has a line of its own only where no scenario's line tells its state."""
    told = {failure.state for failure in proof.failures} | {"passed"}
    ids = [f"{code(id)} {_WHAT_HAPPENED[s]}" for id, s in proof.scenarios.items() if s not in told]
    details = [Detail(text) for text in (*proof.problems, *ids)]
    for failure in proof.failures:
        what = f": {code(failure.message, 200)}" if failure.runners_message else ""
        text = f"{code(failure.name, 200)} {_WHAT_HAPPENED[failure.state]}{what}"
        details.append(Detail(text, path=failure.path, line=failure.line or None))
    return details[:100]


KIND = Kind("bdd", BddItem, judge, built_in=judge_declared, awaits_runs=True, after_commands=True)
