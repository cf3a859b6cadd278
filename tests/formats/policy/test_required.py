"""Under the installation's policy, the stricter of each setting holds."""

import pytest

from closeout.core.model.policy import POLICY_PATHS, Import
from closeout.formats.policy import load_policy
from closeout.formats.policy.shared import SharedFiles, SharedPolicies

REQUIRED = Import.model_validate({"repository": "acme/.github", "path": "p.yaml", "as": "installation"})
REVIEW = "version: 1\nitems: [{id: r, kind: review, providers: [codex]}]\n"


def merged(required, own, items=REVIEW):
    files = SharedFiles("a" * 40, {"p.yaml": (items + required).encode()}.get, lambda _: {})
    read = {POLICY_PATHS[0]: f"version: 1\nitems: []\n{own}".encode()}.get
    return load_policy(read, shared=SharedPolicies(lambda *_: files, REQUIRED)).policy


@pytest.mark.parametrize(
    ("required", "own", "trust"),
    [
        ("", "trust: [local, host]", ("host",)),
        ("trust: [host]", "trust: [local]", ("host",)),
        ("trust: [host, local]", "trust: [local]", ("local",)),
    ],
)
def test_a_repository_trusts_no_further_recorder(required, own, trust):
    assert merged(required, own).trust == trust


def test_the_lower_limits_and_the_wider_scope_hold():
    own = "retry: {maxFailedAttemptsPerItem: 9, maxFailedReviewAttempts: 2, scope: candidate}"
    retry = merged("retry: {maxFailedAttemptsPerItem: 3}", own).retry
    assert (retry.max_failed_attempts_per_item, retry.max_failed_review_attempts, retry.scope) == (
        3,
        2,
        "task",
    )


def test_a_repository_adds_no_required_reviewer_and_no_maintainer():
    own = "agents: [{provider: codex, reviewers: [1]}, {provider: ours, reviewers: [2]}]\n"
    policy = merged("maintainers: {users: [ann]}", own + "maintainers: {users: [bob]}")
    assert ([agent.provider for agent in policy.agents], policy.maintainers.users) == (["ours"], ("ann",))


def test_a_repository_cannot_rename_a_required_reviewer_to_be_rid_of_its_findings():
    required = "version: 1\nitems: [{id: r, kind: review, providers: [coderabbit, human]}]"
    assert merged("", "agents: [{provider: ours, reviewers: [136622811]}]", required).agents == ()
