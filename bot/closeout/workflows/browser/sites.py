"""The site of a browser item in each place: a checkout, a container, or wherever it is deployed."""

import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from closeout.adapters.browser.gateway import connect_directly, connect_publicly
from closeout.adapters.browser.sites import ROLE_SCRIPT, ROLE_SECONDS, SiteUnderTest, serving, why_failed
from closeout.adapters.containers import Engine, SandboxCommand, open_sandbox
from closeout.adapters.os_text import native
from closeout.adapters.process.log import BoundedLog
from closeout.adapters.process.services import why_down
from closeout.adapters.process.supervise import Exit, execute
from closeout.adapters.reviewers import programs, workspace
from closeout.adapters.reviewers.launch import Fault
from closeout.core.kinds.browser.guards import origin_of
from closeout.core.kinds.browser.item import BrowserItem
from closeout.core.model import changes
from closeout.core.model.case import Case
from closeout.core.model.records import MAX_TIMEOUT_SECONDS
from closeout.core.model.wording import code
from closeout.formats.text import decode
from closeout.workflows.review.start import ReviewEnvironment
from closeout.workflows.run.session import Output

RunCommand = Callable[[Sequence[str], str, float, Event], Exit]  # By argv, folder, timeout and what stops it.

_MAX_STATE_BYTES = 2**20


@contextmanager
def in_folder(
    env: ReviewEnvironment, case: Case, item: BrowserItem, root: Path, output: Output
) -> Iterator[SiteUnderTest]:
    """Runs `start`, if there is one, and the roles' commands in that folder."""
    variables = programs.without_keys(env.operator)

    def run(argv: Sequence[str], cwd: str, timeout: float, stop: Event) -> Exit:
        return execute(argv, root / native(cwd), variables, timeout, output, stop)

    site = SiteUnderTest(connect_directly, partial(_sign_in, root, variables, item.url, env.cancelled))
    cause = why_down(item.url)
    if item.start is None:
        if cause:
            raise Fault(f"{code(item.url)} is not up ({cause}); start it, or give the item a `start` command")
        yield site
        return
    if cause is None:
        raise Fault(
            f"something already answers at {code(item.url)}; stop it, so that `start` serves the head"
        )
    with _started(env, case, item, run, partial(why_down, item.url)):
        yield site


@contextmanager
def deployed(env: ReviewEnvironment, case: Case, item: BrowserItem) -> Iterator[SiteUnderTest]:
    """A site that is already up. Roles' commands run in a copy of the base, so no code of the head runs."""
    with TemporaryDirectory(prefix="closeout-base-") as scratch:
        if item.roles:
            with env.files(case.pin.commit) as base:
                workspace.copy(Path(scratch), base, base.tracked, runnable=True)
        with in_folder(env, case, item, Path(scratch), lambda _: None) as site:
            yield site


@contextmanager
def in_container(
    env: ReviewEnvironment, case: Case, item: BrowserItem, engine: Engine, output: Output
) -> Iterator[SiteUnderTest]:
    """Runs setup, `start` and the roles' commands in the item's container, with none of our variables."""
    container, origin = item.container, origin_of(item.url)
    assert container
    assert origin
    path = container.dockerfile
    pinned = env.gate.commits.read_files(case.pin.commit, [path]) if path else {}
    dockerfile = decode(pinned[path], path) if path and pinned else None
    with (
        env.files(case.facts.head) as files,
        TemporaryDirectory(prefix="closeout-") as scratch,
        ThreadPoolExecutor(1) as thread,
        open_sandbox(engine, container, dockerfile, files, ()) as sandbox,
    ):

        def run(argv: Sequence[str], cwd: str, timeout: float, stop: Event) -> Exit:
            return sandbox.run(
                SandboxCommand(argv, timeout, cwd, setup=True), output, stop, Path(scratch)
            ).exit

        def connect(host: str, port: int) -> socket.socket:
            # Every loopback address means the container's. This machine's own ports stay out of reach.
            if host not in ("127.0.0.1", "localhost"):
                return (connect_publicly if env.recorder.kind == "host" else connect_directly)(host, port)
            if sandbox.running is None:
                raise OSError("its container is not running")
            return sandbox.running.connect(port)

        def sign_in(command: str) -> tuple[Exit, bytes]:
            if sandbox.running is None:
                raise Fault("the site's container has stopped")
            argv, variables = ("sh", "-c", ROLE_SCRIPT, "sh", command), {"CLOSEOUT_URL": item.url}
            signing_in = thread.submit(sandbox.running.run, argv, variables, _MAX_STATE_BYTES)
            try:
                status, written = signing_in.result(ROLE_SECONDS)
            except TimeoutError:  # The command ends with its container.
                return Exit("timeout"), b""
            return Exit("exited", status), written

        # Pull or build the image first, so that `startTimeoutSeconds` is only the site's.
        has_relay = ("sh", "-c", "command -v bash >/dev/null || command -v nc >/dev/null")
        if failure := why_failed(run(has_relay, ".", 1800, env.cancelled)):
            raise Fault(
                f"the container needs `sh`, and `bash` or `nc`, to reach the site; the check {failure}"
            )
        with _started(env, case, item, run, partial(why_down, item.url, connect)):
            yield SiteUnderTest(connect, sign_in)


@contextmanager
def _started(
    env: ReviewEnvironment,
    case: Case,
    item: BrowserItem,
    run: RunCommand,
    why_not_up: Callable[[], str | None],
) -> Iterator[None]:
    for step in changes.setup_steps(case):
        if failure := why_failed(run(step.argv, step.cwd, step.timeout_seconds, env.cancelled)):
            raise Fault(f"the setup step {code(step.id)} {failure}")
    start = partial(run, ("sh", "-c", item.start or ""), ".", MAX_TIMEOUT_SECONDS)
    with serving(item, start, why_not_up, env.cancelled):
        yield


def _sign_in(
    root: Path, variables: Mapping[str, str], url: str, cancelled: Event, command: str
) -> tuple[Exit, bytes]:
    argv, printed = ("sh", "-c", ROLE_SCRIPT, "sh", command), BoundedLog()
    ended = execute(argv, root, {**variables, "CLOSEOUT_URL": url}, ROLE_SECONDS, printed.add, cancelled)
    return ended, printed.content()
