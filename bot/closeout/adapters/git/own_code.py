"""Making a command in a separate checkout load that checkout's code, and not the work tree's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from closeout.adapters.git import head_paths, installed_code, linked_code
from closeout.adapters.git.linked_code import Checkouts

# It would write through lent packages into the work tree.
_INSTALLS_PACKAGES = re.compile(r"\b(npm|pnpm|yarn|bun) +(ci|i|install|link|rebuild)\b")


@dataclass
class OwnCode:
    checkouts: Checkouts
    given: Mapping[str, str]  # The variables that a command gets in the work tree.
    words: list[str]  # Of the commands that run there. They may name a Python environment.

    def link(self, argv: Sequence[str], lend: bool) -> None:
        """Prepares for the command, after setup. With `lend`, it gets the work tree's `node_modules`."""
        self.words += argv
        linked_code.relink(self.checkouts)
        if lend and not _INSTALLS_PACKAGES.search(" ".join(argv)):
            linked_code.lend_packages(self.checkouts)

    def variables(self, argv: Sequence[str]) -> Mapping[str, str]:
        root, other, tracked = self.checkouts.root, self.checkouts.other, self.checkouts.tracked
        installs = head_paths.editable_installs(root, self.given, [*self.words, *argv])
        moved = head_paths.redirected(self.given, installs, root, other, tracked)
        return linked_code.shadowed(self.checkouts, moved)

    def why_not(self, argv: Sequence[str]) -> str | None:
        return installed_code.why_foreign(self.checkouts, self.given, argv)

    def has_taken_an_install(self) -> bool:
        """Whether setup made a shared environment lead to this checkout, which is about to be removed."""
        where = (self.checkouts.root, self.given, self.words)
        paths = [
            *head_paths.editable_installs(*where),
            *(install.origin for install in installed_code.local_installs(*where)),
            *linked_code.global_links(self.given),
        ]
        return any(path.is_relative_to(self.checkouts.other) for path in paths)
