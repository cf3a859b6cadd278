"""`kind: review`."""

from collections.abc import Iterator

from closeout.core.kinds.kind import KeyPath, Kind, PinnedFile
from closeout.core.kinds.review.results import erased, judge
from closeout.core.model.items import PROVIDERS, ReviewItem
from closeout.core.model.owners import OWNERS_PATHS
from closeout.core.model.policy import Policy
from closeout.core.model.wording import nearest

_SKILL_FOLDERS = (".agents/skills", ".acpdash/skills")


def _unknown_providers(item: ReviewItem, policy: Policy) -> Iterator[tuple[KeyPath, str]]:
    known = dict.fromkeys([*PROVIDERS, *(agent.provider for agent in policy.agents)])
    for index, name in enumerate(item.providers):
        if name not in known:
            message = f"provider `{name}` is neither built in nor in `agents`; {nearest(name, known)}"
            yield ["providers", index], message


def _skill(item: ReviewItem) -> PinnedFile | None:
    if item.skill is None:
        return None
    paths = _skill_files(item.skill)
    # A skill's folder holds its references, and a copy in the other location could replace it.
    with_folder = paths[0].endswith("/SKILL.md")
    protects = [path.removesuffix("SKILL.md") for path in paths] if with_folder else paths
    warning = f"the skill `{item.skill}` does not exist; add {' or '.join(paths)}"
    return PinnedFile(["skill"], paths, protects, warning, with_folder, travels=True)


def _skill_files(skill: str) -> list[str]:
    """Where a skill may be: it is given as a file, a bare name, or a folder."""
    if skill.lower().endswith((".md", ".txt")):
        return [skill]
    if "/" in skill:
        return [f"{skill}/SKILL.md"]
    return [f"{folder}/{skill}/SKILL.md" for folder in _SKILL_FOLDERS]


KIND = Kind(
    "review",
    ReviewItem,
    judge,
    errors=_unknown_providers,
    pinned_file=_skill,
    protects=lambda item: OWNERS_PATHS if item.code_owners else (),
    teams=lambda item: item.teams,
    has_attempts=True,
    erased=erased,
    after_commands=True,
)
