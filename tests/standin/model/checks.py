"""Check suites, check runs and commit statuses."""

from tests.standin.model.base import Thing, action, newest

UNFINISHED = ("queued", "in_progress", "waiting", "requested", "pending")
WORST_FIRST = [
    "action_required",
    "failure",
    "timed_out",
    "cancelled",
    "stale",
    "success",
    "neutral",
    "skipped",
]


def progress(runs):
    """The status and conclusion of several check runs together."""
    if all(run.status == "queued" for run in runs):
        return "queued", None
    if any(run.status != "completed" for run in runs):
        return "in_progress", None
    return "completed", min((run.conclusion for run in runs), key=WORST_FIRST.index)


class CheckSuite(Thing):
    def __init__(self, repository, sha, app, workflow_run=None):
        super().__init__(repository.github)
        self.repository, self.sha, self.app, self.workflow_run = repository, sha, app, workflow_run
        self.runs = []
        self.names_app = True  # GraphQL's `checkSuite.app` can be null.
        repository.suites.setdefault(sha, []).append(self)

    @property
    def latest_runs(self):
        return newest(self.runs, lambda run: run.name)

    @property
    def progress(self):
        run = self.workflow_run
        return (run.status, run.conclusion) if run else progress(self.latest_runs)

    @property
    def pulls(self):
        """GitHub lists no pull request that comes from a fork."""
        return [pull for pull in self.repository.open_pulls if pull.head == self.sha and not pull.from_fork]

    @property
    def branch(self):
        return next((name for name, sha in self.repository.branches.items() if sha == self.sha), None)

    @action
    def rerequest(self, by):
        self.repository.emit("check_suite", "rerequested", by, check_suite=self)


class CheckRun(Thing):
    def __init__(self, suite, name):
        super().__init__(suite.github)
        self.suite, self.repository, self.sha, self.name = suite, suite.repository, suite.sha, name
        self.status = self.conclusion = self.completed_at = None
        self.started_at = self.created_at
        self.title = self.summary = self.text = self.details_url = self.external_id = None
        self.annotations, self.actions = [], []
        self.url = f"{self.repository.url}/runs/{self.id}"
        suite.runs.append(self)

    def __repr__(self):
        return f"<CheckRun {self.name} on {self.sha[:7]}: {self.state}, {self.title!r}>"

    @property
    def state(self):
        """The conclusion, or the status while there is none."""
        return self.conclusion or self.status

    @action
    def update(self, state, **fields):
        """The state is a status, such as in_progress, or a conclusion."""
        is_new = self.status is None
        vars(self).update(fields)
        self.status, self.conclusion = (state, None) if state in UNFINISHED else ("completed", state)
        self.completed_at = self.conclusion and self.github.clock.now
        self.touch()
        self.suite.touch()
        bot = self.suite.app.bot
        if is_new:
            self.repository.emit("check_run", "created", bot, check_run=self)
        if self.conclusion:
            self.repository.emit("check_run", "completed", bot, check_run=self)
            if not self.suite.workflow_run and self.suite.progress[0] == "completed":
                self.repository.emit("check_suite", "completed", bot, check_suite=self.suite)
        return self

    @action
    def rerequest(self, by):
        self.repository.emit("check_run", "rerequested", by, check_run=self)

    @action
    def click(self, label, by):
        """Press one of the check's buttons, which GitHub shows only once it is completed."""
        buttons = {button["label"]: button["identifier"] for button in self.actions if self.conclusion}
        assert label in buttons, f"{self} shows the buttons {list(buttons)}"
        pressed = {"identifier": buttons[label]}
        self.repository.emit("check_run", "requested_action", by, check_run=self, requested_action=pressed)


class Status(Thing):
    def __init__(self, repository, sha, context, state, creator, description=None, target_url=None):
        super().__init__(repository.github)
        self.repository, self.sha, self.context, self.state = repository, sha, context, state
        self.creator, self.description, self.target_url = creator, description, target_url

    def __repr__(self):
        return f"<Status {self.context} on {self.sha[:7]}: {self.state}, {self.description!r}>"


def combined_state(statuses):
    states = {status.state for status in statuses}
    return "failure" if states & {"failure", "error"} else "success" if states == {"success"} else "pending"


class Checked:
    """The checks on the `head` of a pull request or a merge group."""

    def check(self, name="closeout"):
        """The newest check run of that name, or None."""
        return next(reversed(self.repository.check_runs(self.head, name)), None)

    def status(self, context="closeout"):
        """The newest commit status of that context, or None."""
        return next((s for s in self.repository.latest_statuses(self.head) if s.context == context), None)

    def report_check(self, name, state="success", **details):
        return self.repository.report_check(self.head, name, state, **details)

    def report_status(self, context, state="success", **details):
        return self.repository.report_status(self.head, context, state, **details)
