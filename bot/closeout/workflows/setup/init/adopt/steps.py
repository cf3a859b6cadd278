"""The steps that run tests, and the legs in which the action can take their place."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from closeout.core.model.wording import code
from closeout.formats.github.expressions import (
    UNKNOWN,
    ExpressionContext,
    as_text,
    bare,
    evaluate,
    holds,
    resolve,
)
from closeout.formats.github.jobs import Job, holds_for_all, with_env
from closeout.formats.github.workflows import steps
from closeout.formats.project import shell
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.adopt import old_go
from closeout.workflows.setup.init.adopt.command import filled, relative, script_of, shell_words
from closeout.workflows.setup.init.adopt.scripts import TestCommand, find_tests, unreported
from closeout.workflows.setup.init.adopt.side_effects import changed_file
from closeout.workflows.setup.init.adopt.wrappers import inside, unwrap
from closeout.workflows.setup.init.languages import go
from closeout.workflows.setup.init.project import Folder, Suite

_ON_WINDOWS = "runner.os == 'Windows'"
# A step's name that has the word "tests", and is not about preparing them or their results.
_SAYS_TESTS = re.compile(
    r"(?!.*(install|set ?up|prepare|^build (?!and|&)|compil|config|creat|generat|upload|publish"
    r"|report|result|outcome|lint|format|start|stop|wait|cache|copy|download|determin|check|merge|summar|\bset\b|\bfor\b))"
    r".*\b(tests?|specs|testing)\b.*",
    re.IGNORECASE,
)
_MOST_PART_KEYS = 4


@dataclass(frozen=True)
class Step:
    job: Job
    index: int
    root: Folder
    named: str | None = None  # The user's test command. A step that holds it runs tests, and no other does.

    @property
    def keys(self) -> dict[str, Any]:
        return steps(self.job.keys)[self.index]

    @property
    def earlier(self) -> list[dict[str, Any]]:
        return steps(self.job.keys)[: self.index]

    @property
    def label(self) -> str:
        name = text(self.keys.get("name")) or script_of(self.keys).partition("\n")[0]
        return f"the step {code(name)} of the job {code(self.job.id)} in {self.job.workflow.path}"

    @cached_property
    def checkout(self) -> int | None:
        """The index of the last earlier step that checks this repository out."""
        for index in reversed(range(self.index)):
            step = steps(self.job.keys)[index]
            repository = as_text(table(step.get("with")).get("repository", "github."))
            if re.match(r"\w[^@]*checkout[^@]*@", text(step.get("uses"))) and "github." in repository:
                return index
        return None

    @property
    def checkout_inputs(self) -> dict[str, Any]:
        return {} if self.checkout is None else table(steps(self.job.keys)[self.checkout].get("with"))

    @property
    def checkout_path(self) -> str:
        return relative(self.checkout_inputs.get("path"), ".")

    def directory(self, keys: Mapping[str, Any]) -> str:
        """Where a step of this job runs, from the repository's root. It may hold expressions."""
        given = (
            keys.get("working-directory", self.job.default("working-directory")) if "run" in keys else None
        )
        return relative(given, self.checkout_path)

    def folder(self, keys: Mapping[str, Any], leg: ExpressionContext) -> Folder:
        return inside(self.root, filled(self.directory(keys), leg)) or self.root

    @cached_property
    def shell(self) -> list[str] | None:
        name = self.keys.get("shell", self.job.default("shell"))
        return shell_words(resolve(name, (self.legs or self.job.legs)[0]))

    @cached_property
    def tests(self) -> list[TestCommand]:
        """The test commands of each leg in turn."""
        legs = self.legs or [with_env(leg, self.keys) for leg in self.job.legs]
        runs = [(self.folder(self.keys, leg), filled(script_of(self.keys), leg)) for leg in legs]
        found = {run: list(find_tests(*run)) for run in set(runs)}
        tests = [one for run in runs for one in found[run]]
        if any(old_go.has_old_go(self.root, self.earlier, leg) for leg in legs):
            tests = [_without_converter(one) for one in tests]
        script = script_of(self.keys)
        if self.named is not None and self.named.strip() not in script:
            return []
        if tests or not (self.named or _SAYS_TESTS.fullmatch(text(self.keys.get("name")))):
            return tests
        last = shell.commands(script)[-1:]
        tasks = filter(None, (unwrap(self.folder(self.keys, legs[0]), one.words) for one in last))
        suite = Suite(runner="tests", run=script, protect=[entry for one in tasks for entry in one.protect])
        return [TestCommand(one, suite, False) for one in last]

    @cached_property
    def exceptions(self) -> dict[str, str]:
        """Conditions under which the old step must stay, each with its reason."""
        found = {_ON_WINDOWS: "the action does not run on Windows"}
        for keys in (self.job.keys, self.keys):
            found[bare(keys.get("continue-on-error", False))] = "it is allowed to fail"
        first = self.index if self.checkout is None else self.checkout
        for keys in steps(self.job.keys)[first : self.index + 1]:
            condition = bare(keys.get("if", True))
            for leg in (leg for leg in self.job.legs if holds(condition, leg)):
                if path := changed_file(self.folder(keys, leg), filled(script_of(keys), leg)):
                    found[condition] = f"the job changes {code(path)}, so a run would not prove its commit"
        own = self.keys.get("if", True)
        running = [leg for leg in self.job.legs if holds_for_all(own, leg) is not False]
        if (old := old_go.conditions(self.root, self.earlier, running)) and self._converts(running[0]):
            found |= dict.fromkeys(old, "the report needs Go 1.17")
        return {
            one: why for one, why in found.items() if any(holds(one, leg) is not False for leg in running)
        }

    def _converts(self, leg: ExpressionContext) -> bool:
        """Whether the item's command would start Go's converter."""
        script = filled(script_of(self.keys), leg)
        uses = [go.needs_converter(one.suite) for one in find_tests(self.folder(self.keys, leg), script)]
        return uses == [True] and shell.is_straight(script)

    @cached_property
    def legs(self) -> list[ExpressionContext]:
        """The legs that will be recorded."""
        running = [leg for leg in self.job.legs if holds_for_all(self.keys.get("if", True), leg) is not False]
        kept = [leg for leg in running if not any(holds(one, leg) for one in self.exceptions)]
        return [with_env(leg, self.keys) for leg in kept]


