"""What must hold of whatever a reader lets through: it can be stored, judged and shown."""

from markdown_it import MarkdownIt

from closeout.core.decide import decide
from closeout.core.model.case import Case, Policies
from closeout.core.model.ledger import Answer
from closeout.core.observe import observe
from closeout.formats import ledger
from closeout.views import comment
from tests.support.story import Story

_MARKDOWN = MarkdownIt("commonmark")


class Pull(Story):
    """A story whose policy is loaded once, since loading would take most of each execution."""

    def __init__(self, loaded):
        super().__init__(None)
        self.policies = Policies(loaded, loaded, loaded.digest, None)

    def case(self):
        self.wait(1)
        case = observe(Case(self.policies, self.ledger, self.facts, self.now))
        self.ledger = case.ledger
        return case


def stores_and_shows(pull):
    verdict = decide(pull.case())
    lines = ledger.encode(pull.ledger.entries, None)
    assert ledger.decode(b"\n".join(lines).split(b"\n"), "the ledger") == list(pull.ledger.entries)
    assert all(item.who and item.next for item in verdict.blockers), "a blocker names no next step"
    text = comment.comment(verdict)
    assert len(text.encode()) <= 65_535
    for shown in (text, *map(comment.reply, pull.ledger.all(Answer))):
        _stays_text(shown.partition("\n")[2])
    return verdict


def _stays_text(markdown):
    assert "<!-- closeout:" not in markdown, "it forges a marker"
    for line in markdown.split("\n"):
        if "<" in line and not line.startswith(("<details>", "</details>")):
            kinds = {token.type for token in _MARKDOWN.parseInline(line)[0].children}
            assert "html_inline" not in kinds, line
