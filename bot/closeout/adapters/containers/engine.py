"""The Docker engine, and the removal of whatever runs leave on it."""

import os
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

from closeout.adapters.git.local_state import Running
from closeout.core.model.errors import CloseoutError

if TYPE_CHECKING:
    from docker import APIClient

OWNER_LABEL = "closeout.owner"
RUN_LABEL = "closeout.run"

_REQUEST_SECONDS = 300  # Removing a large volume is one request.
_REMOVAL_SECONDS = 5


class RunnerFault(CloseoutError):
    """The engine failed, not the command. It says nothing about the commit."""


@dataclass(frozen=True)
class Limits:
    """For one container."""

    memory: int = 2 * 2**30  # Bytes, swap included.
    cpus: float = 2
    processes: int = 2048  # Threads count too.


@dataclass(frozen=True)
class Engine:
    owner: Path  # A folder that outlives a crash. Processes that share it clean up after one another.
    address: str | None = None  # Absent: as the environment says, with DOCKER_HOST or by default.
    ceiling: Limits | None = None  # What no policy can exceed.


@dataclass(frozen=True)
class Lease:
    """One run's use of the engine. All that it creates must carry the labels."""

    api: "APIClient"
    name: str
    labels: Mapping[str, str]


@contextmanager
def lease(engine: Engine) -> Iterator[Lease]:
    name = f"closeout-{secrets.token_hex(8)}"
    with _connect(engine) as api:
        labels = {OWNER_LABEL: _owner_id(engine.owner), RUN_LABEL: name}
        with _running(engine).holding(name):
            try:
                yield Lease(api, name, labels)
            finally:
                _remove(api, f"{RUN_LABEL}={name}", lambda _: True)


def ping(engine: Engine) -> None:
    """Raises RunnerFault unless it answers."""
    with _connect(engine) as api, faults("the Docker engine is not well"):
        api.ping()


def remove_leftovers(engine: Engine) -> None:
    """Removes what this owner's dead processes left. A live run holds a lock, which dies with it."""
    running = _running(engine)
    with _connect(engine) as api:
        _remove(api, f"{OWNER_LABEL}={_owner_id(engine.owner)}", lambda run: not running.has(run))


@contextmanager
def faults(failed: str) -> Iterator[None]:
    from docker.errors import DockerException
    from urllib3.exceptions import HTTPError

    try:
        yield
    except (DockerException, HTTPError, OSError) as error:  # The errors of `requests` are OSErrors.
        raise RunnerFault(f"{failed}: {_cause(error)}") from None


def _cause(error: BaseException) -> str:
    if explanation := getattr(error, "explanation", None):
        return str(explanation)[:500]
    while (inner := error.__cause__ or error.__context__) and not getattr(error, "strerror", None):
        error = inner
    return str(getattr(error, "strerror", None) or error)[:500]


@contextmanager
def _connect(engine: Engine) -> Iterator["APIClient"]:
    import docker

    address = engine.address or os.environ.get("DOCKER_HOST") or "the default address"
    with faults(f"no Docker engine answers at {address}; start one, or set DOCKER_HOST"):
        if engine.address:
            api = docker.APIClient(engine.address, version="auto", timeout=_REQUEST_SECONDS)
        else:
            api = docker.from_env(version="auto", timeout=_REQUEST_SECONDS).api
    with api:
        api.trust_env = False  # A proxy meant for GitHub is not the way to the engine.
        yield api


def _running(engine: Engine) -> Running:
    return Running(engine.owner / "running")


def _owner_id(folder: Path) -> str:
    """This installation's stored id. It is random, since two can share an engine, a path and a host name."""
    file = folder / "id"
    with faults(f"cannot write to {folder}"):
        if not file.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
                print(secrets.token_hex(16), file=draft, flush=True)
                os.link(draft.name, file)
        return file.read_text().strip()


def _remove(api: "APIClient", label: str, is_over: Callable[[str], bool]) -> None:
    """Removes labelled resources until none is listed, retrying while the engine is still busy with one."""
    from docker.errors import APIError

    deadline = None
    with faults("the run's containers could not be removed"):
        while removals := list(_removals(api, label, is_over)):
            refusal = None
            for remove in removals:
                try:
                    remove()
                except APIError as error:
                    refusal = refusal or error
            if refusal:
                deadline = deadline or time.monotonic() + _REMOVAL_SECONDS
                if time.monotonic() > deadline:
                    raise refusal
                time.sleep(0.1)


def _removals(api: "APIClient", label: str, is_over: Callable[[str], bool]) -> Iterator[Callable[[], object]]:
    def chosen(listed: list[dict[str, Any]] | None, key: str) -> list[str]:
        return [one[key] for one in listed or () if is_over(one["Labels"].get(RUN_LABEL, ""))]

    filters: dict[str, Any] = {"label": label}
    for id in chosen(api.containers(all=True, filters=filters), "Id"):
        yield partial(api.remove_container, id, v=True, force=True)
    for name in chosen(api.volumes(filters=filters)["Volumes"], "Name"):
        yield partial(api.remove_volume, name)
    for id in chosen(api.networks(filters=filters), "Id"):
        yield partial(api.remove_network, id)
    for id in chosen(api.images(filters=filters), "Id"):
        yield partial(api.remove_image, id, force=True)
