"""A repository with many feature files, whose one command writes a passing stream of them all."""

from tests.action.support import shop
from tests.benchmarks.cucumber.generate import Writer, node


class _OneScenarioEach(Writer):
    def __init__(self, out, steps=None):
        super().__init__(out)
        self.files, self.steps = {}, steps

    def feature(self, number):
        uri, self.source = f"features/area_{number % 50}/shop_{number}.feature", []
        feature = node(self.line(f"Feature: Shop {number}"), "Feature", f"Shop {number}")
        scenario = self.scenario(str(number), outline=False)
        scenario["steps"] += [self.step() for _ in range(len(scenario["steps"]), self.steps or 0)]
        self.files[uri] = "\n".join(self.source) + "\n"
        self.emit("source", {"data": self.files[uri], "uri": uri})
        self.emit(
            "gherkinDocument", {"feature": feature | {"children": [{"scenario": scenario}]}, "uri": uri}
        )
        self.emit("pickle", pickle := self.pickle(uri, scenario, None))
        return [pickle]

    def ends(self):
        return ["PASSED"]

    def emit(self, kind, body):
        super().emit(kind, body | {"success": True} if kind == "testRunFinished" else body)


def write_stream(path, count, steps=None):
    """Returns the feature files. Each has one scenario, of a few steps or else of `steps`."""
    with path.open("w", encoding="utf-8") as out:
        (writer := _OneScenarioEach(out, steps)).run(count)
    return writer.files


def shop_with_features(github, stream, count, committed=lambda text: text):
    """`committed` turns a feature's text in the stream into its file's."""
    files = write_stream(stream, count)
    policy = f"""\
version: 1
items:
  - {{id: tests, kind: command, run: cp {stream} r.ndjson, reports: {{cucumber: [r.ndjson]}}}}
  - {{id: all, kind: bdd, tags: not @wip}}
"""
    return shop(github, policy, {path: committed(text) for path, text in files.items()})
