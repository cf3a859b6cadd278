"""A Gherkin scenario with no step definitions, which a model carries out in a browser."""

from closeout.core.model.values import Value, digest

BROWSER_TAG = "@browser"
MAX_CASES = 100
MAX_STEPS = 40  # Each has a picture, and a model takes only so many in one request.


class CaseStep(Value, frozen=True):
    text: str  # With its keyword, table and doc string.
    is_action: bool = False  # A `When`, or an `And` below one.
    keyword: str = ""


class BrowserCase(Value, frozen=True, kw_only=True):
    """One scenario, or one row of an outline. The rows of an outline share an id."""

    id: str  # From its `@bdd-` tag, or else from its name.
    name: str
    place: str  # The file and line, or the issue.
    steps: tuple[CaseStep, ...]
    role: str | None = None
    api: bool = False

    @property
    def key(self) -> str:
        """Equal for two cases that ask for the same thing."""
        return digest([self.id, self.steps, self.role, self.api])

    @property
    def spelled(self) -> tuple[str, ...]:
        """The steps without their keywords, as a declared scenario has them."""
        return tuple(step.text.removeprefix(step.keyword) for step in self.steps)

    @property
    def text(self) -> str:
        return "\n".join([self.name, *(step.text for step in self.steps)])
