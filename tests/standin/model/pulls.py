"""Pull requests and merge groups."""

import re

from tests.standin.model.actions import PULL_PERMISSIONS, WorkflowRun
from tests.standin.model.base import Thing, action
from tests.standin.model.checks import Checked
from tests.standin.model.git import Conflict
from tests.standin.model.issues import Issue
from tests.standin.model.reviews import Review, ReviewComment, Thread

CI = ".github/workflows/ci.yml"
CLOSES = re.compile(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +([\w.-]+/[\w.-]+)?#(\d+)")


class PullRequest(Issue, Checked):
    folder = "pull"

    def __init__(self, repository, author, title, body, head_repository, branch, base, draft):
        super().__init__(repository, author, title, body)
        self.head_repository, self.branch, self.base, self.draft = head_repository, branch, base, draft
        self.from_fork = head_repository is not repository
        self.merged = False
        self.stack_base = None  # The branch that its stack targets.
        self.reviews, self.threads, self.linked_by_hand = [], [], []
        self.linking_body = None
        self._take_head()

    @property
    def base_tip(self):
        """The live tip. `base_sha` is GitHub's snapshot, from the last push to the pull request."""
        return self.repository.branches.get(self.base, self.base_sha)

    @property
    def commits(self):
        return self.repository.git.between(self.base_sha, self.head)

    @property
    def changes(self):
        return self.repository.git.diff(self.base_sha, self.head)

    @property
    def closing_issues(self):
        """Keywords link an issue only while the base is the default branch."""
        found = []
        if self.base == self.repository.default_branch:
            for name, number in CLOSES.findall(self.body if self.linking_body is None else self.linking_body):
                repository = self.github.find_repository(name) if name else self.repository
                found.append(repository and repository.issues.get(int(number)))
        return [issue for issue in dict.fromkeys(found + self.linked_by_hand) if type(issue) is Issue]

    def reviews_for(self, viewer):
        """Only its author sees a pending review."""
        return [review for review in self.reviews if review.submitted_at or review.author is viewer]

    @action
    def push(self, files=None, message="Change more", *, by=None, **details):
        """Add a commit, and return its SHA. See Repository.commit for the details."""
        return self.head_repository.commit(self.branch, files, message, by=by or self.author, **details)

    @action
    def force_push(self, files=None, message=None, *, by=None, to=None):
        """Amend the last commit, or move the branch `to` a commit."""
        git, by = self.repository.git, self.github.user(by or self.author)
        last = git.commit(self.head)
        files = git.changed(self.head, files or {})
        sha = to or git.write_commit(files, last.parents, last.author, by.person, message or last.message)
        return self.head_repository.move(self.branch, sha, by)

    @action
    def push_from(self, checkout, revision="HEAD"):
        return self.head_repository.move(
            self.branch, self.repository.git.fetch(checkout, revision), self.author
        )

    @action
    def rebase(self, files=None, *, by=None):
        """Replay the commits on the base's tip, changing `files` in the last one."""
        git, by, tip = self.repository.git, self.github.user(by or self.author), self.base_tip
        commits = [c for c in map(git.commit, git.between(tip, self.head)) if len(c.parents) == 1]
        for commit in commits:
            merged = git.merge(tip, commit.sha, base=commit.parents[0])
            parent, tip = tip, git.write_commit(merged, [tip], commit.author, by.person, commit.message)
        if files:
            tip = git.write_commit(
                git.changed(tip, files), [parent], commit.author, by.person, commit.message
            )
        return self.head_repository.move(self.branch, tip, by)

    @action
    def update_branch(self, by=None):
        by = self.github.user(by or self.author)
        message = f"Merge branch '{self.base}' into {self.branch}"
        sha = self.repository.merge_commits(self.head, self.base_tip, by, message)
        return self.head_repository.move(self.branch, sha, by)

    @action
    def retarget(self, base, by=None, *, automatic=False):
        """GitHub does it by itself when the base branch is merged and deleted."""
        changes = {"base": {"ref": {"from": self.base}, "sha": {"from": self.base_sha}}}
        kind = "AutomaticBaseChangeSucceededEvent" if automatic else "BaseRefChangedEvent"
        self._note(kind, by, previous=self.base, current=base)
        self.base = base
        self._take_head()
        self._announce("edited", by, changes=changes)

    @action
    def join_stack(self, base=None):
        """A pull request is opened first, and then joins a stack on `base`, by default the default branch."""
        self.stack_base = base or self.repository.default_branch
        self._announce("stacked", None)

    def leave_stack(self):
        """No webhook announces it."""
        self.stack_base = None

    @action
    def reopen(self, by=None):
        self._take_head()
        super().reopen(by)

    @action
    def mark_ready(self, by=None):
        self.draft = False
        self._note("ReadyForReviewEvent", by)
        self._announce("ready_for_review", by)

    @action
    def convert_to_draft(self, by=None):
        self.draft = True
        self._note("ConvertToDraftEvent", by)
        self._announce("converted_to_draft", by)

    @action
    def merge(self, by):
        by, self.merged = self.github.user(by), True
        message = f"Merge pull request #{self.number}"
        self.merge_commit = self.repository.merge_commits(self.base_tip, self.head, by, message)
        self.close(by)
        return self.repository.move(self.base, self.merge_commit, by)

    @action
    def link(self, issue):
        """Link an issue in the sidebar, for which GitHub sends no webhook."""
        self.linked_by_hand.append(issue)
        self._note("ConnectedEvent", None)

    def hold_links(self, body=None):
        """The list of linked issues lags: it follows `body`, or this description, until released."""
        self.linking_body = self.body if body is None else body

    def release_links(self):
        """No webhook announces it."""
        self.linking_body = None

    @action
    def review(self, by, state="COMMENTED", body="", *, comments=(), commit=None):
        """Each inline comment is its text, or {"body": ..., "path": ..., "line": ...}, and opens a thread."""
        review = Review(self, self.github.user(by), state, body, commit or self.head)
        self.reviews.append(review)
        for comment in comments:
            given = {"body": comment} if isinstance(comment, str) else comment
            path = given.get("path") or self.changes[0].path
            ReviewComment(
                given.get("thread") or Thread(self, path, given.get("line", 1)), review, given["body"]
            )
        if review.submitted_at:
            review._announce("submitted", by)
            for comment in review.comments:
                comment._announce("created", by)
        return review

    def approve(self, by, body="", **details):
        return self.review(by, "APPROVED", body, **details)

    def request_changes(self, by, body="Please change this.", **details):
        return self.review(by, "CHANGES_REQUESTED", body, **details)

    def open_thread(self, by, body="Why?", **place):
        return self.review(by, comments=[{"body": body, **place}]).threads[0]

    @action
    def workflow_run(
        self,
        path=CI,
        name=None,
        jobs=None,
        *,
        event="pull_request",
        awaiting_approval=False,
        permissions=None,
    ):
        """`jobs` is {name: status or conclusion}: by default one that passed. With {} the run is queued."""
        where = {"head": self.head, "branch": self.branch, "pull": self, "event": event, "actor": self.author}
        run = WorkflowRun(self.repository, path, name, permissions=permissions or PULL_PERMISSIONS, **where)
        return run._start(jobs, awaiting_approval)

    def _take_head(self):
        self.head, self.base_sha = self.head_repository.tip(self.branch), self.repository.tip(self.base)
        self.repository.git.set_ref(f"refs/pull/{self.number}/head", self.head)
        self._test_merge()

    def _test_merge(self):
        try:
            message = f"Merge {self.head} into {self.base_tip}"
            self.merge_commit = self.repository.merge_commits(self.base_tip, self.head, self.author, message)
        except Conflict:
            self.merge_commit = None
        self.mergeable = bool(self.merge_commit)
        self.repository.git.set_ref(f"refs/pull/{self.number}/merge", self.merge_commit)

    def _synchronize(self, by, forced):
        before = self.head
        self._take_head()
        if forced:
            self._note("HeadRefForcePushedEvent", by, before=before, after=self.head)
        self._announce("synchronize", by, before=before, after=self.head)

    def _announce(self, what, by, **more):
        self.touch()
        self.repository.emit(
            "pull_request", what, by or self.author, number=self.number, pull_request=self, **more
        )


class MergeGroup(Thing, Checked):
    """An entry of a merge queue. Its commit also holds the entries ahead of it."""

    def __init__(self, pull, parent):
        super().__init__(pull.github)
        self.pull, self.repository, self.base, self.base_sha = pull, pull.repository, pull.base, parent
        message = f"Merge pull request #{pull.number}"
        self.head = self.repository.merge_commits(parent, pull.head, pull.author, message)
        self.branch = f"gh-readonly-queue/{pull.base}/pr-{pull.number}-{parent}"

    def workflow_run(self, path=CI, name=None, jobs=None):
        where = {"event": "merge_group", "branch": self.branch, "permissions": PULL_PERMISSIONS}
        return self.repository.workflow_run(
            path, name, {"test": "success"} if jobs is None else jobs, **where
        )

    @action
    def destroy(self, reason="dequeued"):
        self.repository.queues[self.base].remove(self)
        self.repository.git.set_ref(f"refs/heads/{self.branch}", None)
        self.repository.emit("merge_group", "destroyed", self.pull.author, merge_group=self, reason=reason)
        self.pull._announce("dequeued", None, reason="MANUAL")
