"""Harnesses for the readers of a repository's own files: workflows, scripts, settings and CODEOWNERS."""

import re
import shlex
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from closeout.core.model import globs
from closeout.core.model.errors import CloseoutError, Unreadable
from closeout.formats.github import codeowners, path_filters
from closeout.formats.github.expressions import resolve
from closeout.formats.github.jobs import allowed_to_fail, find_jobs
from closeout.formats.github.workflows import (
    ci_checks,
    is_workflow,
    may_check_out_a_pull,
    read_workflows,
    selects,
    steps,
)
from closeout.formats.project import shell, yaml_edit
from closeout.formats.project.dockerfile import Dockerfile
from closeout.formats.project.loose import table
from closeout.formats.project.settings_file import values_of
from closeout.formats.text import unix_lines
from closeout.workflows.setup.doctor import workflows as doctor
from closeout.workflows.setup.doctor.uses import find_uses
from closeout.workflows.setup.init import policy_text, workflow_text
from closeout.workflows.setup.init.adopt import not_copied
from closeout.workflows.setup.init.adopt.adoption import adopt
from closeout.workflows.setup.init.adopt.team_ci import TeamCi
from closeout.workflows.setup.init.calls import calls_in
from closeout.workflows.setup.init.project import Folder
from closeout.workflows.setup.init.runners import find_suites
from closeout.workflows.setup.upgrade import pins
from closeout.workflows.setup.upgrade.templates import renew
from tests.fuzz.readers import GATE
from tests.support import story

ACTION = f"acme/closeout@{story.sha('action')}"
CI = ".github/workflows/ci.yml"
_FILE_HEADING = re.compile(rb"^-- ((?:\.?\w[\w.-]{0,40}/){0,4}\.?\w[\w.-]{0,40}) --\n", re.MULTILINE)


def workflow(data):
    """As `init`, `doctor` and `upgrade` read it. It can call itself as a reusable workflow."""
    found, errors = read_workflows({CI: data})
    assert len(found) + len(errors) == 1
    for one in found:
        checks, jobs = ci_checks(found, "main"), find_jobs(found, "main")
        assert checks.left_out.keys().isdisjoint(checks.names) or len(jobs) > 1
        assert selects([one.filter], one.name) or not one.name.isprintable()
        allowed_to_fail(jobs)
        for patterns in path_filters.item_scope(one).values():
            globs.matches("src/a.py", patterns)
        for job in jobs:
            job.condition_that_skips()
            resolve(job.keys, job.legs[0])
            any(map(may_check_out_a_pull, steps(job.keys)))
        uses = find_uses(found)
        doctor.recording(GATE.policy, uses, "main", None)
        doctor.gate(uses, uses, found, GATE.policy, "main")
        [*doctor.permissions(uses, uses, uses), *(uses and doctor.pins(uses)), *doctor.timeouts(uses)]
        pins.repin(one.source, pins.our_repositories(found), ACTION)
        renew({".github/workflows/closeout-gate.yml": one.source}, "0 0 * * *")
        _edits_only_one_key(one.source)


def _edits_only_one_key(text):
    document = yaml_edit.Document(text)
    jobs = table(document.get([]), "jobs")
    for id in [id for id in jobs if isinstance(jobs[id], dict)][:1]:
        others = {key: value for key, value in jobs[id].items() if key not in ("needs", "permissions")}
        with suppress(yaml_edit.UnsafeEdit):
            document.put(["jobs", id], "permissions", {"contents": "read"})
            document.remove(["jobs", id], "needs")
            edited = yaml_edit.load(document.text)["jobs"][id]
            assert edited.pop("permissions") == {"contents": "read"}
            assert edited.keys() == others.keys()


