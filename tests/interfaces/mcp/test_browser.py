import pytest

from tests.interfaces.mcp.test_server import call, connected
from tests.support import walks
from tests.support.model_endpoint import scripted_model

pytestmark = [pytest.mark.slow, pytest.mark.anyio]


async def test_an_agent_follows_the_steps_to_a_pass(project, monkeypatch, tmp_path):
    project(walks.item(), files=walks.API_FILES)
    with scripted_model([*walks.REQUESTING, walks.credulous]) as model:
        for name, value in walks.environment(model, tmp_path).items():
            monkeypatch.setenv(name, value)
        async with connected() as client:
            [step] = (await call(client, "status"))["steps"]
            job = await call(client, step["tool"], **step["arguments"])
            while job["state"] == "running":
                job = await call(client, "get_command", id=job["id"], wait_seconds=50)
            status = await call(client, "status")
    assert (job["state"], job["runs"][0]["case"], status["decision"]) == ("passed", "add-a-book", "accepted")
