"""What users have put in their workflows and environments keeps its meaning."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from pydantic import SecretStr

from closeout.interfaces.web.settings import Settings
from tests.golden.support import LOCAL_ITEMS, RELEASE, checkout, closeout, golden, losses
from tests.support.tools import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
ACTION_REF = f"acme/closeout@{'1' * 40}"
INIT = ["init", "--json", "--team", "--run", "make test", "--action-ref", ACTION_REF]
SETUPS = {"gate": [], "app": ["--server", "https://closeout.example.invalid"]}


def test_the_action_keeps_its_inputs_and_outputs():
    old = golden("action.json")
    inputs = {
        name: {"default": spec.get("default"), "required": spec.get("required", False)}
        for name, spec in ACTION["inputs"].items()
    }
    assert losses(old["inputs"], inputs) == []
    assert not any(spec["required"] for name, spec in inputs.items() if name not in old["inputs"])
    assert set(old["outputs"]) <= ACTION["outputs"].keys()


def test_the_apps_settings_keep_their_names_and_defaults():
    def default(field):
        value = None if field.is_required() else field.default
        return value.get_secret_value() if isinstance(value, SecretStr) else value

    prefix = Settings.model_config["env_prefix"]
    now = {f"{prefix}{name.upper()}": default(field) for name, field in Settings.model_fields.items()}
    assert losses(golden("settings.json")["server"], json.loads(json.dumps(now, default=str))) == []


def test_the_other_settings_are_still_documented():
    """These are read in many places, some under computed names. Each feature's tests set its own."""
    docs = "".join(path.read_text() for path in (ROOT / "docs").rglob("*.md"))
    # A reviewer's own variables are documented without the prefix, which is optional for them.
    names = [
        name.removeprefix("CLOSEOUT_") if name.endswith("_KEY") else name
        for name in golden("settings.json")["other"]
    ]
    assert [name for name in names if name not in docs] == []


def workflows(folder):
    """By file, what GitHub and the gate go by: the name, the triggers, and the calls of the action."""
    found = {}
    for path in folder.glob("*.yml"):
        workflow = yaml.load(path.read_text(), yaml.BaseLoader)
        jobs = {
            id: {
                "name": job["name"],
                "permissions": job.get("permissions", {}),
                "calls": [step.get("with", {}) for step in job["steps"] if step.get("uses") == ACTION_REF],
            }
            for id, job in workflow["jobs"].items()
        }
        found[path.name] = {"name": workflow["name"], "on": dict.fromkeys(workflow["on"]), "jobs": jobs}
    return found


@pytest.mark.parametrize("setup", SETUPS)
def test_init_writes_the_same_workflows(alone, tmp_path, setup):
    checkout(tmp_path, LOCAL_ITEMS)
    shutil.rmtree(".acpdash")
    assert closeout(*INIT, *SETUPS[setup]).status == 0
    old, new = workflows(RELEASE / "init" / setup), workflows(Path(".github/workflows"))
    if setup == "gate":  # The schedule starts the gate from a file of its own.
        schedule = new["closeout-schedule.yml"]
        assert f"- {schedule['name']}\n" in Path(".github/workflows/closeout-gate.yml").read_text()
        new["closeout-gate.yml"]["on"] |= schedule["on"]
    assert losses(old, new) == []


@pytest.mark.parametrize("setup", SETUPS)
def test_what_init_wrote_is_still_valid_and_is_kept(alone, tmp_path, setup):
    checkout(tmp_path, LOCAL_ITEMS)
    folder = shutil.copytree(RELEASE / "init" / setup, tmp_path / ".github/workflows")
    (folder / "policy.yaml").replace(".acpdash/closeout.yaml")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert closeout("validate").status == 0
    assert closeout(*INIT, *SETUPS[setup]).status == 0
    assert {path: path.read_bytes() for path in before} == before
    for workflow in workflows(folder).values():
        for job in workflow["jobs"].values():
            assert all(call.keys() <= ACTION["inputs"].keys() for call in job["calls"])
