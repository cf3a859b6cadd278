"""Which heads the App signs for, who can fetch that, and its keys."""

import json
from pathlib import Path

import pytest
import requests

from closeout.adapters.signing.envelope import NotProof, open_envelope, read_keys
from closeout.core.model.values import digest
from tests.interfaces.web.support import REVIEW, TESTS, Browser, path, shop
from tests.support.app import App
from tests.support.cli_fixtures import _own_environment, closeout  # noqa: F401
from tests.support.shop import policy


@pytest.fixture
def app(github, tmp_path):
    with App(github, tmp_path, **github.website.settings) as running:
        yield running


def get(app, where, by="rita"):
    headers = {"Authorization": f"Bearer {app.token(by)}"} if by else {}
    return requests.get(f"{app.url}/api/v1/repos/acme/shop/{where}/acceptance", headers=headers)


def keys(app):
    return requests.get(f"{app.url}/api/v1/keys")


def opened(app, answer):
    assert answer.status_code == 200, answer.text
    return open_envelope(answer.text, "it", read_keys(keys(app).text, "the keys"))[0]


def approved(app, repo, **options):
    pr = repo.open_pull("bob", **options)
    pr.approve("ann")
    app.settle()
    return pr


def test_the_api_the_command_and_the_page_give_readers_one_envelope(app, github, closeout, monkeypatch):  # noqa: F811
    repo = shop(github, TESTS, REVIEW, private=True)
    pr = approved(app, repo)
    assert get(app, "pulls/1").status_code == 404
    app.record(pr, "bob", "tests", log=b"all fine\n")
    app.settle()
    first, verdict = get(app, "pulls/1"), app.client(pr, "ann").verdict()
    acceptance = opened(app, first)
    assert (acceptance.repository, acceptance.commit, acceptance.tree) == (
        "acme/shop",
        pr.head,
        repo.git.commit(pr.head).tree,
    )
    assert (acceptance.policy, acceptance.revision) == (verdict.policy, verdict.revision)
    assert digest(b"all fine\n") in {each.digest for each in acceptance.items[0].evidence}

    pr.merge("ann")
    app.settle()
    deploy = repo.workflow_run(permissions={"id_token": "write"})
    assert get(app, f"commits/{pr.merge_commit}", deploy).text == first.text
    rita = Browser(app, "rita")
    assert f'href="{path(pr)}/acceptance"' in rita.visit(pr).text
    assert rita.visit(f"{path(pr)}/acceptance").text == first.text
    monkeypatch.setenv("GH_TOKEN", app.token("rita"))
    where = ("--repo", "acme/shop", "--server", app.url)
    assert closeout("acceptance", "--pr", 1, *where).json == first.json()
    closeout("acceptance", "--commit", pr.merge_commit, "--output", "envelope", *where)
    Path("keys").write_text(keys(app).text)
    assert closeout("verify", "envelope", "--key", "keys", "--commit", pr.head).status == 0

    assert {
        get(app, where, by).status_code for where in ("pulls/1", f"commits/{pr.head}") for by in (None, "eve")
    } == {404}
    assert Browser(app, "eve").visit(f"{path(pr)}/acceptance").status_code == 404


def test_a_push_an_objection_or_a_late_approval_gets_none(app, github):
    pr = approved(app, shop(github, REVIEW))
    assert get(app, f"commits/{pr.head}").ok
    pr.review("ann", "CHANGES_REQUESTED")
    app.settle()
    assert get(app, f"commits/{pr.head}").status_code == 404
    pr.approve("ann")
    app.settle()
    pr.push({"late.txt": "slipped in"})
    pr.merge("bob")
    pr.approve("ann")
    app.settle()
    assert {
        get(app, where).status_code
        for where in ("pulls/1", f"commits/{pr.head}", f"commits/{pr.merge_commit}")
    } == {404}


def test_one_under_the_authors_own_policy_does_not_verify(app, github, closeout):  # noqa: F811
    repo = shop(github, REVIEW)
    repo.branch("lax")
    repo.commit("lax", policy("{id: threads, kind: reviewThreads}"), by="bob")
    pr = repo.open_pull("bob", base="lax")
    app.settle()
    Path("envelope").write_text(get(app, f"commits/{pr.head}").text)
    Path("keys").write_text(keys(app).text)
    answer = closeout("verify", "envelope", "--key", "keys", "--commit", pr.head)
    assert (answer.status, "the branch `lax`, not `main`" in answer.err) == (1, True)


