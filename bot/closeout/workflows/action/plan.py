"""What a job should run when no server tells it."""

from collections.abc import Iterator

from closeout.adapters.github.recording import JobSource
from closeout.adapters.ports import Commits
from closeout.core.kinds.command.results import skipped_setup
from closeout.core.kinds.registry import kind_of
from closeout.core.model import changes
from closeout.core.model.case import Case, Policies
from closeout.core.model.errors import Unreadable
from closeout.core.model.issues import Declared
from closeout.core.model.ledger import Entry, Ledger, Pin, Revision
from closeout.core.model.verdict import ItemResult
from closeout.core.observe import observe
from closeout.formats.github import comment_markers
from closeout.views.comment import MARKER
from closeout.workflows.gate.evaluate import now
from closeout.workflows.gate.policies import live_and_held, resolve_policy
from closeout.workflows.run.sinks import Plan


def plan_from_github(source: JobSource, commits: Commits) -> Plan:
    """The plan from GitHub's facts and the pin in the gate's comment, renewed by the gate's own rule."""
    facts = source.gather(Ledger())
    ledger = Ledger(_hinted(source, commits))
    pin = ledger.last(Pin)
    live, held = live_and_held(commits, facts.base_tip, pin)
    # Reading the merge base costs a fetch here, and it matters only to a pin that is behind.
    taken_in = resolve_policy(commits, facts.merge_base, held.imports) if held.digest != live.digest else live
    if pin:
        taken_in = taken_in.known_as(pin.merge_base_digest)
    case = observe(Case(Policies(live, held, taken_in.digest), ledger, facts, now()))
    skipped = [
        ItemResult(id=item.id, state="skipped", message=reason)
        for item in case.policy.items
        if kind_of(item).tasks and (reason := changes.why_skipped(case, item))
    ]
    skipped += skipped_setup(case)
    return Plan(
        case.pinned,
        facts.head,
        case.revision,
        skipped,
        facts.repository,
        source.number,
        case.pin.commit,
        facts.merge_base,
    )


def hinted_pin(source: JobSource, commits: Commits) -> list[Pin]:
    return [entry for entry in _hinted(source, commits) if isinstance(entry, Pin)]


def _hinted(source: JobSource, commits: Commits) -> Iterator[Entry]:
    """Entries made from the comment's pin marker. It can name only a policy that the base has had."""
    hints = (comment_markers.read_hint(body) for body in source.bot_comments() if body.startswith(MARKER))
    hint = next(filter(None, hints), None)
    if hint is None or hint.base != comment_markers.tag(source.base):
        return
    if hint.scenarios:
        yield Revision(key="hint:revision", at=now(), id=hint.revision, scenarios=(Declared("hinted"),))
    try:
        policy = resolve_policy(commits, hint.commit, hint.imports)
    except Unreadable:
        return
    if policy.digest != resolve_policy(commits, source.base_tip).digest and source.is_on_base(hint.commit):
        yield Pin(
            key="hint:pin",
            at=now(),
            commit=hint.commit,
            base=source.base,
            revision=hint.revision,
            digest=policy.digest,
            valid=policy.policy is not None,
            merge_base_digest=hint.merge_base_digest,
            imports=policy.imports,
        )
