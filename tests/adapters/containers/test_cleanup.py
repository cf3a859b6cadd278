"""Nothing stays on the engine, and a failure of the engine is never the command's."""

import dataclasses
import subprocess
import sys
from contextlib import ExitStack

import pytest

from closeout.adapters.containers import Engine, RunnerFault, remove_leftovers
from tests.support import engine as engines
from tests.support.containers import owned, owner_filter, shell
from tests.support.tools import ROOT

pytestmark = pytest.mark.slow

DOOMED = """
import sys, threading
from pathlib import Path
from closeout.adapters.containers import *
from closeout.adapters.git.repository import Git
from closeout.adapters.git.tree import commit_tree
from closeout.core.model.items import Container

owner, address, repository, image = sys.argv[1:]
git = Git(Path(repository))
container = Container(dockerfile="Dockerfile", services={"db": {"image": image, "command": ["sleep", "600"]}})
with (
    files_from_git(commit_tree(git, "HEAD"), git) as files,
    open_sandbox(Engine(Path(owner), address), container, f"FROM {image}", files, ()) as sandbox,
):
    command = SandboxCommand(["sh", "-c", "echo ready; sleep 600"], 600)
    sandbox.run(command, open(1, "wb", buffering=0).write, threading.Event(), Path(owner))
"""


def test_what_a_killed_process_left_is_removed_and_live_runs_are_not(engine, repository, tmp_path):
    argv = [sys.executable, "-c", DOOMED, engine.owner, engine.address, repository.folder, engines.IMAGE]
    everything = {"containers": 2, "volumes": 2, "networks": 1, "images": 1}
    with subprocess.Popen(argv, cwd=ROOT, stdout=subprocess.PIPE) as process:
        try:
            assert b"ready\n" in process.stdout
            remove_leftovers(engine)
            assert owned(engine) == everything
        finally:
            process.kill()
    remove_leftovers(dataclasses.replace(engine, owner=tmp_path / "another"))
    assert owned(engine) == everything

    with shell(engine, repository) as run:
        run("echo kept > file", setup=True)
        remove_leftovers(engine)
        assert owned(engine) == {"containers": 1, "volumes": 2}
        assert run("cat file").log == "kept\n"


def test_a_failed_clean_up_is_a_fault_and_is_made_up_for_later(engine, repository):
    with engines.client(engine.address) as api, ExitStack() as sandbox:
        sandbox.enter_context(shell(engine, repository))("true")
        volume = api.volumes(filters=owner_filter(engine))["Volumes"][0]["Name"]
        host = api.create_host_config(binds=[f"{volume}:/held"], network_mode="none")
        stranger = api.create_container(engines.IMAGE, "true", host_config=host)
        with pytest.raises(RunnerFault, match=r"could not be removed.*in use"):
            sandbox.close()
        api.remove_container(stranger)
    assert owned(engine) == {"volumes": 1}
    remove_leftovers(engine)


@pytest.mark.parametrize("given", [True, False])
def test_a_missing_engine_is_a_fault(tmp_path, repository, monkeypatch, given):
    address = f"unix://{tmp_path}/none"
    for name, value in engines.environment(address).items():
        monkeypatch.setenv(name, value)
    engine = Engine(tmp_path / "owner", address if given else None)
    with (
        pytest.raises(RunnerFault, match=f"no Docker engine answers at {address}"),
        shell(engine, repository),
    ):
        pass
