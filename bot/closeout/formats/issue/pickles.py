"""Gherkin's compiler, with placeholders filled in as Cucumber fills them."""

from collections.abc import Callable
from typing import Any

from gherkin.pickles.compiler import Compiler

_SEARCHED_FOR_ONE = 32  # Searching this many characters costs about as much as keeping one.


class PickleCompiler(Compiler):
    """Fills in placeholders literally. The library reads a column name such as `price ($)` as a pattern.

    `spend` is told each cost before it is incurred, and may raise: a value can hold further placeholders,
    so a few columns can multiply a step past any memory.
    """

    def __init__(self, spend: Callable[[int], None] = lambda _: None) -> None:
        super().__init__()
        self._spend = spend

    def _interpolate(self, name: Any, variable_cells: Any, value_cells: Any) -> Any:
        if name is None or "<" not in name:
            return name
        for column, cell in zip(variable_cells, value_cells, strict=True):
            placeholder = f"<{column['value']}>"
            growth = name.count(placeholder) * len(cell["value"])
            self._spend(len(placeholder) + len(name) // _SEARCHED_FOR_ONE + growth)
            name = name.replace(placeholder, cell["value"])
        return name
