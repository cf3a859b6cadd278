"""Pulling and building images."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from closeout.adapters.containers.engine import Lease, Limits, RunnerFault, faults
from closeout.adapters.containers.files import Files
from closeout.adapters.containers.watch import Ended, StreamWatcher
from closeout.adapters.process.supervise import Exit
from closeout.core.model.wording import code
from closeout.formats.archives import ArchiveMember, write_tar

if TYPE_CHECKING:
    from requests import Response

EngineMessage = dict[str, Any]

_DOCKERFILE = ".closeout.Dockerfile"
# A line with its continuations, between which comments and empty lines may stand.
_INSTRUCTION = re.compile(r"[ \t]*#.*\n|(?:.*\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*)*+(?:.*\n|\Z)")
_STEP = re.compile(r"Step \d+/\d+ : (\w+)")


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
        except Ended as ended:
            if ended.exit.ending == "timeout":
                raise RunnerFault(f"{failed} within the command's timeout") from None
            raise
        return _inspect(lease, image)


def build(
    lease: Lease, dockerfile: str, files: Files, network: str, limits: Limits, watch: StreamWatcher
) -> EngineMessage:
    """What the engine knows of the new image. A build that the files break ends the run as failed."""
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

    def start() -> Iterable[EngineMessage]:
        return lease.api.build(
            fileobj=write_tar(_context(_labelled(dockerfile, lease), files)),  # type: ignore[arg-type]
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

    with faults("the image could not be built"):
        try:
            _follow(lease, start, take, watch)
        except APIError as error:
            if error.status_code == 400:  # The Dockerfile does not parse.
                raise _failed(str(error.explanation), 1) from None
            raise
        return _inspect(lease, lease.name)


def _inspect(lease: Lease, image: str) -> EngineMessage:
    return dict(lease.api.inspect_image(image))  # type: ignore[no-untyped-call]


def _failed(error: str, status: int) -> Ended:
    return Ended(Exit("exited", status, f"the image did not build: {code(error, 300)}"))


def _labelled(dockerfile: str, lease: Lease) -> str:
    """The Dockerfile with our labels after each FROM, so that a failed build's layers get removed too."""
    label = "LABEL " + " ".join(f"{name}={value}" for name, value in lease.labels.items()) + "\n"
    instructions = _INSTRUCTION.findall(dockerfile.removeprefix("\ufeff").replace("\r\n", "\n") + "\n")
    return "".join(text + label if re.match(r"(?i)\s*FROM\s", text) else text for text in instructions)


def _context(dockerfile: str, files: Files) -> Iterator[ArchiveMember]:
    # The .dockerignore lists both files, so the engine drops them from the context after reading them.
    ours = {_DOCKERFILE: dockerfile.encode(), ".dockerignore": f"{_DOCKERFILE}\n.dockerignore\n".encode()}
    yield from (member for member in files.members() if member.path.partition("/")[0] not in ours)
    yield from (
        ArchiveMember(path, "file", len(content), content=[content]) for path, content in ours.items()
    )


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
