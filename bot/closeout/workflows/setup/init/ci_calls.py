"""The commands that a project's workflows run, for a policy that has none of their variables."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from closeout.formats.github.workflows import EXPRESSION, steps
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.calls import Call, calls_in
from closeout.workflows.setup.init.project import Folder


def ci_calls(folder: Folder) -> list[Call]:
    """Those started in that folder. The shortest come first, since arguments mostly narrow a run."""
    calls = [call for script in _scripts(folder) for call in calls_in(script)]
    plain = [
        replace(call, before=_without_variables(call.before), after=_without_variables(call.after))
        for call in calls
    ]
    return sorted(plain, key=lambda call: len(call.after))


def _scripts(folder: Folder) -> Iterator[str]:
    jobs = (job for one in folder.workflows if one.reports_on_pulls for job in one.jobs.values())
    for job in jobs:
        for step in steps(job):
            place = step.get("working-directory") or table(job, "defaults", "run").get("working-directory")
            script = EXPRESSION.sub("$EXPRESSION", text(step.get("run")))
            if posixpath.normpath(text(place)) == folder.path and not re.search(r"\b(cd|pushd) ", script):
                yield script


def _without_variables(words: Sequence[str]) -> list[str]:
    """Drops each word with a variable, and the option whose value it may be."""
    kept: list[str] = []
    for word in words:
        if "$" not in word:
            kept.append(word)
        elif kept and re.fullmatch(r"-[\w-]+", kept[-1]) and not word.startswith("-"):
            kept.pop()
    return kept
