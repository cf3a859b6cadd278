"""Runs the workflows to paste, and the real action.yml, under act."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

from tests.action.support import check_out
from tests.support import tools

TEMPLATES = tools.ROOT / "bot/closeout/templates/workflows"
UPLOAD = """name: upload
description: Copies the folder to where the test hands it to the stand-in.
inputs: {name: {}, path: {}, if-no-files-found: {}, overwrite: {}, retention-days: {}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {NAME: "${{ inputs.name }}", FOLDER: "${{ inputs.path }}"}
      run: cp -R "$FOLDER" "$UPLOADS/$NAME"
"""
NOTHING = """name: checkout
description: The test has made the checkout.
inputs: {ref: {}, persist-credentials: {}}
runs: {using: composite, steps: [{shell: bash, run: 'cp -R "$CHECKOUT/." .'}]}
"""
TOOLCHAIN = """name: toolchain
description: The machine's own Python and Node stand in.
inputs:
  {python-version: {}, python-version-file: {}, node-version: {}, node-version-file: {},
   package-manager-cache: {}}
runs: {using: composite, steps: [{shell: bash, run: "true"}]}
"""
# What pip, uv and npm need to reach this machine's package index.
PASSED_ON = re.compile(
    r"PATH|PYENV_.*|PIP_.*|UV_.*|SSL_CERT_.*|NODE_EXTRA_CA_CERTS|(?i:npm_config_.*|(https?|no)_proxy)"
)


def act(folder, run, event, after="", installed=None):
    """`after` holds more steps for the job. Returns its status, log lines and summary.

    Jobs that are given the same `installed` folder install the action's dependencies once between them.
    """
    home = Path(mkdtemp(dir=folder))
    check_out(home / "work", run.repository, run.sha)
    committed = home / "work" / run.path
    workflow = (committed if committed.exists() else TEMPLATES / committed.name).read_text()
    own = re.search(r"uses: (YOUR-ORG\S+)", workflow)[1]
    step = f"id: closeout\n        uses: {own}"
    if installed:
        checksum = f"$(cat '{home}'/closeout/action/*.txt | cksum | cut -d' ' -f1)"
        step = f"run: ln -s '{installed}' \"$RUNNER_TEMP/closeout-install-{checksum}\"\n      - {step}"
    (home / "workflow.yml").write_text(workflow.replace(f"uses: {own}", step) + after)
    (home / "event.json").write_text(json.dumps(event))
    (home / "uploads").mkdir()
    for name in ("action", "bot"):
        shutil.copytree(
            tools.ROOT / name, home / "closeout" / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    action = shutil.copy(tools.ROOT / "action.yml", home / "closeout")

    local = {own: home / "closeout"}
    toolchains = dict.fromkeys(("setup-python", "setup-node"), TOOLCHAIN)
    for name, text in ({"upload-artifact": UPLOAD, "checkout": NOTHING} | toolchains).items():
        (home / name).mkdir()
        (home / name / "action.yml").write_text(text)
        for uses in re.findall(rf"actions/{name}@\w+", workflow + Path(action).read_text()):
            local[uses] = home / name
    variables = {name: value for name, value in run.env.items() if name != "GITHUB_TOKEN"}
    variables |= {"UPLOADS": home / "uploads", "CHECKOUT": home / "work", "SHA_REF": run.sha}
    argv = [tools.program("act"), run.event, "-W", home / "workflow.yml", "-e", home / "event.json", "--json"]
    argv += ["-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--container-daemon-socket", "-"]
    argv += ["--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"]
    argv += ["--no-skip-checkout", "-s", f"GITHUB_TOKEN={run.token}"]
    argv += [word for name, value in variables.items() for word in ("--env", f"{name}={value}")]
    argv += [word for uses, path in local.items() for word in ("--local-repository", f"{uses}={path}")]
    environment = {name: value for name, value in os.environ.items() if PASSED_ON.fullmatch(name)}
    environment |= {"HOME": str(home), "ACT_DISABLE_VERSION_CHECK": "1"}
    done = subprocess.run(
        argv, cwd=home / "work", env=environment, capture_output=True, text=True, timeout=600, check=False
    )

    for upload in (home / "uploads").iterdir():
        run.upload(upload.name, upload)
    run.finish("failure" if done.returncode else "success")
    lines = [json.loads(line) for line in (done.stdout + done.stderr).splitlines() if line.startswith("{")]
    return SimpleNamespace(
        status=done.returncode,
        log="\n".join(line["msg"].strip() for line in lines) or done.stderr,
        summary="".join(line["content"] for line in lines if line.get("command") == "summary"),
    )
