"""`closeout mcp`, driven by the SDK's own client."""

import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support.cli import command, is_running, pid_in
from tests.support.proof import png, screens

pytestmark = [pytest.mark.slow, pytest.mark.anyio]


def connected():
    argv = ["-m", "closeout", "mcp"]
    return Client(StdioServerParameters(command=sys.executable, args=argv, env=dict(os.environ)))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def follow(client, **values):
    """An agent that knows only what `status` tells it. Returns the last status and the tools that it used."""
    used = []
    while (status := await call(client, "status"))["steps"]:
        assert len(used) < 20, status
        step = status["steps"][0]
        arguments = json.dumps(step["arguments"])
        for blank in step.get("replace", ()):
            arguments = arguments.replace(blank, values[blank])
        await call(client, step["tool"], **json.loads(arguments))
        used.append(step["tool"])
    return status, set(used)


async def test_from_blocked_to_accepted_by_status_alone(project, closeout):
    items = command(run="sleep 0.3; test -e built", parts=["a", "b"]), command("lint"), screens()
    repo = project(*items, setup=[{"id": "build", "run": "sleep 0.3; touch built"}], ignore=["shots/"])
    repo.write({"shots/cart.png": png()})
    closeout("run", "lint", "--no-submit")
    (repo.path / "built").unlink()
    async with connected() as client:
        assert (await call(client, "status"))["decision"] == "blocked"
        status, used = await follow(client, FILE="shots/cart.png")
    assert (status["decision"], closeout("status").status) == ("accepted", 0)
    assert used == {"start_command", "get_command", "submit", "share_proof"}


async def test_an_exhausted_item_says_stop_and_no_tool_lifts_it(project):
    project(command(run="echo broken; exit 1"), command("lint"), retry={"maxFailedAttemptsPerItem": 2})
    async with connected() as client:
        status, _ = await follow(client)
        assert status["stop"]
        assert status["instruction"].startswith("Stop, and ask a maintainer")
        assert "ask a maintainer" in await refusal(client, "start_command", item="tests")
        names = "status start_command get_command submit share_proof register_preview_target"
        assert {tool.name for tool in (await client.list_tools()).tools} == set(names.split())


async def test_an_ordinary_command_has_a_bounded_masked_log_and_goes_stale(project):
    repo = project()
    async with connected() as client:
        started = await call(client, "start_command", argv=["sh", "-c", "seq 100000; echo $GH_TOKEN"])
        result = await call(client, "get_command", **started["next"]["arguments"])
        assert (result["state"], len(result["logTail"])) == ("passed", 8000)
        assert result["logTail"].endswith("100000\n***\n")
        repo.commit({"app.txt": "two\n"})
        status, used = await follow(client)
        assert (status["decision"], "start_command" in used) == ("accepted", True)


async def test_bad_calls_are_explained(project, tmp_path):
    repo = project(command(), screens())
    (tmp_path / "outside.png").write_bytes(png())
    (repo.path / "link.png").symlink_to(tmp_path / "outside.png")
    cases = [
        ("start_command", {}, "either"),
        ("start_command", {"item": "test"}, "these can be run: `tests`"),
        ("start_command", {"item": "tests"}, "link.png"),
        ("start_command", {"argv": []}, "no command"),
        ("get_command", {"id": "cmd_unknown"}, "not a recent run"),
        ("submit", {"ids": ["cmd_unknown"]}, "not a run of this branch"),
        ("share_proof", {"paths": ["../outside.png"]}, "outside the checkout"),
        ("share_proof", {"paths": ["link.png"]}, "outside the checkout"),
        ("share_proof", {"paths": [".git/HEAD"]}, "git's own folder"),
        ("share_proof", {"paths": ["a\0b"]}, "not a path"),
        ("register_preview_target", {"url": "https://example.invalid"}, "on this machine"),
    ]
    async with connected() as client:
        for tool, arguments, reason in cases:
            assert reason in await refusal(client, tool, **arguments)
        assert (await call(client, "register_preview_target", url="http://localhost:0"))["added"][0][
            "preview"
        ]


async def test_a_command_ends_when_the_client_goes(project, closeout, tmp_path):
    project(command(run="echo $$ > ../pid; exec sleep 600"))
    async with connected() as client:
        id = (await call(client, "start_command", item="tests"))["id"]
        pid = pid_in(tmp_path / "pid")
        assert (await call(client, "get_command", id=id, wait_seconds=0.1))["state"] == "running"
        assert "still running" in await refusal(client, "start_command", item="tests")
    assert not is_running(pid)
    assert [(run["id"], run["state"]) for run in closeout("status").json["history"]] == [(id, "cancelled")]


@pytest.mark.parametrize("leave", [lambda server: server.terminate(), lambda server: server.stdin.close()])
def test_stdout_is_all_protocol_and_a_waiting_call_does_not_hold_the_exit(project, spawn, tmp_path, leave):
    project(command(run="echo noise; echo $$ > ../pid; exec sleep 600"))
    server = spawn("mcp", stdin=subprocess.PIPE)

    def send(method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params, **({"id": id} if id else {})}
        print(json.dumps(message), file=server.stdin, flush=True)

    send(
        "initialize",
        1,
        protocolVersion="2025-06-18",
        capabilities={},
        clientInfo={"name": "t", "version": "1"},
    )
    assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "closeout"
    send("notifications/initialized")
    send("tools/call", 2, name="start_command", arguments={"item": "tests"})
    started = json.loads(server.stdout.readline())["result"]["structuredContent"]
    send("tools/call", 3, name="get_command", arguments={"id": started["id"], "wait_seconds": 50})
    pid = pid_in(tmp_path / "pid")
    send("ping", 4)
    assert json.loads(server.stdout.readline())["id"] == 4
    leave(server)
    assert (server.wait(30), is_running(pid), server.stderr.read()) == (0, False, "")
    assert all(json.loads(line)["jsonrpc"] for line in server.stdout)
