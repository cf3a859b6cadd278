import pytest

from tests.support.bot import shop


@pytest.mark.parametrize(("site", "decision"), [("https://sentry.io", "accepted"), (None, "blocked")])
def test_only_an_address_on_github_names_an_issue(github, bot, site, decision):
    repo = shop(github, "version: 1\nitems: []\n")
    pr = repo.open_pull("bob", body=f"Fixes {site or github.url}/organizations/acme/issues/123")
    assert bot.check(pr).verdict.decision == decision
