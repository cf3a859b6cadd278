"""How commands end, and what they are denied."""

import dataclasses
import json

import pytest

from closeout.adapters.containers import Limits, SandboxResult
from closeout.adapters.process.supervise import Exit
from tests.support.containers import shell

pytestmark = pytest.mark.slow

GREEDY = "x=x; while :; do x=$x$x; done"
CPU_QUOTA = "cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us 2>/dev/null"


def test_commands_share_the_work_folder_and_home_but_end_each_on_their_own(engine, repository):
    with shell(engine, repository) as run:
        setup = run("mkdir made; echo lib > made/lib; echo tool > ~/tool", setup=True)
        item = run("cat lib ~/tool ../a.txt; echo $PART >&2; exit 3", cwd="made", env={"PART": "linux"})
    assert setup.result == SandboxResult(Exit("exited", 0))
    assert item.result == SandboxResult(Exit("exited", 3))
    assert sorted(item.log.split()) == ["lib", "linux", "one", "tool"]


def test_a_missing_program_or_folder_is_the_commands_failure(engine, repository):
    with shell(engine, repository) as run:
        program, folder = run(["no-such-program"]), run("true", cwd="absent")
    assert program.result.exit == Exit("exited", 127)
    assert "no-such-program" in program.log
    assert folder.result.exit == Exit("exited", 127, "the folder `absent` does not exist")


def test_a_timeout_ends_even_a_command_that_ignores_it_and_keeps_its_files(engine, repository):
    with shell(engine, repository) as run:
        run("true")
        ran = run("trap '' TERM; echo > shot.png; exec >&- 2>&-; sleep 600", 3, wanted=["*.png"])
    assert ran.result == SandboxResult(Exit("timeout"))
    assert [file.name for file in ran.folder.iterdir()] == ["shot.png"]


def test_output_is_live_and_a_run_can_be_cancelled(engine, repository):
    with shell(engine, repository) as run:
        assert run("echo ready; sleep 600", cancel_on="ready").result == SandboxResult(Exit("cancelled"))


def test_no_output_is_lost(engine, repository):
    with shell(engine, repository) as run:
        assert run("seq 300000").log.split() == [str(n) for n in range(1, 300_001)]


def test_running_out_of_memory_is_told_apart_from_a_kill(engine, repository):
    with shell(engine, repository, memory="32m") as run:
        greedy, killed = run(GREEDY).result, run("kill -9 $$").result
    assert greedy == SandboxResult(Exit("exited", 137, "it ran out of memory; the limit is 32 MiB"))
    assert killed == SandboxResult(Exit("exited", 137))


def test_a_command_has_no_privileges_network_socket_or_variables_of_the_host(
    engine, repository, tmp_path, monkeypatch
):
    (tmp_path / "config.json").write_text(json.dumps({"proxies": {"default": {"httpProxy": "secret"}}}))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    with shell(engine, repository) as run:
        status = dict(line.split(":", 1) for line in run("cat /proc/self/status").log.splitlines())
        seen = run("env; echo sockets: $(find / -type s 2>/dev/null) up: $(ip -o link show up | cut -d: -f2)")
    assert set(status["Uid"].split() + status["Gid"].split()) == {"1000"}
    assert int(status["CapBnd"], 16) == int(status["CapEff"], 16) == 0
    assert status["NoNewPrivs"].strip() == "1"
    assert "secret" not in seen.log
    assert seen.log.endswith("sockets: up: lo\n")


@pytest.mark.parametrize(
    ("asked", "quota"), [({}, "200000"), ({"cpus": 0.5}, "50000"), ({"cpus": 64}, "6400000")]
)
def test_the_kernel_holds_the_cpu_limit(engine, repository, asked, quota):
    with shell(engine, repository, **asked) as run:
        assert run(CPU_QUOTA).log.split()[0] == quota


def test_the_operators_ceiling_beats_the_policy(engine, repository):
    capped = dataclasses.replace(engine, ceiling=Limits(memory=32 * 2**20, cpus=1, processes=10))
    with shell(capped, repository, memory="8g", cpus=4) as run:
        assert run(CPU_QUOTA).log.split()[0] == "100000"
        assert "32 MiB" in run(GREEDY).result.exit.problem
        assert "can't fork" in run("for n in $(seq 20); do sleep 60 & done").log
