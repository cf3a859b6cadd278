"""Starting a reviewer: a fresh process, an empty home, and only the variables that it needs."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import NamedTuple

from closeout.adapters.process.environment import command_environment
from closeout.adapters.process.log import BoundedLog, Masker
from closeout.adapters.process.supervise import execute
from closeout.core.model.errors import CloseoutError, WrongUsage
from closeout.core.model.wording import code, duration
from closeout.formats.review import MAX_ANSWER_BYTES

_ALWAYS = (
    *("LANG", "LC_ALL", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
    *("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy"),
)
_REDIRECTED = 'exec "$@" <"$0/stdin" >"$0/stdout"'


class Fault(CloseoutError):
    """The reviewer could not be started, or did not run to its end."""


class Cancelled(CloseoutError):
    """The review was stopped, and nothing of it is kept."""


class ReviewerReply(NamedTuple):
    answer: bytes
    model: str | None = None


class ProgramOutput(NamedTuple):
    stdout: bytes
    stderr: str
    failure: str | None  # How it ended, unless with exit 0.


@dataclass(frozen=True)
class Operator:
    """What whoever runs Closeout has set up. Nothing here comes from the repository."""

    variables: Mapping[str, str]
    checkout: Path | None = None  # A work tree that may hold the head. No program comes from it.

    def setting(self, name: str) -> str | None:
        return self.variables.get(f"CLOSEOUT_{name}") or None

    def passed_on(self, names: Iterable[str]) -> dict[str, str]:
        """Those variables, for a reviewer. `CLOSEOUT_<name>` also sets one, hidden from recorded commands."""
        named = {name: value for name in names if (value := self.setting(name) or self.variables.get(name))}
        ours = {name: value for name, value in self.variables.items() if not name.startswith("CLOSEOUT_")}
        allowed = command_environment({**ours, **named}, reporting=True).variables
        return {name: value for name, value in named.items() if name in allowed}

    def loopback_unproxied(self) -> dict[str, str]:
        """The variables with which a program reaches Closeout's own tools directly."""
        hosts = ",".join(["127.0.0.1", *self.passed_on(["NO_PROXY", "no_proxy"]).values()])
        return {"NO_PROXY": hosts, "no_proxy": hosts}

    def mask(self, text: str) -> str:
        return Masker(command_environment(self.variables).secrets).text(text)

    @property
    def timeout(self) -> int:
        text = self.setting("REVIEW_TIMEOUT") or "1800"
        if not (text.isascii() and text.isdigit() and len(text) < 7 and int(text)):
            raise WrongUsage(f"CLOSEOUT_REVIEW_TIMEOUT is {code(text)}, not a number of seconds")
        return int(text)

    @property
    def path(self) -> str:
        folders = self.variables.get("PATH", os.defpath).split(os.pathsep)
        kept = [folder for folder in folders if Path(folder).is_absolute() and not self.in_checkout(folder)]
        return os.pathsep.join(kept) or os.defpath

    def in_checkout(self, path: str) -> bool:
        return self.checkout is not None and Path(os.path.realpath(path)).is_relative_to(self.checkout)

    def program(self, name: str, advice: str) -> str:
        found = shutil.which(name, path=self.path)
        if found is None or self.in_checkout(found):
            raise Fault(f"the program {code(name)} is not on PATH outside the checkout; {advice}")
        return found


@dataclass(frozen=True)
class Launch:
    operator: Operator
    scratch: Path  # Private, and not part of what the reviewer is given.
    workspace: Path
    cancelled: Event
    timeout: int | None = None  # An item's `timeoutSeconds`, in place of the operator's.

    def folder(self, name: str) -> Path:
        (self.scratch / name).mkdir(parents=True, exist_ok=True)
        return self.scratch / name

    def run(
        self, argv: Sequence[str], stdin: bytes, variables: Mapping[str, str], cwd: Path
    ) -> ProgramOutput:
        operator, streams, stderr = self.operator, self.folder("streams"), BoundedLog()
        (streams / "stdin").write_bytes(stdin)
        (streams / "stdout").touch()
        places = {"PATH": operator.path, "HOME": str(self.folder("home")), "TMPDIR": str(self.folder("tmp"))}
        environment = {**operator.passed_on(_ALWAYS), **variables, **places, "DO_NOT_TRACK": "1"}
        shell = ("/bin/sh", "-c", _REDIRECTED, str(streams))
        timeout = self.timeout or operator.timeout
        ended = execute([*shell, *argv], cwd, environment, timeout, stderr.add, self.cancelled)
        if ended.ending == "cancelled":
            raise Cancelled("the review was cancelled, and nothing was recorded")
        failure = ended.problem or (f"exited with {ended.code}" if ended.code else None)
        if ended.ending == "timeout":
            limit = "`timeoutSeconds`" if self.timeout else "CLOSEOUT_REVIEW_TIMEOUT"
            failure = f"timed out after {duration(timeout)} ({limit})"
        with (streams / "stdout").open("rb") as stdout:
            return ProgramOutput(
                stdout.read(4 * MAX_ANSWER_BYTES), stderr.content().decode(errors="replace"), failure
            )

    def fault(self, program: str, failure: str, said: str) -> Fault:
        last = self.operator.mask(said).strip().rpartition("\n")[2]
        return Fault(f"{code(program)} {failure}{f': {code(last, 300)}' if last else ''}")
