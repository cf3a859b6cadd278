"""The keys of `kind: browser`."""

from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from closeout.core.kinds.browser.guards import origin_of
from closeout.core.kinds.kind import KeyPath, PinnedFile
from closeout.core.model import policy_values as v
from closeout.core.model.items import BaseItem, Container
from closeout.core.model.policy import Policy
from closeout.core.model.wording import code


def _address(url: str) -> str:
    if origin_of(url) is None:
        raise ValueError("must name one host, with a valid port, and no wildcard, user or password")
    return url


def _origin(url: str) -> str:
    if any(mark in url.partition("://")[2].removesuffix("/") for mark in "/?#"):
        raise ValueError("must be an origin such as `https://cdn.example.com`, with no path")
    return url


SiteAddress = Annotated[v.Url, AfterValidator(_address)]
Program = Literal["codex", "claude"]


class BrowserItem(BaseItem):
    """Written cases that one model carries out in a browser, and another judges from the evidence."""

    kind: Literal["browser"] = "browser"
    url: SiteAddress = Field(description="The site. It must already answer, unless `start` is given.")
    cases: v.Some[v.Pattern] = Field((), description="Gherkin files, read from the pinned commit.")
    providers: v.Some[Program] = Field(
        ("codex", "claude"), description="Who carries out the steps: the first that is set up."
    )
    validator: Program | None = Field(None, description="Who judges. Default: the executor's provider.")
    start: v.Script | None = Field(None, description="A command that serves the head at `url`.")
    start_timeout_seconds: v.Seconds = Field(120, description="How long `url` may take to answer.")
    container: Container | None = Field(None, description="Run `start` and `roles` in a fresh container.")
    allow_origins: tuple[Annotated[SiteAddress, AfterValidator(_origin)], ...] = Field(
        (), description="Other origins that the browser may reach."
    )
    allow_destructive: tuple[v.Text, ...] = Field(
        (), description="The ids of cases that may delete, pay or send."
    )
    roles: Mapping[v.Id, v.Script] = Field(
        {}, description="Commands that write Playwright's storage state, by the name in `@role-NAME`."
    )
    when: v.WhenToWalk = Field(
        "on-script-absence",
        description="`always`, `on-script-absence`, `on-failure-or-absence`, or `sampled:N` for N percent.",
    )
    max_actions: v.Count = Field(100, description="The most tool calls for one case.")
    timeout_seconds: v.Seconds = Field(600, description="The most time for carrying out one case.")

    @property
    def executors(self) -> tuple[str, ...]:
        return self.providers

    def is_walked_by(self, hosted: Collection[str]) -> bool:
        """The App browses only a site in a container, since a policy's `url` could name the App's network."""
        return self.container is not None and not set(self.providers).isdisjoint(hosted)


def browser_items(policy: Policy) -> list[BrowserItem]:
    return [item for item in policy.items if isinstance(item, BrowserItem)]


def errors(item: BrowserItem, policy: Policy) -> Iterator[tuple[KeyPath, str]]:
    origin = origin_of(item.url)
    if item.container and not item.start:
        yield ["container"], "`container` is where `start` runs; add `start`, or remove it"
    elif item.container and origin and origin[:2] not in (("http", "127.0.0.1"), ("http", "localhost")):
        yield (
            ["url"],
            "with `container`, the site is at `http://127.0.0.1` or `http://localhost`, on any port",
        )


def dockerfile(item: BrowserItem) -> PinnedFile | None:
    path = item.container and item.container.dockerfile
    if not path:
        return None
    return PinnedFile(
        ["container", "dockerfile"], [path], [path], f"the Dockerfile {code(path)} does not exist"
    )
