"""The code owners of a pull request's files, and who they are on GitHub."""

from collections import Counter

from closeout.adapters.github.access import Access
from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Facts
from closeout.core.model.owners import OWNERS_PATHS, Ownership, is_person, is_team
from closeout.core.model.values import digest
from closeout.formats.github import codeowners

# Each costs a request, and only tells whom not to name. An approver's access is always looked up.
MOST_PEOPLE = 20


def owners_file(remote: Remote, commit: str) -> tuple[str, bytes] | None:
    """Its path and content."""
    commits = RemoteCommits(remote)
    return next((file for path in OWNERS_PATHS for file in commits.read_files(commit, [path]).items()), None)


def read(access: Access, facts: Facts, fresh: bool, recheck: bool) -> Ownership:
    """From the tip of the base, as GitHub does. `fresh` reads teams again, and `recheck` people too."""
    remote, paths = access.remote, facts.changed_paths
    try:
        file = owners_file(remote, facts.base_tip)
        if file is None:
            return Ownership()
        path, data = file
        owners = remote.cached(
            ("owners", digest(data), digest(paths)),
            lambda: codeowners.owners_of(codeowners.read_rules(data, path), paths),
        )
    except Unreadable as error:
        return Ownership(problem=str(error))
    named = [owner for owner, _ in Counter(name for each in owners.values() for name in each).most_common()]
    teams = {team: access.team(team.removeprefix("@"), fresh) for team in filter(is_team, named)}
    people = list(filter(is_person, named))[:MOST_PEOPLE]
    return Ownership(
        file=path,
        owners=owners,
        teams={team: members for team, members in teams.items() if members is not None},
        without_access=frozenset(p for p in people if not access.may_write(p.removeprefix("@"), recheck)),
    )
