"""What a `review` item asks of the policy's other files."""

import pytest

from closeout.core.kinds.review import KIND
from closeout.core.model.items import ReviewItem
from tests.formats.policy.support import errors, valid


@pytest.mark.parametrize(
    ("skill", "places", "protected"),
    [
        (
            "careful",
            ".agents/skills/careful/SKILL.md or .acpdash/skills/careful/SKILL.md",
            {".agents/skills/careful/", ".acpdash/skills/careful/"},
        ),
        ("docs/careful", "docs/careful/SKILL.md", {"docs/careful/"}),
        ("docs/careful/SKILL.md", "docs/careful/SKILL.md", {"docs/careful/"}),
        ("docs/careful.MD", "docs/careful.MD", {"docs/careful.MD"}),
        ("careful.txt", "careful.txt", {"careful.txt"}),
    ],
)
def test_a_skill_is_protected_wherever_it_may_be(skill, places, protected):
    loaded = valid(f"version: 1\nitems:\n- id: it\n  kind: review\n  skill: {skill}\n")
    assert [(warning.line, warning.message) for warning in loaded.warnings] == [
        (5, f"the skill `{skill}` does not exist; add {places}")
    ]
    assert {pattern.lstrip("/") for pattern in loaded.files} == protected


def test_a_provider_is_built_in_or_among_the_agents():
    text = (
        "version: 1\nagents: [{provider: acme}]\nitems:\n- id: it\n  kind: review\n  providers:\n  - acme\n"
    )
    assert valid(text)
    assert errors(f"{text}  - codx\n") == [
        "8: provider `codx` is neither built in nor in `agents`; did you mean `codex`?"
    ]


@pytest.mark.parametrize(("skill", "with_folder"), [("docs/SKILL.md", True), ("docs/mySKILL.md", False)])
def test_only_a_skill_with_a_folder_is_pinned_with_it(skill, with_folder):
    pinned = KIND.pinned_file(ReviewItem(id="it", skill=skill))
    assert (pinned.with_folder, pinned.protects) == (with_folder, ["docs/" if with_folder else skill])
    assert pinned.travels