def test_a_merge_groups_commit_keeps_its_own(app, github):
    pr = approved(app, shop(github, REVIEW))
    group = pr.repository.enqueue(pr)
    app.settle()
    group.destroy()
    app.settle()
    acceptance = opened(app, get(app, f"commits/{group.head}"))
    assert (acceptance.commit, acceptance.pull, acceptance.items[0].id) == (group.head, None, "#1")


def test_keys_rotate_while_the_app_runs(app, github, closeout, monkeypatch):  # noqa: F811
    monkeypatch.setenv("CLOSEOUT_DATA_DIR", str(app.data))
    approved(app, shop(github, REVIEW))
    old = get(app, "pulls/1")
    prepared = closeout("keys", "prepare")
    first, second = prepared.json["keys"]
    assert (first["state"], second["state"], get(app, "pulls/1").text) == ("signing", "next", old.text)
    assert closeout("keys", "remove", first["id"]).status == 3

    assert [key["state"] for key in closeout("keys", "rotate").json["keys"]] == ["retired", "signing"]
    new = get(app, "pulls/1")
    assert new.json()["signatures"][0]["keyid"] == second["id"]
    assert opened(app, old) == opened(app, new)
    [(private,)] = app.sql("select private from signing_keys where private is not null")
    assert (
        private.decode().splitlines()[1]
        not in keys(app).text + prepared.out + closeout("keys", as_json=False).out
    )

    closeout("keys", "remove", first["id"])
    with pytest.raises(NotProof, match="it is signed by"):
        opened(app, old)


@pytest.mark.slow
def test_a_backup_and_a_copy_carry_it_all_to_servers_that_agree(github, tmp_path, closeout, monkeypatch):  # noqa: F811
    def served(app):
        audit = requests.get(f"{app.url}/api/v1/repos/acme/shop/audit").json()
        return (
            get(app, f"commits/{pr.merge_commit}").json()["signatures"],
            keys(app).json(),
            audit["pulls"][0],
        )

    with App(github, tmp_path / "old") as old:
        pr = approved(old, shop(github, REVIEW))
        pr.merge("ann")
        old.settle()
        before = served(old)
    one = App(github, tmp_path / "new", database="postgres")
    monkeypatch.setenv("CLOSEOUT_DATA_DIR", str(old.data))
    assert closeout("db", "backup", "backup").status == 0
    monkeypatch.setenv("CLOSEOUT_DATA_DIR", str(one.data))
    assert closeout("db", "restore", "backup").status == 0
    monkeypatch.setenv("CLOSEOUT_DATABASE_URL", one.database_url)
    assert closeout("db", "copy").status == 0
    with one, App(github, tmp_path / "new", database=one.database_url) as two:
        assert served(one) == served(two) == before
        rotated = json.loads(closeout("keys", "rotate").out)
        assert served(one) == served(two) != before
        assert keys(one).json() == rotated


def test_an_upper_layer_gets_none_since_its_tree_holds_what_nobody_accepted(app, github):
    repo = shop(github, REVIEW)
    lower = repo.open_pull("bob", {"unreviewed.txt": "x"})
    upper = approved(app, repo, base=lower.branch)
    upper.join_stack(), upper.approve("ann"), app.settle()
    assert upper.check().conclusion == "success"
    assert get(app, f"commits/{upper.head}").status_code == 404
    assert "upper layer of a stack" in get(app, f"pulls/{upper.number}").text


def test_a_merge_into_another_base_than_the_one_that_accepted_it_gets_none(app, github):
    repo = shop(github, REVIEW)
    repo.commit("scratch", {"a.txt": "a"})
    pr = approved(app, repo, base="scratch")
    pr.retarget("main"), pr.merge("ann"), app.settle()
    assert opened(app, get(app, f"commits/{pr.head}")).base == "scratch"
    assert get(app, f"commits/{pr.merge_commit}").status_code == 404
