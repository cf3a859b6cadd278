"""One run's work folder, and the commands that run in it.

Each command has a container of its own, so none of its processes is alive when its files are judged.
"""

import posixpath
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain, takewhile
from pathlib import Path
from threading import Event
from typing import Any

from closeout.adapters.containers import images
from closeout.adapters.containers.confinement import create_container, create_network, limits_of
from closeout.adapters.containers.engine import Engine, Lease, Limits, RunnerFault, faults, lease
from closeout.adapters.containers.files import Files
from closeout.adapters.containers.reach import RunningContainer
from closeout.adapters.containers.scan import FolderScan, scan, unexcused
from closeout.adapters.containers.services import NO_DNS, start_services
from closeout.adapters.containers.watch import RunEnded, StreamWatcher
from closeout.adapters.process.supervise import GRACE_SECONDS, Exit
from closeout.core.model.errors import Unreadable
from closeout.core.model.items import Container
from closeout.core.model.wording import code
from closeout.formats.archives import ArchiveMember, write_tar

WORK = "/workspace"
HOME = "/closeout-home"
USER = 1000


@dataclass(frozen=True)
class SandboxCommand:
    argv: Sequence[str]
    timeout_seconds: float  # The first command's also covers pulling, building and starting services.
    cwd: str = "."
    env: Mapping[str, str] = field(default_factory=dict)
    wanted: Sequence[str] = ()  # Patterns of the files to bring back.
    setup: bool = False  # A setup step, whose untracked files are allowed from then on.


@dataclass(frozen=True)
class SandboxResult:
    exit: Exit
    changed: tuple[str, ...] = ()  # Tracked files.
    untracked: tuple[str, ...] = ()  # Untracked files that no rule allows.
    problems: tuple[str, ...] = ()  # Sentences. Each fails the run.


@contextmanager
def open_sandbox(
    engine: Engine, container: Container, dockerfile: str | None, files: Files, excused: Sequence[str]
) -> Iterator["Sandbox"]:
    """`dockerfile` is the pinned commit's text. Opening, running and closing can raise `RunnerFault`."""
    if container.dockerfile and dockerfile is None:
        raise Unreadable(f"the pinned commit has no Dockerfile {code(container.dockerfile, 300)}")
    with lease(engine) as leased:
        yield Sandbox(leased, container, limits_of(container, engine.ceiling), dockerfile, files, excused)


