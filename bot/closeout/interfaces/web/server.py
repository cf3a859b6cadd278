"""Starting and stopping the App."""

import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from closeout import __version__
from closeout.adapters.containers import Engine, Limits
from closeout.adapters.database.connection import Database, open_database
from closeout.adapters.github.app import App
from closeout.adapters.github.oauth import OAuth
from closeout.adapters.github.oidc import Issuer
from closeout.adapters.reviewers.launch import Operator
from closeout.interfaces.web import (
    api,
    connections,
    health,
    limits,
    logs,
    messages,
    openapi,
    pages,
    repository_api,
    storage,
    webhook,
)
from closeout.interfaces.web.settings import Options, Settings, once_set_up, read_settings
from closeout.workflows.app.context import Context, HostedResources
from closeout.workflows.app.hosted.pool import hosting
from closeout.workflows.app.jobs.scheduler import scheduling
from closeout.workflows.app.site.setup import Setup

DRAIN_SECONDS = 30


@dataclass(frozen=True)
class Listening:
    url: str
    server: uvicorn.Server
    listener: socket.socket
    setup_url: str | None  # The link that registers a GitHub App, while the server has none.

    def run(self) -> None:
        """Serves until `stop` is called. Requests in flight are answered first."""
        self.server.run([self.listener])

    def stop(self, *_: object) -> None:
        self.server.should_exit = True


def serve(host: str = "127.0.0.1", port: int = 8000) -> None:
    settings = read_settings()
    logs.log_as_json(settings.secrets)
    connections.allow_enough_open_files()
    with listening(settings, host, port, lambda complete: logs.log_as_json(complete.secrets)) as app:
        # Handle the signals here. uvicorn raises them again once it has stopped, and the default
        # handler would then kill the jobs that are still running.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, app.stop)
        sys.stderr.write(f"Closeout is listening on {app.url}\n")  # One write, which no log line can split.
        if app.setup_url:
            print(
                f"It has no GitHub App yet. To register one, open {app.setup_url}",
                file=sys.stderr,
                flush=True,
            )
        app.run()


@contextmanager
def listening(
    settings: Options, host: str, port: int, on_start: Callable[[Settings], None] = lambda _: None
) -> Iterator[Listening]:
    """`on_start` gets the complete settings before any work starts, which may be after set-up."""
    with (
        open_database(settings.database) as database,
        connections.bind(host, port) as listener,
        ExitStack() as work,
    ):
        port, bare, setup_url = listener.getsockname()[1], _bare(), None
        site: ASGIApp = bare
        url = _url(host, port)

        def start(complete: Settings) -> None:
            nonlocal site
            on_start(complete)
            context = context_for(complete, database, complete.public_url or url)
            work.enter_context(working(context, complete))
            site = _application(context, complete)

        async def application(scope: Scope, receive: Receive, send: Send) -> None:
            await site(scope, receive, send)

        if isinstance(settings, Settings):
            start(settings)
        else:
            api_url = settings.github_api_url if "github_api_url" in settings.model_fields_set else None
            setup = Setup(
                settings.data_dir, settings.public_url, api_url, lambda new: start(once_set_up(settings, new))
            )
            bare.include_router(pages.setup.until_set_up(setup))
            here = _url({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)
            setup_url = f"{settings.public_url or here}/setup?key={setup.key}"
        config = uvicorn.Config(
            limits.Limited(application),
            http=connections.BoundedConnection,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=bool(setup_url),  # Only set-up reads the scheme and host of a request.
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        yield Listening(url, uvicorn.Server(config), listener, setup_url)


@contextmanager
def working(context: Context, settings: Settings) -> Iterator[None]:
    with ExitStack() as work:
        work.enter_context(scheduling(context, settings.workers if "checks" in settings.queues else 0))
        if "hosted" in settings.queues:
            work.enter_context(hosting(context))
        yield


def _url(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def context_for(settings: Settings, database: Database, public_url: str) -> Context:
    return Context(
        database=database,
        github=App(
            settings.github_api_url,
            settings.app_id,
            settings.private_key.get_secret_value(),
            settings.writes_per_minute,
            settings.installation_policies,
        ),
        issuer=Issuer(settings.oidc_issuer, public_url),
        blobs=storage.blobs(settings, database.lock),
        public_url=public_url,
        host=_host(settings, database),
        sweep_minutes=settings.sweep_minutes,
        retention_days=settings.retention_days,
    )


def _site(context: Context, settings: Settings) -> pages.Site:
    oauth = None
    if settings.client_id and settings.client_secret:
        secret, callback = settings.client_secret.get_secret_value(), f"{context.public_url}/sign-in/callback"
        oauth = OAuth(settings.github_api_url, settings.client_id, secret, callback)
    # Cookies are sealed with the private key, which every machine has. A new key signs everyone out.
    return pages.Site(context, oauth, settings.private_key.get_secret_value().strip().encode())


def _host(settings: Settings, database: Database) -> HostedResources:
    folder = settings.data_dir / "hosted"
    ceiling = Limits(settings.hosted_memory_mb * 2**20, settings.hosted_cpus)
    return HostedResources(
        slots=settings.hosted_concurrency if settings.hosted_runs else 0,
        engine=Engine(folder / "containers", settings.docker_host, ceiling),
        network=settings.hosted_network,
        logs=storage.live_logs(settings, database),
        reviewers=settings.hosted_reviewers,
        operator=Operator(settings.reviewer_variables),
    )


def _bare() -> FastAPI:
    app = FastAPI(
        title="Closeout",
        version=__version__,
        description=openapi.ABOUT,
        openapi_url=None,  # `openapi.router` serves it.
        redirect_slashes=False,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    messages.handle_errors(app)
    return app


def _application(context: Context, settings: Settings) -> ASGIApp:
    app = _bare()
    app.state.context, app.state.site = context, _site(context, settings)
    app.state.data_dir = settings.data_dir
    for router in (api.router, repository_api.router, openapi.router, health.router, pages.router):
        app.include_router(router)
    for status in (404, 405):
        app.add_exception_handler(status, pages.addresses.unknown)
    return webhook.WebhookReceiver(app, context, settings)
