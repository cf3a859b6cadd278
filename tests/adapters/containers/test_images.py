"""Built images, services and networks."""

import re

import pytest

from closeout.adapters.containers import RunnerFault, SandboxResult, open_sandbox
from closeout.adapters.process.supervise import Exit
from closeout.core.model.errors import Unreadable
from closeout.core.model.items import Container
from tests.support.containers import commit, shell
from tests.support.engine import ABSENT_IMAGE, IMAGE, client

pytestmark = pytest.mark.slow

INTERFACES = "echo up: $(ip -o link show up | cut -d: -f2 | cut -d@ -f1)"
WEB = {
    "image": IMAGE,
    "env": {"WORD": "hello"},
    "command": ["sh", "-c", "sleep 1.5; echo $WORD > /tmp/word; exec httpd -f -p 8080 -h /tmp"],
    "healthcheck": "wget -q -O - http://127.0.0.1:8080/word",
}


def test_the_pinned_dockerfile_is_built_over_the_heads_files_and_hides_none(engine, tmp_path):
    theirs = f"FROM {IMAGE}\nRUN echo theirs > /built\n"
    files = {"Dockerfile": theirs, ".closeout.Dockerfile": theirs, ".dockerignore": "*\n", "a.txt": "head\n"}
    pinned = (
        f"FROM {IMAGE}\nCOPY . /context\n"
        f"RUN {INTERFACES} > /built\n"
        "RUN mkdir /workspace; cd /workspace; echo image | tee a.txt \\\n from extra\n"
        'ENTRYPOINT ["echo", "replaced"]\n'
    )
    with shell(engine, commit(tmp_path / "r", files), pinned) as run:
        assert "Step 1/" in run("true").log
        ran = run("cat /built /context/a.txt a.txt; ls -A /context")
    assert ran.log.splitlines() == ["up: lo", "head", "head", "Dockerfile", "a.txt"]
    assert ran.result == SandboxResult(Exit("exited", 0))


@pytest.mark.parametrize(
    ("step", "code", "cause"),
    [
        ("RUN echo 'Step 9/9 : FROM x'; exit 7", 7, "non-zero code: 7"),
        ("COPY absent /", 1, "COPY failed"),
        ("NONSENSE here", 1, "NONSENSE"),
        ("VOLUME /workspace/app", 126, "would hide files of the commit"),
    ],
)
def test_a_broken_build_is_a_failed_run(engine, repository, step, code, cause):
    with shell(engine, repository, f"FROM {IMAGE}\n{step}") as run:
        exit = run("true").result.exit
    assert (exit.ending, exit.code) == ("exited", code)
    assert cause in exit.problem


def test_a_build_can_be_cancelled(engine, repository):
    with shell(engine, repository, f"FROM {IMAGE}\nRUN echo $((6 * 7))x; sleep 600") as run:
        assert run("true", cancel_on="42x").result == SandboxResult(Exit("cancelled"))


@pytest.mark.parametrize("source", [{"image": ABSENT_IMAGE}, {"dockerfile": f"FROM {ABSENT_IMAGE}"}])
def test_a_missing_image_is_a_fault(engine, repository, source):
    with shell(engine, repository, **source) as run, pytest.raises(RunnerFault, match=r"127\.0\.0\.1:1"):
        run("true")


def test_a_dockerfile_that_the_pinned_commit_lacks_is_named(engine, repository):

    with pytest.raises(Unreadable, match="no Dockerfile `ci/Dockerfile`"):
        open_sandbox(engine, Container(dockerfile="ci/Dockerfile"), None, None, ()).__enter__()


def addresses_of_the_host(engine):
    with client(engine.address) as api:
        host = api.create_host_config(network_mode="host")
        lister = api.create_container(IMAGE, "ip -o -4 address", host_config=host)
        api.start(lister)
        api.wait(lister)
        listed = api.logs(lister).decode()
        api.remove_container(lister)
    return set(re.findall(r"inet ([\d.]+)", listed))


@pytest.mark.parametrize(("network", "interfaces"), [("none", 1), ("bridge", 2)])
def test_a_service_is_reachable_by_name_and_the_host_only_if_asked(engine, repository, network, interfaces):
    with shell(engine, repository, services={"web": WEB}, network=network) as run:
        assert run("wget -q -O - http://web:8080/word").log.endswith("hello\n")
        assert run(INTERFACES).log.count("eth") == interfaces
        gateways = set(re.findall(r"default via (\S+)", run("ip route").log))
        assert bool(gateways & addresses_of_the_host(engine)) == (network == "bridge")


def test_each_run_has_its_own_services(engine, repository):
    other = WEB | {"env": {"WORD": "other"}}
    ask = "wget -q -O - http://web:8080/word; ip route | grep -v default"
    with (
        shell(engine, repository, services={"web": WEB}) as first,
        shell(engine, repository, services={"web": other}) as second,
    ):
        ours, theirs = (run(ask).log.splitlines()[1:] for run in (first, second))
    assert (ours[0], theirs[0]) == ("hello", "other")
    assert ours[1].split()[0] != theirs[1].split()[0]


@pytest.mark.parametrize(
    ("script", "seconds", "cause"),
    [("exit 4", 60, "exited with 4"), ("sleep 600", 2, "did not become healthy")],
)
def test_a_service_that_does_not_come_up_is_a_fault(engine, repository, script, seconds, cause):
    services = {"db": {"image": IMAGE, "command": ["sh", "-c", script], "healthcheck": "false"}}
    with (
        shell(engine, repository, services=services) as run,
        pytest.raises(RunnerFault, match=f"`db` {cause}"),
    ):
        run("true", seconds)
