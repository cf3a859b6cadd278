import pytest

from closeout.formats.github.expressions import UNKNOWN, Partial, evaluate
from closeout.formats.github.matrix import legs

CONTEXT = {"matrix": {"os": "Ubuntu", "go": 21, "list": [{"n": "a"}, {"n": "b"}]}, "env": Partial(A="1")}


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("matrix.OS == 'ubuntu' && matrix.go < 24 && 'old' || 'new'", "old"),
        ("matrix.absent || format('go{0}', matrix['go'])", "go21"),
        ("!(matrix.go == '21')", False),
        ("contains(matrix.list.*.n, 'B') && startsWith('it''s', 'IT')", True),
        ("contains(fromJSON('[1, 2]'), env.A)", True),
        ("null == 0 && '' == false && 'x' != 0", True),
        ("false && vars.A", False),
        ("env.B == 'x'", UNKNOWN),
        ("!hashFiles('a')", UNKNOWN),
        ("matrix.go ==", UNKNOWN),
        ("(" * 5000, UNKNOWN),
    ],
    ids=lambda value: "unknown" if value is UNKNOWN else str(value)[:30],
)
def test_values(expression, value):
    assert evaluate(expression, CONTEXT) == value


def test_include_extends_the_original_legs_or_else_adds_one():
    include = [{"c": 1}, {"c": 2, "a": "x"}, {"a": "z"}, {"a": "z", "b": "q"}, {"a": "y", "b": "q"}]
    found = legs({"a": ["x", "y"], "b": ["p", "q"], "exclude": [{"a": "y", "b": "q"}], "include": include})
    assert ["".join(map(str, leg.values.values())) for leg in found] == ["xp2", "xq2", "yp1", "z", "zq", "yq"]
