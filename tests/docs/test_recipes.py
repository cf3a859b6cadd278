"""Each recipe is a whole policy that loads."""

import pytest

from tests.docs.support import DOCS, tokens
from tests.formats.policy.support import valid

RECIPES = [token for token in tokens(DOCS / "recipes.md") if token.info == "yaml"]


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: f"line {recipe.map[0] + 1}")
def test_a_recipe_loads_without_a_warning(recipe):
    loaded = valid(recipe.content)
    assert loaded.policy.items
    assert loaded.warnings == ()


def test_every_recipe_has_a_policy():
    headings = [t for t in tokens(DOCS / "recipes.md") if (t.type, t.tag) == ("heading_open", "h2")]
    assert len(RECIPES) == len(headings) > 0
