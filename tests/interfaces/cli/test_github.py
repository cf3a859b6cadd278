"""The way from a checkout to GitHub."""

import pytest

from closeout.adapters.git.origin import find_origin
from closeout.adapters.git.repository import Git
from closeout.core.model.errors import WrongUsage
from tests.standin.fixtures import github, github_server  # noqa: F401
from tests.support.cli import ended, kept


@pytest.mark.parametrize(
    ("url", "api"),
    [
        ("git@github.com:acme/shop.js.git", "https://api.github.com"),
        ("ssh://git@ssh.github.com:443/acme/shop.js", "https://api.github.com"),
        ("https://me:pw@git.example.invalid/acme/shop.js.git/", "https://git.example.invalid/api/v3"),
    ],
)
def test_the_remote_names_the_repository_and_its_api(project, monkeypatch, url, api):
    repo = project()
    monkeypatch.delenv("CLOSEOUT_GITHUB_API_URL")
    with pytest.raises(WrongUsage, match="--repo"):
        find_origin(Git(repo.path), None)
    repo.git("remote", "add", "upstream", url)
    origin = find_origin(Git(repo.path), None)
    assert (origin.repository, origin.api_url) == ("acme/shop.js", api)


@pytest.mark.slow
def test_an_issue_is_read_by_its_number(project, closeout, spawn, github, monkeypatch):  # noqa: F811
    shop = github.repository("acme/shop", {"README.md": "Shop\n"}, private=True)
    shop.grant("ann", "write")
    issue = shop.open_issue("ann", "Totals", "@bdd-cart-total")
    monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", github.settings["CLOSEOUT_GITHUB_API_URL"])
    monkeypatch.setenv("GH_TOKEN", github.user("ann").token)
    repo = project()

    assert (closeout("status", "--issue", 99, "--repo", "acme/shop").status, kept(repo)) == (3, {})
    for answer in (
        closeout("status", "--issue", issue.number, "--repo", "acme/shop"),
        ended(spawn("status", "--json")),
    ):
        assert answer.item("bdd")["scenarios"] == {"cart-total": "missing"}
