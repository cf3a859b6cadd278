"""What every container is denied, and the networks that it may join."""

from typing import Any

from closeout.adapters.containers.engine import Lease, Limits, RunnerFault
from closeout.core.model.items import Container

_CPU_PERIOD = 100_000  # Microseconds.
_SHORTEST_QUOTA = 1000


def limits_of(container: Container, ceiling: Limits | None) -> Limits:
    default = Limits()
    memory = _bytes(container.memory) if container.memory else default.memory
    cpus = container.cpus or default.cpus
    if ceiling is None:
        return Limits(memory, cpus)
    return Limits(min(memory, ceiling.memory), min(cpus, ceiling.cpus), ceiling.processes)


def create_network(lease: Lease, internal: bool) -> str:
    name = f"{lease.name}-{'services' if internal else 'outside'}"
    # Give the host no address on an internal network, or containers could reach its ports.
    options = {"com.docker.network.bridge.inhibit_ipv4": "true"} if internal else None
    lease.api.create_network(name, "bridge", options, internal=internal, labels=dict(lease.labels))
    return name


def create_container(lease: Lease, image: str, limits: Limits, host: dict[str, Any], **config: Any) -> str:
    confined = lease.api.create_host_config(
        cap_drop=["ALL"],
        security_opt=["no-new-privileges"],
        mem_limit=limits.memory,
        memswap_limit=limits.memory,
        # A quota, unlike `--cpus`, may exceed the cores that the engine has.
        cpu_period=_CPU_PERIOD,
        cpu_quota=max(_SHORTEST_QUOTA, round(limits.cpus * _CPU_PERIOD)),
        pids_limit=limits.processes,
        **host,
    )
    created = lease.api.create_container(
        image, host_config=confined, labels=dict(lease.labels), use_config_proxy=False, **config
    )
    for warning in created.get("Warnings") or ():
        if "discarded" in warning:
            raise RunnerFault(f"the engine cannot enforce a limit: {warning}")
    return str(created["Id"])


def _bytes(size: str) -> int:
    size = size.lower().removesuffix("b")
    return int(size[:-1]) << {"m": 20, "g": 30}[size[-1]]
