import argparse
import gc
import json
import shutil
import sys
import tempfile

from tests.soak.storm import soak
from tests.standin import GitHub
from tests.support.app import DATABASES

parser = argparse.ArgumentParser("python -m tests.soak", description="Soak the App in events and faults.")
parser.add_argument("--events", type=int, default=2000, help="acts by people and CI")
parser.add_argument("--pulls", type=int, default=200)
parser.add_argument("--kills", type=int, default=20)
parser.add_argument("--database", choices=DATABASES, default="postgres")
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()
if options.pulls < 1 or not 0 <= options.kills < options.events:
    parser.error("it needs a pull request, and more events than kills")

gc.set_threshold(100_000)  # The stand-in keeps every request and event, which makes collections slow.
folder = tempfile.mkdtemp(prefix="closeout-soak-")
print(f"If it fails, the App's files stay in {folder}", file=sys.stderr)
with GitHub() as github:
    figures, problems = soak(github, folder, **vars(options))
print(json.dumps({**figures, "problems": problems}, indent=2))
if problems:
    sys.exit(1)
shutil.rmtree(folder)
