"""Does the branch really require Closeout's check, and from Closeout?"""

from collections.abc import Iterator, Sequence

from closeout.adapters.github.checks import OUR_NAMES
from closeout.adapters.github.setup import BranchRules
from closeout.core.model.wording import code
from closeout.workflows.setup.doctor.findings import Diagnosis
from closeout.workflows.setup.doctor.uses import Use

_ACTIONS_APP = 15368  # On github.com.
_RULES = "Settings > Rules"


def required(
    rules: BranchRules, base: str, name: str, uses_app: bool, app_id: int | None
) -> Iterator[Diagnosis]:
    """Checks that `base` requires the check `name`, from the right App, and no other name of ours."""
    for other in dict.fromkeys(one.name for one in rules.required):
        if other != name and OUR_NAMES.fullmatch(other):
            message = f"{code(base)} requires {code(other)}, but only {code(name)} gates it"
            yield Diagnosis("required", "problem", message, f"remove it under {_RULES}")
    sources = {one.app for one in rules.required if one.name == name}
    said, tied = f"{code(base)} requires {code(name)}", sources - {None}
    if not sources:
        source = ", with the App as its source" if uses_app else ""
        message = f"{code(base)} does not require {code(name)}, so a blocked pull request can be merged"
        fix = f"once the policy is merged, require the status check {code(name)} under {_RULES}{source}"
        yield Diagnosis("required", "problem", message, fix)
    elif uses_app:
        yield _from_the_app(said, tied, app_id)
    elif others := tied - {_ACTIONS_APP}:
        message = f"{said} from App {others.pop()}, and the gate workflow publishes as GitHub Actions"
        yield Diagnosis("required", "problem", message, f"make GitHub Actions its source under {_RULES}")
    else:
        yield Diagnosis(
            "required", "ok", f"{said}; with no App, any workflow that may write statuses can set it"
        )


def _from_the_app(said: str, tied: set[int | None], app_id: int | None) -> Diagnosis:
    fix = f"make the App its source under {_RULES}"
    if not tied:
        return Diagnosis("required", "problem", f"{said} from any source, so any writer can imitate it", fix)
    if app_id is None:
        message = f"{said} from App {tied.pop()}, which may or may not be yours"
        return Diagnosis("required", "unchecked", message, "set CLOSEOUT_APP_ID")
    if others := tied - {app_id}:
        return Diagnosis(
            "required", "problem", f"{said} from App {others.pop()}, and this is App {app_id}", fix
        )
    return Diagnosis("required", "ok", f"{said} from this App alone")


def merge_queue(rules: BranchRules, recorders: Sequence[Use]) -> Iterator[Diagnosis]:
    paths = [use.workflow.path for use in recorders if "merge_group" not in use.workflow.on]
    for path in dict.fromkeys(paths if rules.merge_queue else ()):
        message = f"the branch has a merge queue, and {path} records nothing in it"
        yield Diagnosis("recording", "problem", message, "add `merge_group` under `on`")
