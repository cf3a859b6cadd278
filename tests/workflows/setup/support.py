import json
from pathlib import Path

import yaml

from tests.support.git import POLICY

SHA = "1a2b3c4d" * 5
ACTION = f"YOUR-ORG/closeout@{SHA}"
PINNED = ("--action-ref", ACTION)
RECORD, WAKE, GATE = (f".github/workflows/closeout-{name}.yml" for name in ("record", "wake", "gate"))
SCHEDULE = ".github/workflows/closeout-schedule.yml"
CI = ".github/workflows/ci.yml"
PYTEST = {
    "requirements.txt": "pytest\n",
    "shop.py": "def total():\n    return 5\n",
    "tests/test_shop.py": "import shop\n\n\ndef test_total():\n    assert shop.total() == 5\n",
}


def package(*names, **more):
    return json.dumps({"private": True, "devDependencies": dict.fromkeys(names, "*"), **more})


CUCUMBER = {
    "package.json": package(
        devDependencies={"@cucumber/cucumber": "12.9.0"}, scripts={"test": "cucumber-js"}
    ),
    "features/cart.feature": "Feature: Cart\n  @bdd-cart-total\n  Scenario: Total\n    Then the total is 5\n",
    "features/steps.js": "require('@cucumber/cucumber').Then('the total is {int}', (total) => {\n"
    "  require('assert').equal(require('../shop.js').total(), total)\n})\n",
    "shop.js": "exports.total = () => 5\n",
}


def load(path=POLICY):
    return yaml.safe_load(Path(path).read_text())


def commands():
    return {item["id"]: item for item in load()["items"] if item["kind"] == "command"}
