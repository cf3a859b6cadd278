import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from closeout.adapters.github import lookups, read_issue
from closeout.adapters.github.app import App
from closeout.adapters.github.cache import Cache
from closeout.adapters.github.client import BadCredentials, Client, Missing
from closeout.core.model.errors import Unavailable, Unreadable, WrongUsage
from tests.support.bot import shop

VIEWER = "{ viewer { login } }"


@pytest.fixture
def repo(github):
    return shop(github, private=True)


@pytest.fixture
def client(github, repo):
    with Client(github.url, repo.installation.token()) as client:
        yield client


def test_a_failed_write_is_not_repeated(github, repo, client):
    issue = repo.open_issue("bob")
    fault = github.faults.fail("POST", times=None)
    with pytest.raises(Unavailable, match="502"):
        client.send("POST", f"/repos/acme/shop/issues/{issue.number}/comments", {"body": "Hello"})
    assert fault.hits == 1


@pytest.mark.parametrize("graphql", [False, True])
@pytest.mark.parametrize("limit", [{}, {"status": 429}, {"secondary": True}])
def test_a_rate_limit_says_how_long_to_wait(github, client, limit, graphql):
    github.faults.rate_limit(seconds=600, **limit)
    with pytest.raises(Unavailable, match="rate limit") as raised:
        client.query(VIEWER, {}) if graphql else client.get("/repos/acme/shop")
    assert raised.value.retry_after == pytest.approx(600, abs=30)


def test_an_error_inside_a_200_is_a_failure(github, client):
    github.faults.graphql_error("Timed out")
    with pytest.raises(Unavailable, match="Timed out"):
        client.query(VIEWER, {})


def test_what_is_missing_is_not_an_outage(client):
    with pytest.raises(Missing):
        client.get("/repos/acme/nothing")
    with pytest.raises(Missing):
        client.query('{ repository(owner: "acme", name: "nothing") { name } }', {})


def test_each_limit_is_counted_apart(client):
    client.get("/repos/acme/shop")
    client.get("/repos/acme/shop")
    client.query(VIEWER, {})
    assert client.remaining == {"core": 4998, "graphql": 4999}


def test_threads_share_one_token_and_a_revoked_one_is_replaced(github, repo, bot):
    installation = bot.app.installation_of("acme/shop")
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(bot.app.token, [installation] * 8))) == 1
    assert sum("access_tokens" in request.path for request in github.requests) == 1
    repo.installation.expire_tokens()
    with bot.app.client(installation) as client:
        assert lookups.repository(client, "acme/shop").private


def test_an_app_that_is_not_installed(github, bot):
    github.repository("other/place", installed=False)
    with pytest.raises(Missing):
        bot.app.installation_of("other/place")


def test_bad_settings_are_named(github):
    with pytest.raises(Unreadable, match="private key"):
        App(github.url, 42, "not a key")
    with pytest.raises(WrongUsage, match="https://"):
        Client("127.0.0.1", None)


def test_enterprise_server_and_a_renamed_repository(github, repo, bot):
    bot.app = App(f"{github.url}/api/v3/", github.app.id, github.private_key)
    pr = repo.open_pull("bob")
    repo.rename("store")
    with bot.job(repo, "acme/shop") as repository:
        client = repository.github.client
        client.send("POST", f"/repos/acme/shop/issues/{pr.number}/comments", {"body": "Hello"})
        assert lookups.repository(client, "acme/shop").name == "acme/store"
    assert [comment.body for comment in pr.comments] == ["Hello"]
    assert bot.check(pr).check == "closeout"


@pytest.mark.parametrize(
    ("role", "permission"), [("admin", "admin"), ("maintain", "write"), ("triage", "read"), ("none", "none")]
)
def test_a_callers_own_permission(github, repo, role, permission):
    eve = repo.grant("eve", role)
    with Client(github.url, eve.token) as client:
        assert lookups.user(client).id == eve.id
        assert lookups.own_permission(client, "acme/shop") == permission


def test_a_wrong_token(github):
    with Client(github.url, "ghp_wrong") as client, pytest.raises(BadCredentials):
        lookups.user(client)


def test_a_workflow_run(repo, client):
    pr = repo.open_pull("bob", fork=True)
    run = lookups.workflow_run(client, "acme/shop", pr.workflow_run().rerun().id)
    assert (run.head_sha, run.attempt, run.event) == (pr.head, 2, "pull_request")
    assert (run.path, run.head_repository_id) == (".github/workflows/ci.yml", pr.head_repository.id)


def test_reading_an_issue(github, repo):
    token, issue, pr = (
        github.user("ann").token,
        repo.open_issue("bob", "T", "@bdd-cart"),
        repo.open_pull("bob"),
    )
    assert [s.id for s in read_issue(github.url, token, "acme/shop", issue.number).scenarios] == ["cart"]
    with pytest.raises(Unreadable, match="is a pull request"):
        read_issue(github.url, token, "acme/shop", pr.number)
    with pytest.raises(Unreadable, match="no issue 99"):
        read_issue(github.url, token, "acme/shop", 99)
    with pytest.raises(WrongUsage):
        read_issue(github.url, token, "acme/..", 1)


def test_the_package_imports_without_pygithub():
    script = "import sys, closeout.adapters.github; sys.exit('github' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_cache_drops_what_was_used_longest_ago():
    cache, loads = Cache(size=2500), []
    for key in "abacab":
        cache.get(key, lambda key=key: loads.append(key) or key * 1000)
    assert loads == ["a", "b", "c", "b"]
    assert cache.get("b", lambda: "new", max_age=0) == "new"
