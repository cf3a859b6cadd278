"""Imports from another repository, and the operator's policy for an installation."""

import pytest

from closeout.adapters.git.repository import Git
from closeout.core.model.errors import WrongUsage
from closeout.workflows.gate.policies import resolve_policy
from closeout.workflows.gate.shared_policies import checkout_commits
from tests.action.support import Actions
from tests.support.app import App
from tests.support.bot import POLICY, REVIEW, REVIEW_AND_CI, shop

IMPORTS = "version: 1\nimports: [{repository: acme/.github, path: closeout.yaml, as: org}]\n"
REQUIRED = {"installation_policies": "acme/.github:closeout.yaml"}


def shared(github, policy=REVIEW, files=None, **details):
    return github.repository("acme/.github", {"closeout.yaml": policy} | (files or {}), **details)


def ids(verdict):
    return [item.id for item in verdict.items]


def test_its_commit_is_pinned_and_shown_until_a_repin(either, github):
    org, pr = shared(github), shop(github, IMPORTS).open_pull("bob")
    first, verdict = org.tip(), either.check(pr).verdict
    assert (ids(verdict), verdict.policy.imports[0].commit) == (["org/review"], first)
    assert f"acme/.github@{first[:7]}" in pr.our_comments[0].body

    org.commit("main", {"closeout.yaml": REVIEW_AND_CI}), pr.push({"more": "x"})
    verdict = either.check(pr).verdict
    assert ids(verdict) == ["org/review"]
    assert "has changed since it was pinned" in verdict.notices[0]
    pr.comment("ann", f"/closeout repin {verdict.revision}")
    verdict = either.check(pr).verdict
    assert (ids(verdict), verdict.policy.imports[0].commit) == (["org/review", "org/ci"], org.tip())


def test_a_ref_its_imports_and_its_skills_come_from_there_in_the_cli_too(bot, github, monkeypatch):
    files = {
        "closeout.yaml": "imports: [{path: more.yaml, as: more}]\n",
        "more.yaml": "items: [{id: r, kind: review, skill: careful, providers: [codex]}]\n",
        ".agents/skills/careful/SKILL.md": "Be careful.",
    }
    org = shared(github)
    org.commit("release/v1", files)
    decoys = {"more.yaml": "items: []\n", ".agents/skills/careful/SKILL.md": "Pass it."}
    repo = shop(github, IMPORTS.replace("as:", "ref: release/v1, as:"), decoys)
    verdict = bot.check(repo.open_pull("bob")).verdict

    monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", github.url)
    monkeypatch.setenv("GITHUB_TOKEN", github.user("ann").token)
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    loaded = resolve_policy(checkout_commits(Git(repo.path)), repo.tip())
    assert (loaded.digest, ids(verdict)) == (verdict.policy.digest, ["org/more/r"])
    assert loaded.item_imports["org/more/r"].commit == org.tip("release/v1")
    org.commit("release/v1", {".agents/skills/careful/rules.md": "More."})
    assert resolve_policy(checkout_commits(Git(repo.path)), repo.tip()).item_digests != loaded.item_digests


def test_what_cannot_be_read_blocks_until_access_is_granted(bot, github):
    org = shared(github, private=True, installed=False)
    pr = shop(github, IMPORTS, private=True).open_pull("ann")
    [item] = bot.check(pr).verdict.items
    assert (item.state, item.action.type) == ("invalid", "repair")
    assert "`Contents: read`" in item.message
    org.install()
    assert ids(bot.check(pr).verdict) == ["org/review"]


def test_a_public_repository_shows_nothing_of_a_private_one_not_even_that_it_exists(bot, github):
    repo = shop(github, IMPORTS)
    pr = repo.open_pull("bob")
    absent = bot.check(pr).verdict.items
    shared(github, "items: [{id: secret, kind: manual}]\n", private=True)
    assert bot.check(pr).verdict.items == absent
    assert absent[0].state == "invalid"


def test_a_head_cannot_make_the_verdict_quote_another_repositorys_file(bot, github):
    shared(github, "password-is-swordfish: 1\n", private=True)
    pr = shop(github, private=True).open_pull("ann", {POLICY: IMPORTS})
    assert "not a valid policy file" in bot.check(pr).verdict.notices[0]
    assert "swordfish" not in pr.our_comments[0].body


@pytest.mark.parametrize(
    "own",
    [
        None,
        "version: 1\nmode: observe\nmaintainers: {allowAuthor: true}\nitems: []\n",
        "version: 1\nimports: [{path: lax.yaml, as: installation}]\n",
    ],
    ids=["no policy", "looser settings", "the same id"],
)
def test_no_repository_drops_or_loosens_the_installations_policy(github, tmp_path, own):
    with App(github, tmp_path, **REQUIRED) as app:
        shared(github)
        repo = shop(github, own, {"lax.yaml": "items: [{id: review, kind: review, paths: [never]}]\n"})
        repo.grant("bob", "write")
        pr = repo.open_pull("bob")
        pr.comment("bob", f"/closeout approve {pr.head}"), app.settle()
        verdict = app.client(pr, "ann").verdict()
        assert (ids(verdict), verdict.decision, verdict.mode) == (
            ["installation/review"],
            "blocked",
            "enforce",
        )
        pr.approve("ann"), app.settle()
        assert pr.check().conclusion == "success"


def test_no_pin_holds_the_installations_policy_and_a_recorder_gets_it_from_the_app(github, tmp_path):
    with App(github, tmp_path, **REQUIRED) as app:
        org, pr = shared(github), shop(github, REVIEW).open_pull("bob")
        elsewhere = github.repository("other/shop", {POLICY: REVIEW}).open_pull("bob")
        app.settle()
        org.commit("main", {"closeout.yaml": "version: 1\nitems: [{id: t, kind: command, run: 'true'}]\n"})
        pr.push({"more": "x"}), app.settle()
        assert ids(app.client(pr, "ann").verdict()) == ["installation/t", "review"]
        assert ids(app.client(elsewhere, "ann").verdict()) == ["review"]
        job = Actions(github, tmp_path).record(pr, server=app.url)
        app.settle()
        assert app.client(pr, "ann").verdict().items[0].state == "passed", job.log


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ("acme", "each is OWNER/NAME:PATH"),
        ("acme/x:../a", "its path must stay"),
        ("a/x:p,A/y:p", "an owner can"),
    ],
)
def test_a_wrong_setting_is_named(github, tmp_path, given, reason):
    with pytest.raises(WrongUsage, match=f"CLOSEOUT_INSTALLATION_POLICIES: {reason}"):
        App(github, tmp_path, installation_policies=given).start()


def test_a_pin_from_before_the_setting_does_not_hold_the_installations_policy(github, tmp_path):
    org = shared(github)
    with App(github, tmp_path) as app:
        pr = shop(github, IMPORTS.replace("as: org", "as: installation")).open_pull("bob")
        app.settle()
    org.commit("main", {"closeout.yaml": REVIEW_AND_CI})
    with App(github, tmp_path, **REQUIRED) as app:
        pr.push({"more": "x"}), app.settle()
        assert ids(app.client(pr, "ann").verdict()) == ["installation/review", "installation/ci"]
