"""GitHub's raw answers about one pull request, to compare with what Closeout assumes. It only reads."""

from functools import cached_property

from closeout.adapters.github import lookups, queries
from closeout.adapters.github.client import PAGE, Client, Json
from closeout.adapters.github.remote import ACTIONS, Remote

_PULL = queries.of_pull(f"""createdAt updatedAt headRefName headRefOid baseRefName
headRepository {{ databaseId }} potentialMergeCommit {{ oid }} author {queries.ACTOR}
commits(last: 100) {{ totalCount nodes {{ commit {{ oid committedDate }} }} }}
forcePushes: timelineItems(last: 100, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {{
  nodes {{ ... on HeadRefForcePushedEvent {{ createdAt }} }} }}
retargets: timelineItems(last: 1,
  itemTypes: [BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT]) {{ nodes {{ __typename }} }}
comments(last: 100) {{ nodes {{ author {queries.ACTOR} }} }}
reviews(last: 100) {{ nodes {{ body submittedAt author {queries.ACTOR} commit {{ oid committedDate }}
  comments(first: 1) {{ nodes {{ originalCommit {{ oid }} replyTo {{ id }} }} }} }} }}""")
_ISSUES = queries.of_pull("""closingIssuesReferences(first: 10) { nodes {
  body createdAt userContentEdits(first: 100) { totalCount nodes { editedAt diff } } } }""")
_QUEUE_ENTRY = queries.of_pull("mergeQueueEntry { headCommit { oid } baseCommit { oid } }")
_TIP = queries.of_repository("ref(qualifiedName: $ref) { target { oid } }")
_DEFAULT_TIP = queries.of_repository("defaultBranchRef { target { oid ... on Commit { committedDate } } }")
_RUN_FIELDS = 'query { __type(name: "WorkflowRun") { fields { name } } }'


class PullSample:
    """Each list is GitHub's newest page of it. Every read raises what `Client` raises."""

    def __init__(self, client: Client, repository: str, number: int) -> None:
        found = lookups.repository(client, repository)
        self._remote = Remote(client, found.id, found.name, ACTIONS)
        self._default_branch = found.default_branch
        self.number = number
        self.pull: Json = self._of_pull(_PULL)

    @cached_property
    def runs(self) -> list[Json]:
        """The pull request's `pull_request` runs."""
        pull = self.pull
        since = f">={pull['createdAt']}"
        listed = self._get("actions/runs", branch=pull["headRefName"], event="pull_request", created=since)
        source = (pull["headRepository"] or {}).get("databaseId")
        return [run for run in listed["workflow_runs"] if (run["head_repository"] or {}).get("id") == source]

    def default_tip(self) -> Json:
        return self._remote.query(_DEFAULT_TIP)["defaultBranchRef"]["target"]

    def push_runs(self, commit: str) -> list[Json]:
        """The runs that a push of this commit to the default branch started."""
        listed = self._get("actions/runs", branch=self._default_branch, event="push", head_sha=commit)
        return list(listed["workflow_runs"])

    def artifacts(self) -> list[Json]:
        return list(self._get("actions/artifacts")["artifacts"])

    def first_jobs(self, run: Json) -> list[Json]:
        return list(self._get(f"actions/runs/{run['id']}/attempts/1/jobs")["jobs"])

    def annotations(self, job: Json) -> list[Json]:
        return list(self._get(f"check-runs/{job['check_run_url'].rpartition('/')[2]}/annotations"))

    def permission(self, login: str) -> str:
        return str(
            self._remote.client.get(self._remote.path(f"collaborators/{login}/permission"))["permission"]
        )

    def linked_issues(self) -> list[Json]:
        return list(filter(None, self._of_pull(_ISSUES)["closingIssuesReferences"]["nodes"]))

    def queue_entry(self) -> Json:
        return self._of_pull(_QUEUE_ENTRY)["mergeQueueEntry"]

    def tip(self, branch: str) -> str | None:
        ref = self._remote.query(_TIP, ref=f"refs/heads/{branch}")["ref"]
        return str(ref["target"]["oid"]) if ref else None

    def workflow_run_fields(self) -> set[str]:
        described = self._remote.client.query(_RUN_FIELDS, {})["__type"]
        return {field["name"] for field in described["fields"]} if described else set()

    def _of_pull(self, query: str) -> Json:
        return self._remote.query(query, queries.ISSUES.name, number=self.number)["pullRequest"]

    def _get(self, path: str, **parameters: str) -> Json:
        return self._remote.client.get(self._remote.path(path), per_page=PAGE, **parameters)
