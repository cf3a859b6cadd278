"""Builds with BuildKit through the engine's API. The Docker SDK drives only the classic builder."""

import base64
import io
import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

from closeout.adapters.containers.engine import Lease, RunnerFault
from closeout.formats.project.dockerfile import HERE_DOCUMENT, Dockerfile

_FIRST_API = (1, 39)  # Docker 18.09
_FIRST_API_WITH_HERE_DOCUMENTS = (1, 42)  # Docker 23


def check_engine(lease: Lease, dockerfile: Dockerfile) -> None:
    """Raises RunnerFault, naming the line, if the file needs more of BuildKit than the engine has."""
    version = lease.api.version()
    api = tuple(map(int, version["ApiVersion"].split(".")))
    is_docker = any(part["Name"] == "Engine" for part in version.get("Components") or ())
    switched_off = lease.api.get(f"{lease.api.base_url}/_ping").headers.get("Builder-Version") == "1"
    for number, feature in dockerfile.buildkit_lines():
        uses = f"line {number} of the Dockerfile uses {feature}, which needs BuildKit"
        if os.environ.get("DOCKER_BUILDKIT") == "0":
            raise RunnerFault(f"{uses}, but DOCKER_BUILDKIT is 0; unset it, or rewrite the line")
        if api < _FIRST_API or not is_docker or switched_off:
            raise RunnerFault(
                f"{uses}, and this engine has none; use Docker 23 or later, or rewrite the line"
            )
        if feature == HERE_DOCUMENT and api < _FIRST_API_WITH_HERE_DOCUMENTS and not dockerfile.syntax:
            raise RunnerFault(f"{uses} from Docker 23, or `# syntax=docker/dockerfile:1` as the first line")


def start(lease: Lease, context: Iterable[bytes], dockerfile: str, online: bool) -> Iterator[dict[str, Any]]:
    """The engine's messages, with BuildKit's progress as the `stream` text that the classic builder sends."""
    response = lease.api.post(
        f"{lease.api.base_url}/v{lease.api.api_version}/build",
        params={
            "version": "2",
            "dockerfile": dockerfile,
            "t": lease.name,
            "labels": json.dumps(dict(lease.labels)),
            "networkmode": "default" if online else "none",  # BuildKit joins no other network.
            "nocache": "1",  # Neither a layer nor a cache mount may come from another pull request's build.
        },
        data=context,
        headers={"Content-Type": "application/x-tar"},
        stream=True,
    )
    if not response.ok:
        raise RunnerFault(f"the image could not be built: {response.text[:500].strip()}")
    return _with_progress(map(json.loads, filter(None, response.iter_lines(None))))


def _with_progress(messages: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A trace is a `StatusResponse` of BuildKit's control.proto, which gives these field numbers."""
    announced: set[bytes] = set()
    for message in messages:
        if message.get("id") != "moby.buildkit.trace":
            yield message
            continue
        for number, content in _fields(base64.b64decode(message.get("aux") or "")):
            if number == 1:  # A step: 1 is its digest, 3 its name, 5 its start.
                step = dict(_fields(content))
                if 5 in step and step[1] not in announced:
                    announced.add(step[1])
                    yield {"stream": step.get(3, b"").decode(errors="replace") + "\n"}
            elif number == 3:  # Output: 4 is its text.
                yield {"stream": dict(_fields(content)).get(4, b"").decode(errors="replace")}


def _fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    """The strings and nested messages of a protobuf message whose other fields are all varints."""
    stream = io.BytesIO(message)
    while key := _varint(stream):
        value = _varint(stream)
        if key & 7 == 2:
            yield key >> 3, stream.read(value)


def _varint(stream: io.BytesIO) -> int:
    value = shift = 0
    while byte := stream.read(1):
        value, shift = value | (byte[0] & 0x7F) << shift, shift + 7
        if byte[0] < 0x80:
            break
    return value
