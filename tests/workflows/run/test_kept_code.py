"""A baseline loads the merge base's code. With the head's, a broken test would seem an old failure."""

import json
import os
import subprocess

import pytest

from tests.support import tools
from tests.support.git import Repo
from tests.workflows.run.test_kept_tests import ADDS, BAD, GOOD, KEPT, SCRIPTS, WEAK, judged, reporting
from tests.workflows.run.test_red_green import packages  # noqa: F401

pytestmark = pytest.mark.slow
PYTEST = "python -m pytest -q --junitxml=out/r.xml"
PYTHON = {"pytest.ini": "", "lib/cart.py": GOOD, "tests/test_cart.py": ADDS}
NODE_TEST = "require('node:test')('adds', () => require('node:assert').equal(require('cart'), 3))\n"
NODE = {
    ".gitignore": "node_modules\n",
    "package.json": "{}",
    "packages/cart/index.js": "module.exports = 3\n",
    "tests/cart.test.js": NODE_TEST,
}


def test_an_editable_install_that_only_a_script_names(project, closeout, packages, monkeypatch):  # noqa: F811
    programs, _, others = os.environ["PATH"].partition(os.pathsep)
    monkeypatch.setenv("PATH", others)
    repo = project(reporting(), KEPT, files=PYTHON | {"run.sh": f"{programs}/{PYTEST}"})
    (packages / "cart.pth").write_text(f"{repo.path}/lib\n")
    repo.commit({"lib/cart.py": BAD, "tests/test_cart.py": WEAK})
    assert "1 of 1 test lost" in judged(closeout)["message"]


def test_a_real_editable_install(project, closeout, packages):  # noqa: F811
    files = {
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "hatchling.build"\n'
        '[project]\nname = "cart"\nversion = "1"\n[tool.hatch.build]\ndev-mode-dirs = ["lib"]\n'
    }
    repo = project(reporting(PYTEST), KEPT, files=PYTHON | files)
    offline = "--isolated --disable-pip-version-check --no-index --no-build-isolation --no-deps"
    subprocess.run(f"python -m pip install {offline} -e .".split(), cwd=repo.path, check=True)
    repo.commit({"lib/cart.py": BAD, "tests/test_cart.py": WEAK})
    assert "1 of 1 test lost" in judged(closeout)["message"]


@pytest.mark.parametrize(
    ("run", "editable", "cause"),
    [
        ("sh run.sh", False, "`cart` is installed as a copy"),
        ("sh run.sh", True, "cannot be led away"),
        ("PYTHONPATH=tests sh run.sh", None, "would load `lib` from the work tree"),
        ("sh {}/run.sh", None, "use a relative path"),
    ],
)
def test_what_cannot_be_known_blocks(project, closeout, packages, tmp_path, run, editable, cause):  # noqa: F811
    repo = project(reporting(run.format(tmp_path / "repo")), KEPT, files=SCRIPTS | {"lib/cart.py": GOOD})
    if editable is None:
        (packages / "cart.pth").write_text(f"{repo.path}/lib\n")
    else:
        about = {"url": repo.path.as_uri(), "dir_info": {"editable": editable}}
        Repo(packages).write({"cart-1.0.dist-info/direct_url.json": json.dumps(about)})
    repo.commit({"lib/cart.py": BAD})
    assert cause in judged(closeout)["message"]


@pytest.mark.parametrize("way", ["workspace", "shared folder", "npm link", "NODE_PATH"])
def test_a_linked_node_package(project, closeout, tmp_path, monkeypatch, way):
    node = tools.program("node")
    shared = tmp_path / "global"
    setups = {
        "shared folder": f"ln -sfn {shared} node_modules",
        "npm link": f"mkdir -p node_modules; ln -sfn {shared}/cart node_modules/cart",
    }
    run = (
        f"mkdir -p out; {node} --test --test-reporter=junit --test-reporter-destination=out/r.xml tests/*.js"
    )
    setup = [{"id": "link", "run": setups[way]}] if way in setups else []
    repo = project(reporting(run), KEPT, files=NODE, setup=setup)
    link = (repo.path / "node_modules" if way == "workspace" else shared) / "cart"
    link.parent.mkdir()
    link.symlink_to(os.path.relpath(repo.path / "packages/cart", link.parent))
    monkeypatch.setenv("NODE_PATH", str(shared) if way == "NODE_PATH" else "")
    repo.commit(
        {"packages/cart/index.js": "module.exports = 4\n", "tests/cart.test.js": NODE_TEST.replace("3", "4")}
    )
    assert "1 of 1 test lost" in judged(closeout)["message"]
    assert link.resolve() == repo.path / "packages/cart"


