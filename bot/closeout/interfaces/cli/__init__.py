"""The `closeout` command."""

from closeout.interfaces.cli.group import main

__all__ = ["main"]
