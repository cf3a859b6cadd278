import subprocess
import sys

import pytest

from tests.support.tools import ROOT


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_a_few_cheap_rows():
    rows = ["policy.yaml_depth", "reports.junit_depth", "page.heads"]
    argv = [sys.executable, "-m", "tests.limits", *rows]
    done = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True, check=False)
    assert "3 of 3 limits hold" in done.stdout, done.stdout + done.stderr