def init(data):
    """A repository, with `-- path --` above each file. `init` refuses it, or writes files that load."""
    parts = _FILE_HEADING.split(data)[1:]
    files = {path.decode(): content for path, content in zip(parts[::2], parts[1::2], strict=True)}
    with tempfile.TemporaryDirectory() as folder, suppress(CloseoutError):
        try:
            for path, content in files.items():
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, path).write_bytes(content)
        except OSError:  # One name is both a file and a folder.
            return
        root = Folder(Path(folder), frozenset(files))
        sources = {path: files[path].decode(errors="surrogateescape") for path in filter(is_workflow, files)}
        ci = TeamCi(root, "main", root.workflows, sources)
        checks = ci_checks(ci.workflows, "main")._replace(allowed_to_fail=allowed_to_fail(ci.jobs))
        adoption, found = adopt(ci, ACTION, None, None), find_suites(root)
        if step := ci.main_step:
            not_copied.note(step)
        for suites in filter(None, [found, adoption.suites]):
            loaded = story.load(policy_text.policy(suites, checks, solo=False))
            assert not loaded.errors, loaded.errors
        wiring = workflow_text.Wiring(
            action=ACTION,
            others=ci.workflows,
            recorders=None,
            server=None,
            cron="0 0 * * *",
            review=None,
        )
        written = workflow_text.workflows(found, wiring) | adoption.edited
        encoded = {path: text.encode(errors="surrogateescape") for path, text in written.items()}
        assert not read_workflows({path: encoded[path] for path in filter(is_workflow, encoded)})[1]


def project(data):
    text = data.decode(errors="replace")
    _script(text)
    _dockerfile(text)
    _settings(data)
    _owners(data)
    _patterns(text)


def _script(text):
    end = 0
    for command in shell.commands(text):
        assert end <= command.start < command.end
        assert len(command.words) <= len(command.text)
        end = command.end
    shell.is_straight(text)
    assert shell.open_quote(text) in ("", "'", '"')
    for call in calls_in(text):
        assert call.word in call.adding("--flag", "A=b")
        call.value("--out")
    # Quoted text is one word, whatever it holds.
    quoted = f"echo {shlex.quote(text[:200])}"
    assert [command.words for command in shell.commands(quoted)] == [["echo", text[:200]]]
    assert not shell.open_quote(quoted)


def _dockerfile(text):
    file = Dockerfile(text)
    lines = unix_lines(text.removeprefix("\ufeff")).split("\n")
    assert file.text() == "".join(f"{line}\n" for line in lines)
    assert all(1 <= line.number <= len(lines) for line in file.buildkit_lines())
    assert Dockerfile(file.text("LABEL a=b")).images() == file.images() or "ARG" in text.upper()


def _settings(data):
    for path in ("a.json", "a.toml", "a.ini", "a.xml", "a.yaml", "a.gradle"):
        with suppress(Unreadable):
            values_of(["scripts", "tool.pytest", "**.plugins.surefire", "**.test"], path, data).encode()


def _owners(data):
    with suppress(Unreadable):
        rules = codeowners.read_rules(data, "CODEOWNERS")
        rules = [rule for rule in rules[:50] if len(rule.patterns[0]) < 1000]  # Compiling is slow.
        paths = ["a.py", "docs/a b.md", "src/cart/é.js"]
        found = codeowners.owners_of(rules, paths)
        # Passing over the rules whose literal text a path lacks changes no answer.
        assert found == codeowners.owners_of([rule._replace(literal="") for rule in rules], paths)


def _patterns(text):
    """The first line is a pattern, and the second a path."""
    pattern, path, *_ = [*text.split("\n"), ""]
    matched = globs.matches(path[:4096], [pattern[:4096]])
    if len(pattern) < 40 and len(path) < 40 and (pattern + path).isascii():
        assert matched == _matches_by_trying_all(pattern + "**" * pattern.endswith("/"), path)


def _matches_by_trying_all(pattern, path):
    pieces = re.findall(r"(?:(?<=/)|^)\*{2,}/|\*{2,}|.", pattern, re.DOTALL)

    def fits(piece, text):
        if piece.startswith("**"):
            return not piece.endswith("/") or text == "" or text.endswith("/")
        if piece in "*?":
            return "/" not in text and (piece == "*" or len(text) == 1)
        return piece == text

    @cache
    def rest_fits(index, start):
        if index == len(pieces):
            return start == len(path)
        ends = range(start, len(path) + 1)
        return any(fits(pieces[index], path[start:end]) and rest_fits(index + 1, end) for end in ends)

    return rest_fits(0, 0)
