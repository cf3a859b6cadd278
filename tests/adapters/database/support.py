import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.app import wait_for

CLOSEOUT = Path(sys.executable).with_name("closeout")


@contextmanager
def worker(app, folder, *words):
    """A `closeout worker` with the App's settings, and a data folder of its own."""
    folder.mkdir()
    own = {"CLOSEOUT_DATA_DIR": str(folder), "CLOSEOUT_PUBLIC_URL": app.url}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([CLOSEOUT, "worker", *words], env=app.environment | own, stderr=log)

    def ready():
        assert process.poll() is None, (folder / "log").read_text()
        return "is working on" in (folder / "log").read_text()

    try:
        wait_for(ready, "the worker to start")
        yield process
    finally:
        process.terminate()
        process.wait(60)
