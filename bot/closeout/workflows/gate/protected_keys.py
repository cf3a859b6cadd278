"""Reading the keys that `protect` names, at the merge base and at the head."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from closeout.adapters.ports import Commits
from closeout.core.model import globs
from closeout.core.model.case import KeyValues
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Facts
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.policy import ProtectedKeys
from closeout.core.model.values import digest

MAX_FILES = 50  # Each costs requests to GitHub. The rest count as changed.


def key_values(commits: Commits, facts: Facts, policies: Iterable[LoadedPolicy]) -> KeyValues:
    """A file that cannot be parsed is left out, and so counts as changed."""

    def read(commit: str, path: str, entry: ProtectedKeys) -> str:
        def load() -> str:
            from closeout.formats.project.settings_file import values_of

            data = commits.read_files(commit, [path]).get(path)
            return digest(values_of(entry.keys, path, data, except_versions=entry.except_versions))

        return commits.cached(("keys", commit, path, entry.compared), load)

    entries = [e for loaded in policies if loaded.policy for e in loaded.policy.protect]
    wanted = dict.fromkeys(
        (path, entry)
        for entry in entries
        if isinstance(entry, ProtectedKeys)
        for path in globs.matching(facts.changed_paths, [entry.path])
    )
    values = {}
    for path, entry in islice(wanted, MAX_FILES):
        with suppress(Unreadable):
            values[path, entry.compared] = read(facts.merge_base, path, entry), read(facts.head, path, entry)
    return values
