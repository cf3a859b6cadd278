"""Whether an acceptance speaks for a commit that is about to be deployed."""

from closeout.core.model.acceptance import Acceptance
from closeout.core.model.wording import code, short


def why_not_for(
    acceptance: Acceptance, commit: str, tree: str | None, repository: str | None, base: str | None
) -> str | None:
    """Why it does not cover that commit. `tree` is None if git does not have the commit here.

    An author can have a commit accepted under a policy of their own, on a branch or in another repository.
    """
    if repository and repository.lower() != acceptance.repository.lower():
        return f"it is for {code(acceptance.repository)}, not {code(repository)}; see `--repo`"
    if acceptance.base != (wanted := base or acceptance.default_branch):
        return (
            f"it is under the policy of the branch {code(acceptance.base)}, not {code(wanted)}; see `--base`"
        )
    if commit == acceptance.commit or tree == acceptance.tree:
        return None
    if tree is None:
        return (
            f"it is for {short(acceptance.commit)}, and git has no {code(commit)} here to compare with that"
        )
    return f"it is for {short(acceptance.commit)}, and {short(commit)} has other files"
