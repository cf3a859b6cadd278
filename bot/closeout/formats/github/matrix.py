"""The legs of a job's matrix."""

import itertools
from typing import Any, NamedTuple

from closeout.formats.github.expressions import UNKNOWN, as_text
from closeout.formats.project.loose import table

_MOST_LEGS = 4096  # Before `exclude`. GitHub runs at most 256.
_MOST_COMPARISONS = 256 * 256  # Each `include` and `exclude` is compared with each leg.


class Leg(NamedTuple):
    values: dict[str, Any]
    own_keys: tuple[str, ...]  # Those that GitHub adds to the job's name. `include` can add others.


def legs(matrix: Any) -> list[Leg] | None:
    """In GitHub's order. With no matrix there is one leg. None if only a run can list them."""
    if not matrix:
        return [Leg({}, ())]
    axes = dict(table(matrix))
    if not axes or not all(isinstance(values, list) and UNKNOWN not in values for values in axes.values()):
        return None
    included, excluded = axes.pop("include", []), axes.pop("exclude", [])
    if any(UNKNOWN in table(one).values() for one in excluded):
        return None
    product = list(itertools.islice(itertools.product(*axes.values()), _MOST_LEGS + 1)) if axes else []
    if len(product) > _MOST_LEGS or len(product) * len(included + excluded) > _MOST_COMPARISONS:
        return None
    original = [Leg(dict(zip(axes, values, strict=True)), tuple(axes)) for values in product]
    original = [leg for leg in original if not any(_fits(one, leg.values) for one in excluded)]
    added = []
    for one in map(table, included):
        on_axes = {key: value for key, value in one.items() if key in axes}
        extended = [leg for leg in original if _fits(on_axes, leg.values)]
        for leg in extended:
            leg.values.update({key: value for key, value in one.items() if key not in axes})
        if not extended:
            added.append(Leg(dict(one), tuple(one)))
    return original + added


def _fits(wanted: object, value: object) -> bool:
    if isinstance(wanted, dict):
        return isinstance(value, dict) and all(
            key in value and _fits(wanted[key], value[key]) for key in wanted
        )
    return as_text(wanted) == as_text(value)
