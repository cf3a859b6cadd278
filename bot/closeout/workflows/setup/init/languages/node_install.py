"""Installing a JavaScript project with npm, pnpm, Yarn or Bun."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from closeout.formats.project.loose import table, text
from closeout.workflows.setup.init.project import Folder, WorkflowStep

_SETUP_NODE = "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0"
_SETUP_PNPM = "pnpm/action-setup@fc06bc1257f339d1d5d8b3a19a8cae5388b55320 # v5.0.0"
SETUP_BUN = "oven-sh/setup-bun@0c5077e51419868618aeaa5fe8019c62421857d6 # v2.2.0"
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}


class NodeManager(NamedTuple):
    tools: Sequence[WorkflowStep]
    install: str
    execute: str  # Starts an installed program, and never downloads one.
    script: str  # Starts the script `{}`.


def top_of(folder: Folder) -> Folder:
    """In a workspace, everything is installed from the folder with the lock file."""
    return next((above for above in folder.upwards() if above.first(*_LOCKS)), folder)


def manager_of(folder: Folder) -> NodeManager:
    manifest, lock = folder.json("package.json"), folder.first(*_LOCKS)
    named, _, version = text(manifest.get("packageManager")).partition("@")
    node = _setup_node(folder)
    frozen = " --frozen-lockfile" if lock else ""
    match named or _LOCKS.get(lock or ""):
        case "pnpm":
            old = re.match(r"lockfileVersion: '?6", folder.text("pnpm-lock.yaml"))
            given = {"package_json_file": folder.at("package.json")}
            pnpm = WorkflowStep(_SETUP_PNPM, given if named else {"version": "8" if old else "10"})
            return NodeManager([pnpm, node], f"pnpm install{frozen}", "pnpm exec", "pnpm run {}")
        case "yarn" if folder.has(".yarnrc.yml") or (version and not version.startswith("1.")):
            install = "yarn install --immutable" if lock else "yarn install --no-immutable"
            return NodeManager(
                [node, WorkflowStep(run="corepack enable")], install, "yarn run", "yarn run {}"
            )
        case "yarn":
            return NodeManager([node], f"yarn install{frozen}", "yarn run", "yarn run {}")
        case "bun":
            return NodeManager(
                [node, WorkflowStep(SETUP_BUN)], f"bun install{frozen}", "bun run", "bun run {}"
            )
    install = "npm ci" if lock else "npm install --no-package-lock"
    return NodeManager([node], install, "npx --no-install", "npm run {}")


def _setup_node(folder: Folder) -> WorkflowStep:
    # Its cache turns itself on when package.json names npm, and fails unless the root has a lock file.
    return WorkflowStep(_SETUP_NODE, {**_node_version(folder), "package-manager-cache": "false"})


def _node_version(folder: Folder) -> dict[str, str]:
    for above in folder.upwards():
        if name := above.first(".nvmrc", ".node-version"):
            return {"node-version-file": above.at(name)}
    if "node" in table(folder.json("package.json"), "engines"):
        return {"node-version-file": folder.at("package.json")}
    return {"node-version": "24"}
