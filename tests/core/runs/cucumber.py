"""Summaries of Cucumber runs, made without a stream."""

from msgspec.structs import replace

from closeout.core.model.reports import Report
from closeout.core.model.scenarios import CucumberSummary, Feature, Pickle
from closeout.core.model.values import digest

CART = Feature("cart.feature", digest(b"cart"), "features/cart.feature")


def scenario(id, state="passed", line=3, **fields):
    """Its tag is on the line above it."""
    return replace(Pickle(0, line, id.capitalize(), (f"@bdd-{id}",), (line - 1,), (), state), **fields)


def summary(*scenarios, feature=CART, problems=()):
    return CucumberSummary("out.ndjson", (feature,), scenarios, problems)


def reporting(*scenarios, **fields):
    """The outcome of a run that wrote them."""
    cucumber = summary(*scenarios, **fields)
    return {
        "reports": (
            Report(path="out.ndjson", format="cucumber", digest=digest(b""), passed=1, cucumber=cucumber),
        )
    }
