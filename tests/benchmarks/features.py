"""The gate's requests with 5,000 feature files, against 50: python -m tests.benchmarks.features"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.action.support import Actions
from tests.benchmarks.measure import Target, report
from tests.standin import GitHub
from tests.support.many_features import shop_with_features


def requests(features):
    """REST and GraphQL, in the run of the gate that reads the bundle and publishes the success."""
    with GitHub() as github, TemporaryDirectory() as folder:
        repo, actions = shop_with_features(github, Path(folder, "stream"), features), Actions(github, folder)
        actions.record(pr := repo.open_pull("bob"))
        repo.used.update(core=0, graphql=0)
        job = actions.gate(pr)
        if (
            job.item("all")["message"] != f"{features} of {features} scenarios"
            or pr.status().state != "success"
        ):
            sys.exit(f"the gate did not accept {features} features:\n{job.log}")
        return repo.used["core"] + repo.used["graphql"]


if __name__ == "__main__":
    sys.exit(report([Target("requests, to 50 feature files", requests(5000), requests(50), 1.2, "")]))
