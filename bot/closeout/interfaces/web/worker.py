"""A process of the App that takes no requests."""

import signal
import sys
import threading
from collections.abc import Sequence

from prometheus_client import start_http_server

from closeout.adapters.database.connection import open_database
from closeout.core.model.errors import Refused, WrongUsage
from closeout.interfaces.web import logs
from closeout.interfaces.web.server import context_for, working
from closeout.interfaces.web.settings import Settings, read_settings
from closeout.workflows.app import metrics


def work(queues: Sequence[str], host: str, port: int | None) -> None:
    """Until SIGTERM or SIGINT. Running jobs finish first."""
    settings, stopping = read_settings(), threading.Event()
    if not isinstance(settings.database, str):
        raise WrongUsage("a worker needs CLOSEOUT_DATABASE_URL on PostgreSQL; on SQLite, `serve` does it all")
    if not isinstance(settings, Settings):
        raise WrongUsage("CLOSEOUT_APP_ID is not set; a worker needs the same settings as `closeout serve`")
    if settings.public_url is None:
        raise WrongUsage("CLOSEOUT_PUBLIC_URL is not set; a worker needs it for the links that it publishes")
    if "hosted" in queues and not settings.hosted_runs:
        raise WrongUsage("`--queue hosted` needs CLOSEOUT_HOSTED_RUNS=true")
    if not (chosen := tuple(queues or settings.queues)):
        raise WrongUsage("CLOSEOUT_QUEUES is `none`, so give this worker a `--queue`")
    logs.log_as_json(settings.secrets)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    if port is not None:
        try:
            start_http_server(port, host, metrics.REGISTRY)
        except (OSError, OverflowError) as error:
            raise Refused(f"cannot listen on {host} port {port}: {error}") from None
    with open_database(settings.database) as database:
        context = context_for(settings, database, settings.public_url)
        with working(context, settings.model_copy(update={"queues": chosen})):
            print(f"Closeout is working on: {', '.join(chosen)}", file=sys.stderr, flush=True)
            stopping.wait()
