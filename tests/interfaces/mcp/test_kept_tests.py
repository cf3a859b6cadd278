import pytest

from tests.interfaces.mcp.test_server import call, connected
from tests.workflows.run.test_kept_tests import CHEAT, KEPT, SCRIPTS, reporting

pytestmark = [pytest.mark.slow, pytest.mark.anyio]


async def test_an_agent_is_told_of_the_test_that_it_lost(project):
    project(reporting(), KEPT, files=SCRIPTS).commit(CHEAT)
    async with connected() as client:
        [step] = (await call(client, "status"))["steps"]
        started = await call(client, step["tool"], **step["arguments"])
        ended = await call(client, "get_command", id=started["id"], wait_seconds=50)
        [step] = (await call(client, "status"))["steps"]
    assert (ended["state"], "1 of 2 tests lost" in ended["summary"]) == ("failed", True)
    assert step["do"].startswith("restore the behaviour")
