"""What a load balancer and Prometheus ask."""

import shutil
import time
from pathlib import Path

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from closeout.adapters.database import hosted_runs, overview, queue
from closeout.core.model.errors import Unavailable
from closeout.interfaces.web import messages
from closeout.workflows.app import metrics
from closeout.workflows.app.context import Context

LEAST_FREE = 64 * 1024**2


def router(context: Context, data_dir: Path) -> APIRouter:
    routes = APIRouter()

    @routes.get("/healthz")
    async def alive() -> Response:
        """A restart would not bring a database back, so this does not ask for one."""
        return messages.json({"status": "ok"})

    @routes.get("/readyz")
    def ready() -> Response:
        with context.database.writing() as connection:
            queue.backlog(connection, 0)
        if data_dir.exists() and shutil.disk_usage(data_dir).free < LEAST_FREE:
            raise Unavailable(f"the App's disk has under {LEAST_FREE // 1024**2} MB free")
        return messages.json({"status": "ready"})

    @routes.get("/metrics")
    def measurements() -> Response:
        with context.database.reading() as connection:
            metrics.DUE.set(queue.backlog(connection, time.time()))
            metrics.QUEUE_AGE.set(overview.queue_age(connection, time.time()))
            for state in ("queued", "running"):
                metrics.HOSTED.labels(state).set(hosted_runs.count(connection, state))
        return Response(generate_latest(metrics.REGISTRY), media_type=CONTENT_TYPE_LATEST)

    return routes
