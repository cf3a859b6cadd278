"""Pulling and building images."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from closeout.adapters.containers import buildkit
from closeout.adapters.containers.engine import Lease, Limits, RunnerFault, faults
from closeout.adapters.containers.files import Files
from closeout.adapters.containers.watch import RunEnded, StreamWatcher
from closeout.adapters.process.supervise import Exit
from closeout.core.model.wording import code
from closeout.formats.archives import ArchiveMember, write_tar
from closeout.formats.project.dockerfile import Dockerfile

if TYPE_CHECKING:
    from requests import Response

EngineMessage = dict[str, Any]

_DOCKERFILE = ".closeout.Dockerfile"
_STEP = re.compile(r"Step \d+/\d+ : (\w+)")
_BUILDKIT_EXIT = re.compile(r"exit code: (\d+)\Z")
_BUILDKIT_FAULT = re.compile(
    r"no space left on device|network bridge not found|no active session|to do request"
)


def present(lease: Lease, image: str, watch: StreamWatcher) -> EngineMessage:
    """What the engine knows of the image, which is pulled if it is absent."""
    from docker.errors import NotFound

    failed = f"the image {code(image, 200)} cannot be pulled"

    def take(message: EngineMessage) -> None:
        if "error" in message:
            raise RunnerFault(f"{failed}: {message['error']}")

    with faults(failed):
        with suppress(NotFound):
            return _inspect(lease, image)
        watch.say(f"pulling {image}")
        try:
            _follow(lease, lambda: lease.api.pull(image, stream=True, decode=True), take, watch)
        except RunEnded as ended:
            if ended.exit.ending == "timeout":
                raise RunnerFault(f"{failed} within the command's timeout") from None
            raise
        return _inspect(lease, image)


def build(
    lease: Lease, dockerfile: str, files: Files, network: str, limits: Limits, watch: StreamWatcher
) -> EngineMessage:
    """What the engine knows of the new image. A build that the files break ends the run as failed.

    Only the classic builder can limit memory, join the run's network and leave nothing behind. So BuildKit
    gets just the files that need it.
    """
    parsed = Dockerfile(dockerfile)
    with faults("the image could not be built"):
        if any(parsed.buildkit_lines()):
            _build_with_buildkit(lease, parsed, files, network, watch)
        else:
            _build_classic(lease, parsed, files, network, limits, watch)
        return _inspect(lease, lease.name)


def _build_with_buildkit(
    lease: Lease, dockerfile: Dockerfile, files: Files, network: str, watch: StreamWatcher
) -> None:
    def take(message: EngineMessage) -> None:
        watch.output(message.get("stream", "").encode(errors="replace"))
        if error := message.get("error"):
            status = _BUILDKIT_EXIT.search(error)
            if not status and _BUILDKIT_FAULT.search(error):
                raise RunnerFault(f"the image could not be built: {error}")
            raise _failed(error, int(status[1]) if status else 1)

    buildkit.check_engine(lease, dockerfile)
    # BuildKit asks its client for a registry's credentials over gRPC, so the images are pulled first.
    for image in dockerfile.images():
        present(lease, image, watch)
    context = write_tar(_context({_DOCKERFILE: dockerfile.text()}, files))
    _follow(lease, lambda: buildkit.start(lease, context, _DOCKERFILE, network != "none"), take, watch)


def _build_classic(
    lease: Lease, dockerfile: Dockerfile, files: Files, network: str, limits: Limits, watch: StreamWatcher
) -> None:
    from docker.errors import APIError

    step = ""

    def take(message: EngineMessage) -> None:
        nonlocal step
        if text := message.get("stream"):
            watch.output(text.encode(errors="replace"))
            step = found[1].upper() if (found := _STEP.match(text)) else step
        if error := message.get("error"):
            # Blame the engine only without an exit code: a RUN command can fake a `Step … FROM` line.
            status = message.get("errorDetail", {}).get("code")
            if not status and (step == "FROM" or "no space left on device" in error):
                raise RunnerFault(f"the image could not be built: {error}")
            raise _failed(error, status or 1)

    # Our labels follow each FROM, so that a failed build's layers get removed too.
    label = "LABEL " + " ".join(f"{name}={value}" for name, value in lease.labels.items())
    # The .dockerignore lists both files, so the engine drops them from the context after reading them.
    ours = {_DOCKERFILE: dockerfile.text(label), ".dockerignore": f"{_DOCKERFILE}\n.dockerignore\n"}

    def start() -> Iterable[EngineMessage]:
        return lease.api.build(
            fileobj=write_tar(_context(ours, files)),  # type: ignore[arg-type]
            custom_context=True,
            dockerfile=_DOCKERFILE,
            tag=lease.name,
            network_mode=network,
            container_limits={"memory": limits.memory, "memswap": limits.memory},
            forcerm=True,
            rm=True,
            decode=True,
            use_config_proxy=False,
        )

    try:
        _follow(lease, start, take, watch)
    except APIError as error:
        if error.status_code == 400:  # The Dockerfile does not parse.
            raise _failed(str(error.explanation), 1) from None
        raise


def _inspect(lease: Lease, image: str) -> EngineMessage:
    return dict(lease.api.inspect_image(image))  # type: ignore[no-untyped-call]


def _failed(error: str, status: int) -> RunEnded:
    return RunEnded(Exit("exited", status, f"the image did not build: {code(error, 300)}"))


def _context(ours: Mapping[str, str], files: Files) -> Iterator[ArchiveMember]:
    replaced = (_DOCKERFILE, ".dockerignore")
    yield from (member for member in files.members() if member.path.partition("/")[0] not in replaced)
    for path, text in ours.items():
        yield ArchiveMember(path, "file", len(content := text.encode()), content=[content])


def _follow(
    lease: Lease,
    start: Callable[[], Iterable[EngineMessage]],
    take: Callable[[EngineMessage], None],
    watch: StreamWatcher,
) -> None:
    """Follows a pull or build. Only closing the connection cancels one, so a hook captures the response."""
    from docker.types import CancellableStream

    watch.check()
    responses: list[Response] = []
    lease.api.hooks["response"].append(lambda response, **_: responses.append(response))
    try:
        messages = iter(start())
    finally:
        lease.api.hooks["response"].pop()
    # `CancellableStream` is only for closing: reading through it would hide the engine's errors.
    watch.follow(messages, take, CancellableStream(messages, responses[-1]).close)
