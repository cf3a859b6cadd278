"""Runs commands on a commit's files in fresh containers, and judges what they did from outside."""

from closeout.adapters.containers.engine import Engine, Limits, RunnerFault, remove_leftovers
from closeout.adapters.containers.files import Files, files_from_git, files_from_tar
from closeout.adapters.containers.sandbox import Sandbox, SandboxCommand, SandboxResult, open_sandbox

__all__ = [
    "Engine",
    "Files",
    "Limits",
    "RunnerFault",
    "Sandbox",
    "SandboxCommand",
    "SandboxResult",
    "files_from_git",
    "files_from_tar",
    "open_sandbox",
    "remove_leftovers",
]
