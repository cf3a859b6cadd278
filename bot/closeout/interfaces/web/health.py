"""Health checks for a load balancer, and metrics for Prometheus."""

import shutil
import time

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from closeout.adapters.database import hosted_runs, overview, queue
from closeout.core.model.errors import Unavailable
from closeout.interfaces.web import messages
from closeout.interfaces.web.dependencies import AppContext
from closeout.workflows.app import metrics

LEAST_FREE = 64 * 1024**2


router = APIRouter(include_in_schema=False)


@router.get("/healthz")
async def alive() -> Response:
    """Does not check the database: a failure here restarts the App, which would not mend a database."""
    return messages.json({"status": "ok"})


@router.get("/readyz")
def ready(context: AppContext, request: Request) -> Response:
    data_dir = request.app.state.data_dir
    with context.database.writing() as connection:
        queue.backlog(connection, 0)
    if data_dir.exists() and shutil.disk_usage(data_dir).free < LEAST_FREE:
        raise Unavailable(f"the App's disk has under {LEAST_FREE // 1024**2} MB free")
    return messages.json({"status": "ready"})


@router.get("/metrics")
def measurements(context: AppContext) -> Response:
    with context.database.reading() as connection:
        metrics.DUE.set(queue.backlog(connection, time.time()))
        metrics.QUEUE_AGE.set(overview.queue_age(connection, time.time()))
        for state in ("queued", "running"):
            metrics.HOSTED.labels(state).set(hosted_runs.count(connection, state))
    return Response(generate_latest(metrics.REGISTRY), media_type=CONTENT_TYPE_LATEST)
