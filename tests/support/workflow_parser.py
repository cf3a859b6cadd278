"""GitHub's own validator of workflows and actions, from npm. It makes no requests."""

import json
import subprocess
from pathlib import Path

from tests.support import tools


def problems(files):
    """The errors and warnings in {path: text}, as `path:line: message`. `action.yml` is read as an action."""
    tools.npm_package("@actions/languageservice")
    argv = [tools.program("node"), Path(__file__).with_suffix(".mjs"), tools.NODE_MODULES]
    texts = json.dumps({str(path): text for path, text in files.items()})
    done = subprocess.run(argv, input=texts, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return json.loads(done.stdout)
