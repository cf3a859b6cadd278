"""Requests for an ordinary pull request, counted at the stand-in."""

import graphql
import pytest

from closeout.adapters.github import queries
from tests.support.bot import REVIEW_AND_CI, shop


@pytest.fixture
def pr(github, either):
    """With warm caches, an approval, and CI still going."""
    repo = shop(github, REVIEW_AND_CI)
    pr = repo.open_pull("bob", closes=repo.open_issue("ann"))
    pr.workflow_run(jobs={f"job {number}": "in_progress" for number in range(32)})
    pr.approve("ann")
    either.check(pr)
    return pr


def spent(github):
    return len(github.reads), len(github.writes)


def test_nothing_changed(github, either, pr):
    pr.repository.workflow_runs[0].set_jobs({"job 0": "success"})
    either.check(pr)
    assert spent(github) == (1, 0)


def test_the_verdict_changed(github, either, pr):
    pr.repository.workflow_runs[0].finish("failure")
    assert either.check(pr).verdict.decision == "rejected"
    assert spent(github) == (1, 2)


def test_turning_green_adds_the_head_and_the_approver(github, either, pr):
    pr.repository.workflow_runs[0].finish()
    assert either.check(pr).green
    assert spent(github) == (3, 2)
    either.check(pr)
    assert spent(github) == (1, 0)


def test_a_move_of_the_base_adds_the_merge_base_and_the_root(github, either, pr):
    pr.repository.commit("main", {"src/other.py": "x\n"})
    either.check(pr)
    assert spent(github) == (3, 0)


def test_a_push_adds_the_comparison_and_the_commits(github, either, pr):
    pr.push({"src/more.py": "x\n"})
    either.check(pr)
    assert spent(github) == (3, 2)


@pytest.mark.parametrize(
    "query", [queries.PULL, queries.HEAD_CHECKS, queries.GROUP], ids=["pull", "head_checks", "group"]
)
def test_a_query_costs_one_point(query):
    """GitHub adds up the connections that a query may open, divides by 100, and rounds."""

    def opened(node):
        selections = node.selection_set.selections if node.selection_set else ()
        inner = sum(map(opened, selections))
        sizes = [
            a.value.value for a in getattr(node, "arguments", None) or () if a.name.value in ("first", "last")
        ]
        return 1 + int(sizes[0]) * inner if sizes else inner

    assert 50 < opened(graphql.parse(query).definitions[0]) < 150
