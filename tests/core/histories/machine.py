"""Random histories of a pull request, watched by an App that looks often and a gate that looks seldom."""

from itertools import pairwise, product

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from tests.core.histories import oracle
from tests.core.histories.observer import Observer
from tests.core.histories.people import follow_next_steps
from tests.core.histories.world import WORKFLOW, Rules, World

EVENTS = 20
ALL_RULES = [Rules(*flags) for flags in product([False, True], repeat=3)]
BY_PEOPLE = {"review", "manual", "protected-files", "threads"}
CHANGES = ["push", "retarget", "move"]
COMMANDS = [
    *(("approve", item) for item in (None, "manual", "review", "threads")),
    *[("retry", "tests"), ("repin", None), ("override", "manual")],
]
ENDINGS = [
    *[("success", "success")] * 4,
    *[("failure", "success"), ("success", "failure")] * 2,
    *[("cancelled", "cancelled"), ("success", "cancelled"), ("success", "pending"), ("failure", "pending")],
]


def event(*choices):
    """A rule with one draw, since Hypothesis spends as long on a draw as the core on a verdict."""
    lookers = ["nobody", *["app"] * 5, *["both"] * 2]
    draws = st.sampled_from([(choice, looker) for looker in reversed(lookers) for choice in choices])

    def as_rule(happen):
        def step(self, draw):
            happen(self, draw[0])
            self.look(draw[1])

        step.__name__ = happen.__name__
        return rule(draw=draws)(step)

    return as_rule


class Histories(RuleBasedStateMachine):
    """Three properties are checked at each look, and that the next steps lead to a green at the end."""

    played = 0

    @initialize(rules=st.sampled_from(ALL_RULES), follower=st.sampled_from(["app", "gate"]))
    def open(self, rules, follower):
        self.world = World(rules)
        self.app, self.gate = Observer(self.world), Observer(self.world)
        self.follower = getattr(self, follower)
        self.app.look()

    @event("cart.py", WORKFLOW, WORKFLOW, "revert", "rebase", "back")
    def push(self, change):
        self.world.push(change)

    @event(None)
    def retarget(self, _):
        self.world.retarget()

    @event(None, "tax.py", WORKFLOW)
    def move_base(self, path):
        self.world.move_base(path)

    @event(*product(["ann", "max"], ["wording", "has_scenario", "has_scenario"]))
    def edit_issue(self, edit):
        by, part = edit
        self.world.edit_issue(by, **{part: not getattr(self.world.text, part)})

    @event(*product(["max", "max", "mia", "rex"], ["APPROVED", "CHANGES_REQUESTED"]), ("puppet", "APPROVED"))
    def review(self, review):
        self.world.act(*review)

    @event(("ann", "max"), ("ann", "max"), ("ann", "mia"), ("mia", "max"))
    def dismiss(self, dismissal):
        self.world.dismiss(*dismissal)

    @event("open", "open", "delete", "delete", "ann", "max", None)
    def thread(self, what):
        if what == "open":
            self.world.open_thread("max")
        elif what == "delete":
            self.world.delete_thread()
        else:
            self.world.resolve_threads(what)

    @event(*((by, *command) for by in ("ann", "max", "ada") for command in COMMANDS))
    def command(self, command):
        self.world.act(*command)

    @event("pull_request", "push", "rerun", "rerun failed", "rerun oldest")
    def start_run(self, how):
        if how.startswith("rerun"):
            self.world.rerun(
                self.world.runs_on_head[0 if how == "rerun oldest" else -1], how == "rerun failed"
            )
        else:
            self.world.start(how)

    @event(*product([0, -1], ENDINGS))
    def end_run(self, end):
        """With none going, the newest is first run again."""
        if self.world.runs_on_head[-1].state != "pending" and end[0]:
            self.world.rerun(self.world.runs_on_head[-1])
        if going := [run for run in self.world.runs if run.state == "pending"]:
            self.world.end(going[end[0]], end[1])
        self.world.wait(60)

    def look(self, who):
        self.is_sound = False
        if who != "nobody":
            app = self.judged(self.app)
            if who == "both":
                gate = self.judged(self.gate)
                assert app ^ gate <= missed(self.app) | missed(self.gate), "the App and the gate differ"
        self.is_sound = True

    def judged(self, observer):
        """The blocked items. Another base's check has another name, so only `main` has to be right."""
        if self.world.base != "main":
            observer.observe()
            return set()
        verdict = observer.look()
        blocked = {item.id for item in verdict.blockers}
        unearned = {id for id, earned in oracle.earned(self.world).items() if not earned}
        assert not unearned - blocked - hidden(observer), "a wrong green"
        assert not (blocked - unearned) & BY_PEOPLE - missed(observer), "an honest act does not count"
        assert (verdict.decision == "accepted") == (not blocked)
        return blocked

    def teardown(self):
        if getattr(self, "is_sound", False):
            if self.world.base != "main":
                self.world.retarget()
            self.look("both")
            assert not follow_next_steps(self.world, self.follower).blockers, "a dead end"
            self.judged(self.follower)
            Histories.played += 1


