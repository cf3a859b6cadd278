"""Fields that GitHub leaves null, and fields that Enterprise Server lacks."""

import graphql
import pytest

from closeout.adapters.github import nulls, queries
from closeout.core.model.errors import CloseoutError
from closeout.workflows.github.pulls import evaluate_pull
from tests.standin import schemas
from tests.support.bot import CI, shop


def nullable_fields(query):
    """Each `Type.field` of the query that GitHub's schema lets be null."""
    types, found = graphql.TypeInfo(schemas.graphql_schema()), set()

    class Fields(graphql.Visitor):
        def enter_field(self, node, *_):
            if not graphql.is_non_null_type(types.get_type()):
                found.add(f"{types.get_parent_type().name}.{node.name.value}")

    graphql.visit(graphql.parse(query), graphql.TypeInfoVisitor(types, Fields()))
    return sorted(found)


def evaluated(bot, pr):
    bot.ledger(f"pull/{pr.number}").path.unlink(missing_ok=True)
    with bot.job(pr.repository) as repository:
        return evaluate_pull(repository, pr.number)


def test_a_null_gives_a_verdict_or_a_cause_and_never_a_green(github, bot):
    github.clock.set(minutes_ago=60)
    repo = shop(github, CI)
    pr = repo.open_pull("bob")
    pr.workflow_run(jobs={"lint": "success"})
    pr.workflow_run(".github/workflows/test.yml", jobs={"test": "failure"})
    repo.report_status(pr.head, "deploy", "success")
    pr.open_thread("ann")
    pr.approve("ann")
    pr.comment("ann", "Thanks")
    wrong = {}
    for field in nullable_fields(queries.PULL):
        github.faults.nulls = {field}
        try:
            if evaluated(bot, pr).verdict.decision == "accepted":
                wrong[field] = "accepted"
        except CloseoutError:
            pass
        except Exception as error:
            wrong[field] = repr(error)
    assert not wrong, "\n".join(map(str, wrong.items()))


@pytest.mark.parametrize("classic", [False, True])
def test_a_required_check_is_posted_though_graphql_hides_the_rule(github, either, classic):
    github.faults.nulls = {"Ref.refUpdateRule", "Ref.rules"}
    repo = shop(github, None)
    repo.require_check(classic=classic)
    pr = repo.open_pull("bob")
    either.check(pr)
    assert either.is_green(pr)


def test_enterprise_server_3_21_has_no_run_attempt(github, either):
    github.faults.undefined = {"WorkflowRun.runAttempt"}
    github.clock.set(minutes_ago=60)
    pr = shop(github, CI).open_pull("bob")
    run = pr.workflow_run(jobs={"test": "failure"})
    assert either.check(pr).verdict.decision != "accepted"
    run.rerun({"test": "success"})
    assert [run.attempt for run in either.facts(pr).ci.runs if run.event == "pull_request"] == [2]
    assert either.check(pr).verdict.decision == "accepted"


def test_a_null_in_a_list_of_reviews_is_not_passed_over():
    pending = {"state": "PENDING", "submittedAt": None}
    pull = {"reviews": {"nodes": [pending, None]}, "closingIssuesReferences": {"nodes": [None]}}
    assert list(nulls.left_out({"repository": {"pullRequest": pull}})) == ["reviews.nodes"]
