"""The policy that `init` writes asks a maintainer when how tests run changes, and not for a version."""

from pathlib import Path

import pytest

from closeout.core.model.globs import matches
from closeout.formats.project.settings_file import values_of
from tests.support.git import POLICY
from tests.workflows.setup.adopting import files
from tests.workflows.setup.support import PINNED, load, package

MAKEFILE = (
    "LINT_VERSION := v1.55\ntest:\n\tpip install pytest==8.1\n\tpytest -c ci/py.ini --cov-fail-under=90.0\n"
)
SCRIPTS = {"test": "tsc && node scripts/prepare.js && node bin/cli.js && mocha --require=./hooks.js -r env"}
TOX = '[tool.tox]\nlegacy_tox_ini = """\n[testenv]\ndeps = a\ncommands = pytest\n"""\n'
HATCH = '[tool.hatch.envs.default]\ndependencies = ["a"]\nscripts = {test = "pytest"}\n'
CARGO = '[lib]\ndoctest = true\n[dev-dependencies]\nharness = {\n  version = "1",\n}\n'  # TOML 1.1.
GRADLE = """version = '1.0'  // test {
dependencies { testImplementation 'junit:junit:4.13' }
subprojects {
    test { systemProperty 'url', "http://a/}" }
}
val slow by tasks.registering(
    Test::class
)
    .configure { ignoreFailures = false }
"""
# Each command, with edits to its project: a file, its text, a piece, the new piece, and whether that asks.
PROJECTS = {
    "make test": [
        ("Makefile", MAKEFILE, "v1.55", "v2.0.1", False),
        ("Makefile", MAKEFILE, "==8.1", "==9.0.0rc1", False),
        ("Makefile", MAKEFILE, "==8.1", "==8.1 || true", True),
        ("Makefile", MAKEFILE, "90.0", "0.0", True),
        ("ci/py.ini", "[pytest]\naddopts = -q\n", "-q", "-k none", True),
        ("setup.cfg", "[tool:pytest]\nminversion = 6\n[coverage:report]\nfail_under = 9\n", "6", "7", False),
        ("setup.cfg", "[tool:pytest]\nminversion = 6\n[coverage:report]\nfail_under = 9\n", "9", "0", True),
    ],
    "npm test": [
        ("package.json", package("mocha", scripts=SCRIPTS, nyc={"lines": 90}), "90", "0", True),
        *((path, "old", "old", "new", True) for path in ("tsconfig.js.json", ".babelrc", "hooks.js")),
        ("env.js", "old", "old", "new", True),
        ("scripts/prepare.js", "old", "old", "new", True),
        ("bin/cli.js", "old", "old", "new", False),
    ],
    "gradle test": [
        ("build.gradle", GRADLE, "1.0", "1.1", False),
        ("build.gradle", GRADLE, "4.13'", "5.0'; implementation 'a:b:1'", False),
        ("build.gradle", GRADLE, "{ systemProperty", "{ /* Why. */\n systemProperty", False),
        ("build.gradle", GRADLE, "{ systemProperty", "{ exclude '**'; systemProperty", True),
        ("build.gradle", GRADLE, "'1.0'", "'1.0'; project.test.enabled = false", True),
        ("lib/build.gradle.kts", GRADLE, "false", "true", True),
    ],
    "tox": [("pyproject.toml", TOX, "= a", "= b", False), ("pyproject.toml", TOX, "pytest", "true", True)],
    "hatch run test": [
        ("pyproject.toml", HATCH, '"a"', '"a", "b"', False),
        ("pyproject.toml", HATCH, "pytest", "true", True),
    ],
    "cargo test": [("Cargo.toml", CARGO, '"1"', '"2"', False), ("Cargo.toml", CARGO, "true", "false", True)],
}


def asks(entry, path, *texts):
    if isinstance(entry, str):
        return matches(path, [entry])
    keys, spared = entry.get("keys", ()), entry.get("exceptVersions", False)
    values = (values_of(keys, path, text.encode(), except_versions=spared) for text in texts)
    return matches(path, [entry["path"]]) and len(set(values)) > 1


@pytest.mark.parametrize(("command", "edits"), PROJECTS.items(), ids=PROJECTS)
def test_which_edits_ask(project, closeout, command, edits):
    project(files=files(f"- run: {command}", more={path: text for path, text, *_ in edits}))
    assert closeout("init", "--adopt", *PINNED).status == 0
    protect = load()["protect"]
    for path, text, old, new, expected in edits:
        assert any(asks(one, path, text, text.replace(old, new)) for one in protect) == expected, (path, new)
    assert closeout("validate").json["valid"], Path(POLICY).read_text()


@pytest.mark.parametrize(("new", "expected"), [("==9.0", False), ("-not", True)])
def test_the_gate_excepts_a_version_and_nothing_else(project, closeout, new, expected):
    protect = [{"path": "Makefile", "exceptVersions": True}]
    repo = project({"id": "ci", "kind": "ci"}, files={"Makefile": MAKEFILE}, protect=protect)
    repo.commit({"Makefile": MAKEFILE.replace("==8.1", new)})
    assert ("a maintainer must approve" in str(closeout("status").json["notices"])) == expected
