"""A pull request that was pushed to many times, with a large Cucumber report each time."""

from closeout.core.model.reports import Report
from closeout.core.model.scenarios import CucumberSummary, Feature, Pickle
from tests.support.story import Story, policy

ITEMS = (
    "{id: e2e, kind: command, run: cucumber-js, reports: {cucumber: [out.ndjson]}}",
    "{id: all, kind: bdd, tags: 'not @wip'}",
)


def pushed(times, scenarios):
    digest = "sha256:" + "0" * 64
    pickles = tuple(
        Pickle(0, n + 1, f"Scenario {n}", (), (), ("0" * 16,), "passed") for n in range(scenarios)
    )
    summary = CucumberSummary("out.ndjson", (Feature("a.feature", digest, "a.feature"),), pickles)
    report = Report(path="out.ndjson", format="cucumber", digest=digest, passed=scenarios, cucumber=summary)
    story = Story(policy(*ITEMS))
    for _ in range(times):
        story.push()
        story.run("e2e", outcome={"reports": (report,)})
    return story