@dataclass
class Sandbox:
    _lease: Lease
    _container: Container
    _limits: Limits
    _dockerfile: str | None
    _files: Files
    _excused: Sequence[str]
    _prepared: Exit | str | None = None  # The image, or why there is none.
    _networks: list[str] = field(default_factory=list)
    _last: FolderScan | None = None
    _leftovers: set[str] = field(default_factory=set)
    _filled: bool = False
    running: RunningContainer | None = None  # While a command runs, for another thread to reach into.

    def run(
        self, command: SandboxCommand, output: Callable[[bytes], None], cancelled: Event, into: Path
    ) -> SandboxResult:
        """Runs a command, and copies wanted files to `into`. `output` gets empty pieces during silence."""
        watch = StreamWatcher(time.monotonic() + command.timeout_seconds, cancelled, output)
        if self._prepared is None:
            try:
                self._prepared = self._prepare(watch)
            except RunEnded as ended:
                self._prepared = ended.exit
        if isinstance(self._prepared, Exit):
            return SandboxResult(self._prepared)
        if cancelled.is_set():
            return SandboxResult(Exit("cancelled"))
        if not self._has_folder(command.cwd):  # The engine would create it.
            return SandboxResult(Exit("exited", 127, f"the folder {code(command.cwd, 300)} does not exist"))
        with faults("the container could not be run"):
            id = self._create(self._prepared, command)
            exit = self._execute(id, watch)
        try:
            with faults("the container's files could not be read"):
                return self._judge(id, command, exit, cancelled, into)
        except (Unreadable, RunnerFault) as error:
            # A command can leave files that cannot be copied. That must not turn its failure into a fault.
            failed = exit.ending == "timeout" or (exit.ending == "exited" and exit.code != 0)
            if isinstance(error, RunnerFault) and not failed:
                raise
            if cancelled.is_set():
                return SandboxResult(Exit("cancelled"))
            return SandboxResult(exit, problems=(f"the work folder cannot be judged: {error}",))

    def _prepare(self, watch: StreamWatcher) -> str:
        container = self._container
        if container.network == "bridge":
            with faults("the run's network could not be created"):
                self._networks.append(create_network(self._lease, internal=False))
        if container.image:
            image = images.present(self._lease, container.image, watch)
        else:
            dockerfile = self._dockerfile or ""
            image = images.build(self._lease, dockerfile, self._files, self._network(), self._limits, watch)
        for volume in (image.get("Config") or {}).get("Volumes") or ():
            if posixpath.normpath("/" + volume.lstrip("/")).startswith(f"{WORK}/"):
                problem = f"the image's volume {code(volume, 300)} would hide files of the commit"
                raise RunEnded(Exit("exited", 126, problem))
        if container.services:
            self._networks.append(start_services(self._lease, container.services, self._limits, watch))
        return str(image["Id"])

    def _network(self) -> str:
        return self._networks[0] if self._networks else "none"

    def _has_folder(self, cwd: str) -> bool:
        path = posixpath.normpath(cwd)
        folders = self._last.folders if self._last else self._files.folders
        found = self._last.found if self._last else self._files.tracked
        return path == "." or path in folders or (path in found and found[path].kind == "symlink")

    def _create(self, image: str, command: SandboxCommand) -> str:
        from docker.types import Mount

        api, labels = self._lease.api, dict(self._lease.labels)
        host: dict[str, Any] = {
            # With `no_copy`, what the image has at these paths stays out of sight.
            "mounts": [
                Mount(path, f"{self._lease.name}-{path[1:]}", no_copy=True, labels=labels)
                for path in (WORK, HOME)
            ],
            "network_mode": self._network(),
            "dns": NO_DNS if self._container.services and self._container.network == "none" else None,
            "log_config": {"type": "none"},  # The output is read live, and cannot fill the engine's disk.
            "init": True,
        }
        id = create_container(
            self._lease,
            image,
            self._limits,
            host,
            entrypoint=list(command.argv),
            working_dir=posixpath.normpath(f"{WORK}/{command.cwd}"),
            environment={"HOME": HOME, **command.env},
            user=f"{USER}:{USER}",
            healthcheck={"test": ["NONE"]},
            stop_signal="SIGTERM",
        )
        for network in self._networks[1:]:
            api.connect_container_to_network(id, network)
        if not self._filled:
            # Unpack at `/`: in a subfolder, the engine refuses a link that points above that folder.
            folders = (ArchiveMember(path[1:], "folder") for path in (WORK, HOME))
            api.put_archive(id, "/", write_tar(chain(folders, self._files.members(f"{WORK[1:]}/")), USER))
            self._filled = True
        return id

    def _execute(self, id: str, watch: StreamWatcher) -> Exit:
        api = self._lease.api
        with closing(api.attach(id, stream=True)) as stream:
            api.start(id)
            self.running = RunningContainer(api, id)

            def until_exit() -> Iterator[bytes]:
                yield from stream
                api.wait(id, timeout=None)

            try:
                watch.follow(until_exit(), watch.output, lambda: api.stop(id, timeout=GRACE_SECONDS))
            except RunEnded as ended:
                return ended.exit
            finally:
                self.running = None
        state = api.inspect_container(id)["State"]
        if state["ExitCode"] and state["OOMKilled"]:
            problem = f"it ran out of memory; the limit is {self._limits.memory >> 20:,} MiB"
            return Exit("exited", state["ExitCode"], problem)
        return Exit("exited", state["ExitCode"])

    def _judge(
        self, id: str, command: SandboxCommand, exit: Exit, cancelled: Event, into: Path
    ) -> SandboxResult:
        pieces, _ = self._lease.api.get_archive(id, WORK, chunk_size=1 << 16)
        with closing(pieces):
            archive = takewhile(lambda _: not cancelled.is_set(), pieces)
            found = scan(archive, self._files, self._last or FolderScan(), command.wanted, into)
        untracked = found.untracked(self._files)
        if command.setup:
            self._leftovers |= untracked - (self._last.untracked(self._files) if self._last else set())
        self._last = found
        return SandboxResult(
            exit,
            changed=found.changed(self._files),
            untracked=unexcused(untracked - self._leftovers, self._files, [*self._excused, *command.wanted]),
            problems=tuple(found.problems),
        )