def _without_converter(test: TestCommand) -> TestCommand:
    if not go.needs_converter(test.suite):
        return test
    advice = "For failing names and kept tests, run the tests with Go 1.17 or newer."
    return test._replace(suite=replace(unreported(test.suite, test.command.text), advice=advice))


def find_steps(jobs: Sequence[Job], root: Folder, named: str | None) -> list[Step]:
    found = (
        Step(job, index, root, named)
        for job in jobs
        for index, keys in enumerate(steps(job.keys))
        if script_of(keys)
    )
    return [step for step in found if step.tests]


def part_expression(legs: Sequence[ExpressionContext]) -> str | None:
    """The fewest of the matrix's and the caller's values that give each leg a name of its own."""
    if len(legs) < 2:
        return None
    keys = dict.fromkeys(key for leg in legs for top in ("matrix", "inputs") for key in _paths(top, leg[top]))
    values = {key: [evaluate(key, leg) for leg in legs] for key in keys}
    usable = [key for key, own in values.items() if all(map(_is_a_name, own)) and len(set(own)) > 1]
    # A value that every leg has reads best, and a long list of keys is not searched.
    usable = sorted(usable, key=lambda key: not all(map(as_text, values[key])))[:12]
    for size in range(1, _MOST_PART_KEYS + 1):
        for chosen in itertools.combinations(usable, size):
            expression = " ".join(f"${{{{ {key} }}}}" for key in chosen)
            names = {part_name(expression, leg) for leg in legs}
            if len(names) == len(legs) and all(names):
                return expression
    return None


def part_name(expression: str, leg: ExpressionContext) -> str:
    return as_text(resolve(expression, leg)).strip()


def _is_a_name(value: object) -> bool:
    return value is not UNKNOWN and not isinstance(value, list | dict) and as_text(value).isprintable()


def _paths(prefix: str, value: object) -> Iterator[str]:
    if not isinstance(value, dict):
        yield prefix
        return
    for key, inner in value.items():
        if re.fullmatch(r"[A-Za-z_][\w-]*", key):
            yield from _paths(f"{prefix}.{key}", inner)