def unseen(observer, first, then):
    """Whether one of the `first` events was followed by one of `then`, with no look between them."""
    log = observer.world.log
    return any(
        not _looked(observer, start, end)
        for start, one in log
        if one in first
        for end, other in log
        if other in then and start < end
    )


def _looked(observer, start, end):
    return any(start < look < end for look in observer.looks)


def hidden(observer):
    """The items that can be wrongly green, since GitHub keeps no trace of what this observer did not see."""
    world, items = observer.world, set()
    if any(t.deleted_at and not _looked(observer, t.changed_at, t.deleted_at) for t in world.threads):
        items.add("threads")
    if any(_was_on_an_unseen_diff(observer, act) for act in world.acts):
        items |= {*BY_PEOPLE - {"threads"}, "tests", "bdd"}
    return items


def _was_on_an_unseen_diff(observer, act):
    """It came and went between two looks, and the observer knows that head and base by another diff."""
    changes = [0, *(at for at, event in observer.world.log if event in CHANGES), observer.world.now + 1]
    start, end = next(span for span in pairwise(changes) if span[0] < act.at < span[1])
    others = [seen for seen in observer.looks.values() if seen[:2] == act.context[:2]]
    return not _looked(observer, start, end) and any(seen.diff != act.context.diff for seen in others)


def missed(observer):
    """The items on which this observer may differ from one that saw everything.

    It never saw a text that had the scenario; it cannot tell whether an act came before or after a deletion
    or a change of the diff, and so does not count it; or it first saw the head less than a minute ago.
    """
    items = hidden(observer)
    texts = observer.world.texts
    if any(old[2].has_scenario and not _looked(observer, old[0], new[0]) for old, new in pairwise(texts)):
        items.add("bdd")
    if _repinned_an_older_text(observer):
        items.add("bdd")
    if unseen(observer, ["delete"], ["act"]) or _missed_a_clearing_approval(observer):
        items.add("threads")
    if observer.is_settling:
        items.add("ci")
    if unseen(observer, ["act"], CHANGES) or unseen(observer, ["move"], ["act"]):
        items |= {*BY_PEOPLE, "tests", "bdd"}
    return items


def _missed_a_clearing_approval(observer):
    """It followed a thread's deletion, and was dismissed before the observer saw it."""
    world = observer.world
    return any(
        thread.deleted_at < review.at and not _looked(observer, review.at, review.dismissed_at)
        for thread, review in product(world.threads, world.reviews)
        if thread.deleted_at and review.dismissed_at
    )


def _repinned_an_older_text(observer):
    """The issue was edited before the observer heard of a `repin`. It then asks for the command again."""
    repins = [act.at for act in observer.world.acts if act.what == "repin"]
    edits = [at for at, _, _ in observer.world.texts]
    return any(repin < edit and not _looked(observer, repin, edit) for repin in repins for edit in edits)


def play(histories, seed_value, shrink=True):
    """Returns how many were played to their end."""
    Histories.played = 0
    options = settings(
        max_examples=histories,
        stateful_step_count=EVENTS,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(seed_value)(lambda: Histories()), settings=options)
    return Histories.played
