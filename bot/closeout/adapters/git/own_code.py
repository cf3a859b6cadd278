"""Making a command in a separate checkout load that checkout's code, and not the work tree's."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from closeout.adapters.git import head_paths, installed_code, linked_code
from closeout.adapters.git.linked_code import Checkouts
from closeout.adapters.os_text import exact, native

# It would write through lent packages into the work tree.
_INSTALLS_PACKAGES = re.compile(r"\b(npm|pnpm|yarn|bun) +(ci|i|install|link|rebuild)\b")
_WORD = re.compile(r"[\w./-]+")
_TASK_FILES = ("Makefile", "justfile", "package.json")
_SCRIPT_BYTES = 2**16


@dataclass
class OwnCode:
    checkouts: Checkouts
    given: Mapping[str, str]  # The variables that a command gets in the work tree.
    words: list[str]  # Of the commands that run there. They may name a Python environment.

    def link(self, argv: Sequence[str], lend: bool) -> None:
        """Prepares for the command, after setup. With `lend`, it gets the work tree's `node_modules`."""
        self.words += [*argv, *self._scripts(argv)]
        linked_code.relink(self.checkouts)
        if lend and not _INSTALLS_PACKAGES.search(" ".join(argv)):
            linked_code.lend_packages(self.checkouts)

    def variables(self) -> Mapping[str, str]:
        installs = head_paths.editable_installs(self._environments())
        moved = head_paths.redirected(self.given, installs, self.checkouts)
        return linked_code.shadowed(self.checkouts, moved)

    def why_not(self, argv: Sequence[str]) -> str | None:
        return installed_code.why_foreign(self.checkouts, argv, self._environments())

    def has_taken_an_install(self) -> bool:
        """Whether setup made a shared environment lead to this checkout, which is about to be removed."""
        environments = self._environments()
        paths = [
            *head_paths.editable_installs(environments),
            *(install.origin for install in installed_code.local_installs(environments)),
            *linked_code.global_links(self.given),
        ]
        return any(path.is_relative_to(self.checkouts.other) for path in paths)

    def _environments(self) -> list[Path]:
        """Looked up each time, since a setup step may create one."""
        return head_paths.site_packages(self.checkouts.root, self.given, self.words)

    def _scripts(self, argv: Sequence[str]) -> Iterator[str]:
        """The text of the scripts that the command may start, since they can name a Python environment."""
        for word in dict.fromkeys([*_WORD.findall(" ".join(argv)), *_TASK_FILES]):
            program = shutil.which(word, path=self.given.get("PATH", ""))
            for file in (self.checkouts.other / native(word), *([Path(program)] if program else [])):
                with suppress(OSError):
                    if file.is_file():
                        with file.open("rb") as script:
                            text = script.read(_SCRIPT_BYTES)
                        yield "" if b"\0" in text else exact(text)
