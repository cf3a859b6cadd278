"""A feature file in a stream: where its scenarios and tags are, and how they are worded."""

from collections.abc import Iterable

from closeout.core.model.scenarios import row_fingerprint, spell_step, steps_fingerprint
from closeout.formats.reports.cucumber import messages as m


class _Lines(dict[str, int]):
    """Lines by node id. A node with no location gets its own negative number, the same in every shard."""

    def __missing__(self, node_id: str) -> int:
        return self.setdefault(node_id, -len(self) - 1)


class FeatureDocument:
    def __init__(self) -> None:
        self.digest: str | None = None
        self.lines = _Lines()
        self._own_steps: dict[str, int] = {}
        self._outlines: dict[str, tuple[str, str]] = {}
        self._taken: set[int] = set()

    def describe(self, feature: m.FeatureNode) -> None:
        nodes: list[m.ScenarioNode | m.Tag | m.RowNode] = [*feature.tags]
        members: list[m.RuleChild] = [*feature.children]
        for child in feature.children:
            if child.rule:
                nodes += child.rule.tags
                members += child.rule.children
        for member in members:
            if scenario := member.scenario:
                nodes.append(scenario)
                nodes += scenario.tags
                self._own_steps[scenario.id] = len(scenario.steps)
                for examples in scenario.examples:
                    nodes += examples.tags + examples.table_body
                    self._outline(scenario.steps, examples)
        self.lines.update({node.id: node.location.line for node in nodes if node.location})

    def place(self, pickle: m.PickleMessage) -> int:
        """A pickle's line. Runs are merged by line, so no two pickles of one run get the same."""
        line = self.lines[pickle.ast_node_ids[-1] if pickle.ast_node_ids else pickle.id]
        if line < 0 and pickle.location:
            line = pickle.location.line
        if line in self._taken:
            line = -(2**31) - len(self._taken)
        self._taken.add(line)
        return line

    def fingerprints(self, pickle: m.PickleMessage, steps: list[str]) -> tuple[str, ...]:
        found: tuple[str, ...] = (steps_fingerprint(steps),)
        if nodes := pickle.ast_node_ids:
            own = self._own_steps.get(nodes[0], 0)
            if 0 < own < len(steps):
                found += (steps_fingerprint(steps[-own:]),)
            if len(nodes) > 1:
                found += self._outlines.get(nodes[-1], ())
        return found

    def _outline(self, steps: Iterable[m.StepNode], examples: m.Examples) -> None:
        outline = steps_fingerprint([spelled(step.text, step) for step in steps])
        columns = _values(examples.table_header) if examples.table_header else []
        for row in examples.table_body:
            self._outlines[row.id] = outline, row_fingerprint(zip(columns, _values(row), strict=False))


def spelled(text: str, argument: m.Argument) -> str:
    doc_string = argument.doc_string.content if argument.doc_string else None
    return spell_step(text, doc_string, map(_values, argument.data_table.rows if argument.data_table else ()))


def _values(row: m.RowNode) -> list[str]:
    return [cell.value for cell in row.cells]
