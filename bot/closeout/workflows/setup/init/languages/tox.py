"""tox and nox, which make environments and start a runner in each."""

import re
from dataclasses import replace

from closeout.formats.github.workflows import steps
from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.calls import Call
from closeout.workflows.setup.init.project import Folder, Keys, Suite

# The names of environments and sessions that run no tests.
_OTHER_WORK = re.compile(
    r"lint|\bdocs?\b|\btyp(e|ing)|mypy|pyright|style|format|\bfmt|flake|ruff|black|isort|pep8|pre.?commit|build"
    r"|packag|\bpkg|release|publish|\bcheck|manifest|twine|report|clean|spell|\bfix|bench|audit|bandit|changelog"
)
_NO_RUN = (
    "--notest",
    "-l",
    "-a",
    "--listenvs",
    "--showconfig",
    "--list",
    "--list-sessions",
    "--install-only",
)
_OTHER_COMMANDS = {"list", "l", "config", "c", "devenv", "d", "exec", "e", "quickstart", "q"}
_TOX_KEYS = (
    *("commands", "commands_pre", "commands_post", "setenv", "set_env", "changedir", "change_dir"),
    *("ignore_outcome", "ignore_errors", "envlist", "env_list", "passenv", "pass_env"),
    *("platform", "skip_missing_interpreters", "labels", "gh", "gh-actions"),
)


def wrapping(folder: Folder, call: Call, pytest: Suite) -> Suite | None:
    """`pytest` gives the test files and the settings of the runner inside."""
    is_tox = call.program == "tox"
    chosen = call.value("-e", "-m", "-f", "-s", "--sessions?", "-t") or ""
    names = (
        " ".join([chosen, *re.findall(r"(?:TOXENV|NOXSESSION)=(\S+)", call.text)]).replace(",", " ").split()
    )
    if call.has(*_NO_RUN) or not _OTHER_COMMANDS.isdisjoint(call.arguments[:1]):
        return None
    if names and all("$" not in name and _OTHER_WORK.search(name) for name in names):
        return None
    file, section = _tox_settings(folder) if is_tox else ("noxfile.py", "")
    suite = replace(
        pytest,
        runner=call.program,
        run=call.text,
        reports={},
        protect=[*pytest.protect, *(_tox_keys(folder) if is_tox else [folder.at(file)])],
        ignore=[*pytest.ignore, folder.at(f".{call.program}/")],
    )
    is_fixed = names and "$" not in "".join(names)
    if not _lets_pytest_report(folder.text(file), call) or (
        not is_fixed and _has_other_legs(folder, call.program)
    ):
        advice = (
            "For failing names and kept tests, have each run write JUnit, and list it in `reports.junit`."
        )
        return replace(suite, advice=advice)
    # pytest fills in the environment's name, so that each has a file of its own.
    name, reports = "TOX_ENV_NAME" if is_tox else "NOX_CURRENT_SESSION", f"closeout-{call.program}"
    variables = f'''PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml='$PWD/{reports}/\\${name}.xml'"'''
    if is_tox:
        variables += f" TOX_OVERRIDE={section}.pass_env+=PYTEST_ADDOPTS"
    return suite.reporting(call.adding(variables=variables), junit=folder.at(f"{reports}/*.xml"))


def _tox_settings(folder: Folder) -> tuple[str, str]:
    """The file that tox reads, and its section for all environments."""
    if not folder.has("tox.ini") and (own := table(folder.toml("pyproject.toml"), "tool", "tox")):
        return "pyproject.toml", "testenv" if "legacy_tox_ini" in own else "tool.tox.env_run_base"
    name = folder.first("tox.ini", "tox.toml") or "setup.cfg"
    return name, "env_run_base" if name == "tox.toml" else "testenv"


def _tox_keys(folder: Folder) -> list[Keys]:
    anywhere = tuple(f"**.{key}" for key in _TOX_KEYS)
    file, _ = _tox_settings(folder)
    in_pyproject = [Keys(folder.at(file), tuple(f"tool.tox.{key}" for key in anywhere))]
    # A new tox.ini would take the place of the other files.
    ini = [
        Keys(folder.at(name), anywhere)
        for name in dict.fromkeys(("tox.ini", file))
        if name != "pyproject.toml"
    ]
    return ini + (in_pyproject if file == "pyproject.toml" else [])


def _lets_pytest_report(settings: str, call: Call) -> bool:
    """Whether pytest is started, and nothing takes our option from it."""
    starts = re.search(
        r"""(commands\w*\s*=[\s\["']*|-m["', ]+|run\(\s*["']|^\s+\{?\S*\}?:? ?)py\.?test(?![-\w\[<>=])""",
        settings,
        re.M,
    )
    own_list = re.search(r"\[testenv:[^\]]*\b(py\d|\{|test)[^\]]*\][^\[]*pass_?env", settings)
    return bool(starts) and not own_list and not re.search(r"PYTEST_ADDOPTS|junit-?xml", settings + call.text)


def _has_other_legs(folder: Folder, program: str) -> bool:
    """Whether a matrix may give the command an environment that runs no tests, and so writes no report."""
    return any(
        _OTHER_WORK.search(repr(job.get("strategy")))
        for workflow in folder.workflows
        for job in workflow.jobs.values()
        if any(program in text(step.get("run")) for step in steps(job))
    )
