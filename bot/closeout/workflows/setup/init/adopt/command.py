"""A step's script as the command of an item."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from closeout.formats.github.expressions import UNKNOWN, ExpressionContext, as_text, evaluate
from closeout.formats.github.workflows import EXPRESSION
from closeout.formats.project import shell
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.adopt.scripts import TestCommand, find_tests, unreported
from closeout.workflows.setup.init.project import Folder, Suite

_SHELLS = {None: "bash -e", "bash": "bash -eo pipefail", "sh": "sh -e"}
_ONE_PLAIN_COMMAND = re.compile(r"""(?:[\w ./:=,@%+*"'^-]|\$\w|\$\{[\w./=,:@+? -]+\})+""")
_SYNTAX = re.compile(r"""['"`$;&|<>()\\\n]""")
_NO_REPORT = (
    "With no report, a deleted or weakened test goes unnoticed. For failing names and kept tests,"
    " have the command write JUnit, and list it in `reports.junit`."
)
_PLAIN_VALUE = re.compile(r"[\w./=,:@+ -]+")
# A file that only GitHub's runner names. Without a default, writing to it would fail every local run.
_FILE_VARIABLE = r"(GITHUB_(?:STEP_SUMMARY|OUTPUT|ENV|PATH))"
_RUNNERS_FILE = re.compile(rf"\${_FILE_VARIABLE}\b|\$\{{{_FILE_VARIABLE}\}}")


class ItemCommand(NamedTuple):
    suite: Suite
    variables: Mapping[str, str]  # For the step's `env`, since a policy cannot hold expressions.


def script_of(step: Mapping[str, Any]) -> str:
    """What a step runs. actions-rs/cargo does nothing but start cargo."""
    given = {key: as_text(value) for key, value in table(step.get("with")).items()}
    if text(step.get("uses")).startswith("actions-rs/cargo@") and given.get("use-cross", "false") == "false":
        toolchain = given.get("toolchain") and f"+{given['toolchain']}"
        return " ".join(
            " ".join(filter(None, ["cargo", toolchain, given.get("command"), given.get("args")])).split()
        )
    return text(step.get("run")).strip()


def filled(script: str, leg: ExpressionContext) -> str:
    """The script as one leg runs it, for reading only. What is unknown stays a variable."""

    def known(value: object, otherwise: str) -> str:
        return otherwise if value is UNKNOWN else as_text(value)

    script = EXPRESSION.sub(lambda found: known(evaluate(found[1], leg), "$UNKNOWN"), script)
    return re.sub(
        r"\$(\w+)|\$\{(\w+)\}", lambda n: known(leg["env"].get(n[1] or n[2], UNKNOWN), n[0]), script
    )


def shell_words(name: object) -> list[str] | None:
    """The words that start a script as that `shell` does, or None if it is no POSIX shell."""
    line = _SHELLS.get(name if isinstance(name, str) else None) or str(name)
    return (
        [*line.removesuffix("{0}").split(), "-c"]
        if re.fullmatch(r"(ba)?sh( [\w -]+)?( \{0\})?", line)
        else None
    )


def item_command(
    folder: Folder,
    script: str,
    words: Sequence[str],
    legs: Sequence[ExpressionContext],
    found: Sequence[TestCommand],
) -> ItemCommand:
    """`words` start the step's shell. `found` holds the test commands of all its legs."""
    run, variables = _without_expressions(script, legs)
    run = _RUNNERS_FILE.sub(r"${\1\2-/dev/null}", run)
    suite = unreported(found[0].suite, run)
    own = list(find_tests(folder, run))
    # A report is required of every leg, and one that two commands write would hold only the last.
    every_leg_reports = len(found) == len(legs) and all(one.suite.reports for one in found)
    if len(own) == 1 and every_leg_reports and shell.is_straight(run):
        command, suite, _ = own[0]
        run = run[: command.start] + suite.run + run[command.end :]
    is_plain = _ONE_PLAIN_COMMAND.fullmatch(run) and " ".join(words[:-1]) in _SHELLS.values()
    suite = replace(
        suite,
        folder=folder.path,
        run=run,
        shell=() if is_plain else words,
        file_command=suite.file_command if is_plain else "",
        advice=suite.advice if suite.reports else _without_report(found),
        setup=(),
        tools=(),
        protect=[entry for one in found for entry in one.suite.protect],
    )
    return ItemCommand(suite, variables)


def _without_report(found: Sequence[TestCommand]) -> str:
    """The runner's own advice says how to get a report, unless the runner would have written one."""
    return next((one.suite.advice for one in found if one.suite.advice and not one.suite.reports), _NO_REPORT)


def _without_expressions(script: str, legs: Sequence[ExpressionContext]) -> tuple[str, dict[str, str]]:
    """Each expression becomes a variable, whose default for a local run is its value in the first leg."""
    values = {one: [evaluate(one, leg) for leg in legs] for one in EXPRESSION.findall(script)}
    names: dict[str, str] = {}
    for expression in values:
        names[expression] = _variable_name(expression, {*names.values(), *legs[0]["env"]})
    variables = {name: f"${{{{ {expression} }}}}" for expression, name in names.items()}

    def reference(expression: str) -> str:
        first = values[expression][0]
        default = "" if first is UNKNOWN or "github." in expression else as_text(first)
        if _PLAIN_VALUE.fullmatch(default):
            return f"${{{names[expression]}-{default}}}"
        # Without a value that cannot be a default, a local run might test nothing and pass. `?` stops it.
        return f"${{{names[expression]}{'?' if default else ''}}}"

    # GitHub pastes a value in before the shell reads the script. If it holds quotes or operators, or sets
    # a variable, only `eval` does the same. An unknown value may be a stranger's, and is never evaluated.
    def is_syntax(found: re.Match[str]) -> bool:
        known = [as_text(value) for value in values[found[1]] if value is not UNKNOWN]
        starts_line = not re.split(r"[\n;&|]", script[: found.start()])[-1].strip()
        return any(_SYNTAX.search(one) or (starts_line and re.match(r"\w+=", one)) for one in known)

    pasted = {found[1] for found in EXPRESSION.finditer(script) if is_syntax(found)}

    def substitute(found: re.Match[str]) -> str:
        if found[1] in pasted:
            return found[0]
        in_quotes = shell.open_quote(EXPRESSION.sub("", script[: found.start()])) == "'"
        return f"'\"{reference(found[1])}\"'" if in_quotes else reference(found[1])

    run = EXPRESSION.sub(substitute, script)
    if not pasted:
        return run, variables
    pieces = EXPRESSION.split(run)
    pieces[::2] = [re.sub(r'[\\"$`]', r"\\\g<0>", piece) for piece in pieces[::2]]
    pieces[1::2] = map(reference, pieces[1::2])
    return f'eval "{"".join(pieces)}"', variables


def _variable_name(expression: str, taken: set[str]) -> str:
    """`matrix.python-version` gives `MATRIX_PYTHON_VERSION`."""
    found = re.search(r"[A-Za-z]+(\.[\w-]+)+", expression)
    stem = re.sub(r"\W", "_", found[0] if found else "value").upper()
    # The runner owns the first two prefixes, and commands are not given the third.
    name = stem = f"STEP_{stem}" if stem.startswith(("GITHUB_", "RUNNER_", "CLOSEOUT_")) else stem
    while name in taken:
        name = f"{stem}_{len(taken)}"
        stem = name
    return name


def relative(path: object, checkout: str) -> str:
    """A step's `working-directory`, from the root of the repository that is checked out at `checkout`."""
    given = re.sub(r"^(\$\{\{\s*github\.workspace\s*\}\}|\$GITHUB_WORKSPACE)/?", "./", as_text(path) or ".")
    return (
        given if given.startswith("/") else posixpath.relpath(f"/workspace/{given}", f"/workspace/{checkout}")
    )