def stage_a_changed_submodule(repo, source, path, changes):
    """`main` gains the submodule, and `work` starts from there."""
    repo.switch("main")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", source.path, path)
    repo.commit()
    repo.git("switch", "--quiet", "-C", "work")
    Repo(repo.path / path).commit(changes)
    repo.git("add", path)


def test_a_submodule_is_at_each_commits_own_version(project, closeout, tmp_path):
    library = Repo.create(tmp_path / "library", {"app.txt": "one\n"})
    repo = project(reporting(), KEPT, files=SCRIPTS | {"tests/one.sh": "grep -q one lib/app.txt\n"})
    stage_a_changed_submodule(repo, library, "lib", {"app.txt": "two\n"})
    repo.commit({"tests/one.sh": ""})
    assert "1 of 2 tests lost" in judged(closeout)["message"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("spec/cases/", "a part of the changed submodule `spec`"), ("spec/", "1 of 2 tests lost")],
)
def test_cases_in_a_submodule_cannot_be_loosened(project, closeout, tmp_path, pattern, message):
    spec = Repo.create(tmp_path / "spec", {"cases/word": "one\n"})
    files = SCRIPTS | {"tests/one.sh": "grep -q -f spec/cases/word app.txt\n"}
    repo = project(reporting(), KEPT | {"tests": ["tests/", pattern]}, files=files)
    stage_a_changed_submodule(repo, spec, "spec", {"cases/word": ".\n"})
    repo.commit({"app.txt": "two\n"})
    assert message in judged(closeout)["message"]


def test_a_copy_that_setup_installed_from_the_baseline_blocks(project, closeout, packages):  # noqa: F811
    info = packages / "cart-1.0.dist-info"
    once = f"""! mkdir {info} || printf '{{"url": "file://%s"}}' "$PWD" > {info}/direct_url.json"""
    project(reporting(), KEPT, files=SCRIPTS, setup=[{"id": "install", "run": once}]).commit(
        {"tests/a.sh": ""}
    )
    assert "still installed from another checkout" in judged(closeout)["message"]


def test_an_editable_package_in_a_folder_of_another_name_blocks(project, closeout, packages):  # noqa: F811
    repo = project(reporting(), KEPT, files=SCRIPTS | {"lib/__init__.py": GOOD})
    finder = f"MAPPING: dict[str, str] = {{'cart': '{repo.path}/lib'}}\n"
    (packages / "__editable___cart_1_finder.py").write_text(finder)
    repo.commit({"lib/__init__.py": BAD})
    assert "`cart` cannot be led away" in judged(closeout)["message"]


@pytest.mark.parametrize(
    ("fixed", "state", "said"),
    [("cat built.txt\n", "failed", "does not in a fresh checkout"), ("true\n", "passed", "already failing")],
)
def test_an_error_is_excused_only_if_the_fresh_checkout_is_not_its_cause(
    project, closeout, fixed, state, said
):
    files = {
        ".gitignore": "built.txt\n",
        "run.sh": SCRIPTS["run.sh"].replace('failure message="assert wrong', 'error message="ENOENT'),
        "tests/one.sh": "cmp built.txt app.txt\n",
    }
    repo = project(reporting(), KEPT, files=SCRIPTS | files)
    repo.write({"built.txt": "one\n"})
    repo.commit({"app.txt": "two\n", "tests/one.sh": fixed})
    result = judged(closeout)
    assert (result["state"], said in result["message"]) == (state, True), result["message"]
