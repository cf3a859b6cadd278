"""What happens during one case, as Closeout sees it, and the guards that every tool shares."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn
from urllib.parse import urljoin

from closeout.adapters.browser.hiding import HiddenTexts
from closeout.core.kinds.browser import guards
from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.errors import Refused
from closeout.formats.walk import Observation

MAX_TREE = 20_000  # Characters.
_MAX_LINES, _MAX_LINE = 100, 4000


@dataclass(frozen=True, kw_only=True)
class Rules:
    url: str
    origins: Collection[guards.WebOrigin]
    destructive: bool  # The policy allows this case to delete, pay and send.
    max_actions: int


@dataclass
class StepNotes:
    actions: list[str] = field(default_factory=list)
    console: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)
    done: int = 0  # The actions that were carried out.
    refusal: str | None = None
    address: str = ""
    tree: str = ""
    picture: bytes | None = None


class CapturedStep(NamedTuple):
    observation: Observation
    picture: bytes | None
    actions: int
    refusal: str | None


@dataclass
class Journal:
    case: BrowserCase
    rules: Rules
    hidden: HiddenTexts
    finished: list[StepNotes] = field(default_factory=list)
    step: StepNotes = field(default_factory=StepNotes)
    calls: int = 0
    stopped: str | None = None  # The limit that was reached.

    @property
    def is_complete(self) -> bool:
        return len(self.finished) == len(self.case.steps)

    def count_call(self) -> None:
        if self.calls == self.rules.max_actions:
            self.stopped = f"the case reached its limit of {self.calls} actions (`maxActions`)"
            raise Refused(f"{self.stopped}; stop now")
        self.calls += 1

    def did(self, action: str) -> None:
        self.step.actions.append(action)
        self.step.done += 1

    def refuse(self, what: str) -> NoReturn:
        """`what` goes into the evidence, so it must not quote the executor."""
        self.step.refusal = f"Closeout refused {what}"
        self.step.actions.append(self.step.refusal)
        raise Refused(self.step.refusal)

    def refuse_destructive(self, what: str) -> None:
        if not self.rules.destructive:
            self.refuse(f"{what}, since `allowDestructive` does not list this case")

    def address(self, method: str, path: str) -> str:
        """The URL to request, if the guards allow it."""
        url = urljoin(self.rules.url, path)
        if guards.origin_of(url) not in self.rules.origins:
            self.refuse("an address outside the origins of `url` and `allowOrigins`")
        if guards.is_destructive_request(method, url):
            self.refuse_destructive("a request that deletes, pays or sends")
        return url

    def finish_step(self) -> str:
        """Returns what the executor is to do next."""
        self.finished.append(self.step)
        self.step = StepNotes()
        if self.is_complete:
            return "That was the last step. Stop now."
        return f"Next is step {len(self.finished) + 1}: {self.case.steps[len(self.finished)].text}"

    def captured(self) -> Iterator[CapturedStep]:
        """Text is hidden only now, so that a token which a later step reveals is in no earlier one."""
        hide = self.hidden.hide

        def lines(texts: list[str]) -> tuple[str, ...]:
            more = [f"[and {len(texts) - _MAX_LINES} more]"] if len(texts) > _MAX_LINES else []
            return (*(cut(hide(text), _MAX_LINE) for text in texts[:_MAX_LINES]), *more)

        for step in self.finished:
            observation = Observation(
                actions=lines(step.actions),
                address=cut(hide(step.address), _MAX_LINE),
                accessibility_tree=tuple(cut(hide(step.tree), MAX_TREE).splitlines()),
                console=lines(step.console),
                requests=lines(step.requests),
            )
            yield CapturedStep(observation, step.picture, step.done, step.refusal and hide(step.refusal))


def cut(text: str, most: int) -> str:
    text = text.encode(errors="replace").decode()  # A page can hold half of a surrogate pair.
    return text if len(text) <= most else f"{text[:most]} [cut short]"
