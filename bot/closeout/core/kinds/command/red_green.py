"""`redGreen`: the changed tests failed on the merge base, and the same tests passed on the head."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.core.kinds.command import recording, red_scenarios
from closeout.core.model import globs
from closeout.core.model.case import Case
from closeout.core.model.items import CommandItem
from closeout.core.model.next_steps import Action, NextStep, ask, command_line, wait
from closeout.core.model.red import RedRule
from closeout.core.model.reports import FailedTest
from closeout.core.model.runs import Run
from closeout.core.model.verdict import Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, count, listing, short
from closeout.core.runs import trust

NO_REPORT = "`redGreen` needs a declared JUnit or Cucumber report, since an exit code shows no assertion"


def no_changed_test(patterns: Sequence[str]) -> str:
    return f"no changed test: no added or changed file matches {listing(patterns)}"


def judge(item: CommandItem, rule: RedRule, case: Case, green: ItemResult) -> ItemResult:
    """`green` is how the item's runs on the head stand."""
    is_merge_group = not case.facts.local and case.facts.pull is None
    if is_merge_group or green.state in ("exhausted", "failed"):
        return green
    if rule == "scenarios" and not case.declared:
        return green
    patterns = item.red_tests
    changed = set(globs.matching((change.path for change in case.facts.changes), patterns))
    if not (item.reports.junit or item.reports.cucumber):
        result = blocker(
            "failed",
            NO_REPORT,
            ask("maintainer", "editPolicy", f"give {code(item.id)} `reports` in the policy"),
        )
    elif rule != "scenarios" and not changed and case.facts.changes_complete:
        result = blocker("failed", no_changed_test(patterns), _write_a_test(item, case))
    elif green.satisfied:
        result = _compared(item, rule, case, green, changed)
    else:
        return green
    return replace(result, runs=(*green.runs, *result.runs), attempts=green.attempts, feedback=green.feedback)


def _compared(
    item: CommandItem, rule: RedRule, case: Case, on_head: ItemResult, changed: set[str]
) -> ItemResult:
    greens, reds = [run for run in case.runs if run.id in on_head.runs], []
    for green in greens:
        again = recording.to_record_again(case, Action("run", item=item.id), green)
        found = [run for run in case.all_runs if _is_red_run_of(green, run, rule)]
        if not found:
            return blocker("missing", f"{code(green.id)} passed, but has no red run on the merge base", again)
        red = (trust.trusted(case, found) or found)[-1]
        if obstacle := _obstacle(case, red, changed, again):
            return replace(obstacle, runs=(red.id,))
        reds.append(red)

    result = on_head
    if rule != "scenarios":
        result = _changed_tests(item, case, list(zip(reds, greens, strict=True)))
    if rule != "tests":
        write = "give each new scenario a step that fails on an assertion without this change"
        result = red_scenarios.judge(case, reds, result, _write_a_test(item, case, write))
    return replace(result, runs=tuple(red.id for red in reds))


def _changed_tests(item: CommandItem, case: Case, pairs: list[tuple[Run, Run]]) -> ItemResult:
    shown = [(red, green) for red, green in pairs if red.record.comparison.red]
    if wrong := [pair for pair in pairs if pair[0].state == "failed"] or ([] if shown else pairs):
        red, green = wrong[0]
        message = f"{red.summary} ({code(red.id)}; on the head, {code(green.id)})"
        details = map(_detail, red.record.comparison.tests)
        return blocker("failed", message, _write_a_test(item, case), details)
    return _proof(case, shown)


def _is_red_run_of(green: Run, run: Run, rule: RedRule) -> bool:
    """Its comparison holds only for the reports that it was made with."""
    ours, theirs = run.record, green.record
    if ours.red is None or (ours.red.green, ours.red.rule) != (green.id, rule) or ours.partial is not None:
        return False
    compared = [(report.format, report.digest) for report in ours.red.green_reports]
    if compared != [(report.format, report.digest) for report in theirs.reports]:
        return False
    return all(
        getattr(ours, key) == getattr(theirs, key) for key in ("commit", "item", "item_digest", "part")
    )


def _obstacle(case: Case, run: Run, changed: set[str], again: NextStep) -> ItemResult | None:
    red, merge_base = run.record.red, case.facts.merge_base
    assert red
    if doubt := trust.why_untrusted(case, run.recorder, run.record.commit, again):
        return replace(doubt, message=f"its red run was {doubt.message}")
    if red.merge_base != merge_base:
        message = f"its red run was on {short(red.merge_base)}, but the merge base is {short(merge_base)}"
        return blocker("stale", message, again)
    if case.facts.changes_complete and (others := [path for path in red.files if path not in changed]):
        return blocker("stale", f"its red run took {listing(others)} for a changed test", again)
    if run.state == "running":
        message = f"passed on the head; its red run is running as {code(run.id)}"
        return blocker("pending", message, wait("wait for it", run.deadline))
    if run.state not in ("passed", "failed"):
        return blocker("missing", f"{run.summary}, {code(run.id)}", again)
    return None


def _proof(case: Case, shown: list[tuple[Run, Run]]) -> ItemResult:
    red, green = shown[0]
    tests = list(dict.fromkeys(test for run, _ in shown for test in run.record.comparison.tests))
    names = listing((test.name for test in tests), 2)
    message = (
        f"{names} failed on {short(case.facts.merge_base)} with {code(tests[0].message)} ({code(red.id)}),"
        f" and passed on the head ({code(green.id)})"
    )
    if not case.facts.local and any(run.recorder.kind == "local" for pair in shown for run in pair):
        message += " (local, self-reported)"
    details = list(map(_detail, tests))
    if unlisted := sum(run.record.comparison.red - len(run.record.comparison.tests) for run, _ in shown):
        details.append(Detail(f"and {count(unlisted, 'more test')}"))
    return passed(message, details)


def _detail(test: FailedTest) -> Detail:
    text = f"{code(test.name, 200)} on the merge base: {code(test.message, 200)}"
    return Detail(text, path=test.path, line=test.line)


def _write_a_test(
    item: CommandItem, case: Case, write: str = "add a test that fails on an assertion without this change"
) -> NextStep:
    if not case.facts.local:
        return NextStep("author", Action("push", after=("addTest",)), f"{write}, then push")
    run = Action("run", item=item.id, after=("addTest", "commit"))
    return NextStep("author", run, f"{write}, commit, then {code(command_line(run))}")
