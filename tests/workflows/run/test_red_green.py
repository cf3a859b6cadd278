import os
import subprocess
import sys
import sysconfig

import pytest

from tests.support.cli import command

pytestmark = pytest.mark.slow
BUG, FIX = "def total(a, b):\n    return a - b\n", "def total(a, b):\n    return a + b\n"
ADDS = "from cart import total\n\n\ndef test_adds():\n    assert total(1, 2) == 3\n"
ZERO = "from cart import total\n\n\ndef test_zero():\n    assert total(1, 0) == 1\n"
PYTEST = f"{sys.executable} -m pytest -q --junitxml=out/r.xml"
FEATURE = "Feature: Cart\n  Scenario: Adds\n    Then {}\n"
STEPS = """from behave import then
import cart

@then("{a:d} and {b:d} make {c:d}")
def adds(context, a, b, c):
    assert cart.total(a, b) == c, "a wrong total"

@then("tax loads")
def tax(context):
    import tax
"""


def item(run=PYTEST, **keys):
    return command(run=run, **{"reports": {"junit": ["out/r.xml"]}, "redGreen": {"tests": ["tests/"]}} | keys)


@pytest.fixture
def shop(project):
    def make(item, files=None, **settings):
        files = {"pytest.ini": "", "cart.py": BUG, "tests/test_zero.py": ZERO} | (files or {})
        return project(item, files=files, retry={"maxFailedAttemptsPerItem": 1}, **settings)

    return make


def rejection(closeout):
    answer, result = closeout("run"), closeout("status").item("tests")
    assert (answer.status, result["state"], result["attempts"]["failed"]) == (1, "failed", 0)
    return result["message"]


def test_a_true_fix_passes(shop, closeout):
    repo = shop(item())
    repo.commit({"cart.py": FIX, "tests/test_cart.py": ADDS})
    answer, status = closeout("run"), closeout("status")
    green, red = (run["id"] for run in answer.json["runs"])
    result = status.item("tests")
    assert (answer.status, status.status, result["runs"]) == (0, 0, [green, red])
    assert all(text in result["message"] for text in ("test_adds", "assert -1 == 3", green, red))
    assert [(d["path"], d["line"]) for d in result["details"]] == [("tests/test_cart.py", 5)]
    assert "cannot be submitted" in closeout("submit", red).err
    assert repo.git("worktree", "list").count("\n") == 0


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"tests/test_more.py": ZERO}, "already pass on the merge base"),
        ({"tax.py": "", "tests/test_tax.py": f"import tax\n{ZERO}"}, "No module named 'tax'"),
        ({"tax.py": "", "tests/test_tax.py": "def test_tax():\n    import tax\n"}, "is not red"),
        ({}, "no changed test"),
        ({"tests/test_zero.py": None, "test_kept.py": ZERO}, "no changed test"),
        (
            {"tests/test_cart.py": ADDS + "\n\nif total(1, 1):\n    del test_adds\n"},
            "did not pass on the head",
        ),
    ],
)
def test_what_is_not_red_then_green(shop, closeout, files, reason):
    shop(item()).commit({"cart.py": FIX, **files})
    assert reason in rejection(closeout)


def test_a_test_that_was_already_broken_does_not_serve(shop, closeout):
    shop(item(), {"tests/test_cart.py": ADDS}).commit({"cart.py": FIX, "tests/test_more.py": ZERO})
    assert "already pass" in rejection(closeout)


@pytest.mark.parametrize(
    ("on_base", "reason"), [("sleep 60", "timed out"), ("exit 1", "exit 1 with no report")]
)
def test_only_a_reported_assertion_is_red(shop, closeout, on_base, reason):
    passing = "mkdir -p out; echo '<testsuite><testcase name=\"a\"/></testsuite>' > out/r.xml"
    repo = shop(item(f"grep -q + cart.py || {on_base}; {passing}", timeoutSeconds=2))
    repo.commit({"cart.py": FIX, "tests/test_cart.py": ADDS})
    assert reason in rejection(closeout)


def test_it_needs_a_report(shop, closeout):
    shop(item("true", reports={})).commit({"tests/test_cart.py": ADDS})
    assert "needs a declared JUnit or Cucumber report" in rejection(closeout)


def test_setup_that_fails_on_the_base_spends_nothing(shop, closeout):
    repo = shop(item(), setup=[{"id": "install", "run": "grep -q + cart.py"}])
    repo.commit({"cart.py": FIX, "tests/test_cart.py": ADDS})
    assert "the setup step `install` failed there" in rejection(closeout)
    assert closeout("run", "install").status == 0


def test_pythonpath_follows_the_checkout(project, closeout, monkeypatch):
    repo = project(item(), files={"pytest.ini": "", "lib/cart.py": BUG})
    monkeypatch.setenv("PYTHONPATH", str(repo.path / "lib"))
    repo.commit({"lib/cart.py": FIX, "tests/test_cart.py": ADDS})
    assert (closeout("run").status, closeout("status").status) == (0, 0)


@pytest.fixture
def packages(tmp_path, monkeypatch):
    """The site-packages of an active virtualenv that can import pytest."""
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    monkeypatch.setenv("PATH", f"{venv}/bin{os.pathsep}{os.environ['PATH']}")
    folder = next(venv.glob("lib/*/site-packages"))
    (folder / "tools.pth").write_text(sysconfig.get_path("purelib"))
    return folder


@pytest.mark.parametrize("by_setup", [False, True])
def test_an_editable_install_serves_each_checkout_its_own_code(project, closeout, packages, by_setup):
    install = f'echo "$PWD/lib" > {packages}/cart.pth'
    setup = [{"id": "install", "run": install}] if by_setup else []
    files = {"pytest.ini": "", "lib/cart.py": BUG}
    repo = project(item("python -m pytest --junitxml=out/r.xml"), files=files, setup=setup)
    (packages / "cart.pth").write_text(f"{repo.path}/lib\n")
    repo.commit({"lib/cart.py": FIX, "tests/test_cart.py": ADDS})
    assert (closeout("run").status, closeout("status").status) == (0, 0)
    assert (packages / "cart.pth").read_text() == f"{repo.path}/lib\n"


@pytest.mark.parametrize(
    ("step", "state", "text"),
    [
        ("1 and 2 make 3", "passed", "a wrong total"),
        ("1 and 0 make 1", "failed", "already pass"),
        ("tax loads", "failed", "No module named 'tax'"),
    ],
)
def test_with_behave(shop, closeout, step, state, text):
    run = f"{sys.executable} -m behave -f closeout.behave:Messages -o out.ndjson"
    behave = item(run, reports={"cucumber": ["out.ndjson"]}, redGreen={"tests": ["features/"]})
    repo = shop(behave, {"features/steps/steps.py": STEPS})
    repo.commit({"cart.py": FIX, "tax.py": "", "features/cart.feature": FEATURE.format(step)})
    assert closeout("run").status == (0 if state == "passed" else 1)
    result = closeout("status").item("tests")
    assert (result["state"], result["details"][0]["path"] if result["details"] else None) == (
        state,
        None if text == "already pass" else "features/cart.feature",
    )
    assert text in result["message"]
