"""Which variables a command gets, and which values its log must not show."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from closeout.adapters.git.repository import REDIRECTIONS

_SECRET_NAME = re.compile(
    r"TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PAT|PASS|AUTH)(?:_|$)", re.I
)
_NAMES_A_PLACE = re.compile(r"_(?:FILE|PATH|DIR|SOCK)$|^GIT_CONFIG_KEY_", re.I)
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
_SHORTEST_SECRET = 6  # Masking `true` or `1` would garble the log and hide nothing.
_SHORTEST_LINE = 16
_REPORTING = re.compile(
    r"(?:GITHUB|GH)(?:_ENTERPRISE)?_TOKEN|ACTIONS_RUNTIME_TOKEN|ACTIONS_ID_TOKEN_REQUEST_.*"
)


@dataclass(frozen=True)
class Environment:
    variables: Mapping[str, str]
    secrets: frozenset[str]


def command_environment(ours: Mapping[str, str], reporting: bool = False) -> Environment:
    """A command's environment. With `reporting`, or in a workflow, it has no token to forge a run with."""
    reporting = reporting or ours.get("GITHUB_ACTIONS") == "true"
    withheld = {
        name: value
        for name, value in ours.items()
        if name.startswith("CLOSEOUT_") or (reporting and _REPORTING.fullmatch(name))
    }
    # A workflow can pass one token under several names. A short value may be equal by chance.
    tokens = [secret for secret in _secrets(withheld) if len(secret) >= _SHORTEST_LINE]
    variables = {
        name: value
        for name, value in ours.items()
        if name not in withheld and name not in REDIRECTIONS
        if not (reporting and any(token in value for token in tokens))
    }
    return Environment(variables, frozenset(s for s in _secrets(ours) if len(s) >= _SHORTEST_SECRET))


def _secrets(variables: Mapping[str, str]) -> Iterator[str]:
    for name, value in variables.items():
        yield from _URL_PASSWORD.findall(value)
        if _SECRET_NAME.search(name) and not _NAMES_A_PLACE.search(name):
            yield value.strip()
            yield from (line.strip() for line in value.splitlines() if len(line.strip()) >= _SHORTEST_LINE)
