"""The commit of the action that `init` and `upgrade` pin."""

import re

from closeout.adapters.installed import installed
from closeout.core.model.errors import WrongUsage
from closeout.core.model.wording import code, short


def check_action(action: str | None) -> None:
    if action is not None and not re.fullmatch(r"[\w-]+/[\w.-]+@[0-9a-f]{40}", action, re.ASCII):
        raise WrongUsage(f"`--action-ref` takes OWNER/REPO@SHA, with all 40 digits, and got {code(action)}")


def installed_action(command: str, otherwise: str) -> tuple[str | None, str | None]:
    """The action, and what the user must know about it. `otherwise` says what `command` omits without one."""
    repository, commit, pushed = installed()
    if repository and commit:
        unseen = f"Push Closeout's commit {short(commit)} to {repository}: the workflows fetch it from there."
        return f"{repository}@{commit}", None if pushed else unseen
    unknown = "repository" if commit else "commit"
    return None, (
        f"{otherwise}, since this copy of Closeout does not say which {unknown} it came from."
        f" Run `closeout {command} --action-ref OWNER/REPO@{commit or 'SHA'}`,"
        " naming a copy of Closeout on GitHub that your workflows can read"
    )
