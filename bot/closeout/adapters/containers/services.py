"""The containers that a command talks to, such as a database."""

import time
from collections.abc import Mapping

from closeout.adapters.containers import images
from closeout.adapters.containers.confinement import create_container, create_network
from closeout.adapters.containers.engine import Lease, Limits, RunnerFault, faults
from closeout.adapters.containers.watch import StreamWatcher
from closeout.core.model.items import Service
from closeout.core.model.wording import code

HEALTHY_SECONDS = 120
# Keeps DNS lookups inside the container. Old engines would forward them to the host's resolver.
NO_DNS = ["127.0.0.1"]

# Database images start as root, take over their data folder and then change user.
_CAPABILITIES = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "SETGID", "SETUID"]
_SECOND = 10**9


def start_services(
    lease: Lease, services: Mapping[str, Service], limits: Limits, watch: StreamWatcher
) -> str:
    """Starts the services, and returns their network once all are healthy.

    A failure is a runner fault, since no code of the pull request can reach them yet.
    """
    with faults("the services' network could not be created"):
        network = create_network(lease, internal=True)
    started = {}
    for name, service in services.items():
        images.present(lease, service.image, watch)
        with faults(f"the service {code(name)} could not be started"):
            started[name] = _start(lease, name, service, network, limits)
    deadline = min(watch.deadline, time.monotonic() + HEALTHY_SECONDS)
    for name, id in started.items():
        with faults(f"the service {code(name)} could not be watched"):
            if problem := _await_health(lease, id, deadline, watch):
                watch.output(lease.api.logs(id, tail=50))
                raise RunnerFault(f"the service {code(name)} {problem}")
        watch.say(f"the service {name} is up")
    return network


def _start(lease: Lease, name: str, service: Service, network: str, limits: Limits) -> str:
    api = lease.api
    log = {"type": "json-file", "config": {"max-size": "1m"}}
    test = ["CMD-SHELL", service.healthcheck] if service.healthcheck else []  # Empty: the image's, if any.
    id = create_container(
        lease,
        service.image,
        limits,
        {"network_mode": network, "dns": NO_DNS, "cap_add": _CAPABILITIES, "log_config": log},
        command=list(service.command) if service.command else None,
        environment=dict(service.env),
        healthcheck={"test": test, "interval": _SECOND, "start_period": HEALTHY_SECONDS * _SECOND},
        networking_config={"EndpointsConfig": {network: {"Aliases": [name]}}},
    )
    api.start(id)
    return id


def _await_health(lease: Lease, id: str, deadline: float, watch: StreamWatcher) -> str | None:
    while True:
        state = lease.api.inspect_container(id)["State"]
        if not state["Running"]:
            return "ran out of memory" if state["OOMKilled"] else f"exited with {state['ExitCode']}"
        if not state.get("Health") or state["Health"]["Status"] == "healthy":
            return None
        if watch.cancelled.wait(0.1):
            watch.check()
        if time.monotonic() >= deadline:
            return "did not become healthy in time"
        watch.output(b"")
