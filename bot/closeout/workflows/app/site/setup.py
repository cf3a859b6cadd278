"""Registering the App with GitHub, once."""

import re
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec import json

from closeout.adapters.app_client.server import check_address, is_loopback
from closeout.adapters.github import manifest, oauth
from closeout.adapters.github.client import Json
from closeout.adapters.storage import credentials
from closeout.adapters.storage.credentials import Credentials
from closeout.adapters.storage.registrations import Registrations
from closeout.core.model.errors import Refused, WrongUsage
from closeout.core.model.wording import code

LONGEST_NAME = 34  # GitHub's limit.


class AppChoices(NamedTuple):
    organisation: str  # Empty for a personal account.
    public_url: str
    github_url: str


class Registration(NamedTuple):
    """What the browser is to post, and where."""

    url: str
    manifest: Json


class Done(NamedTuple):
    name: str
    install_url: str
    path: Path


class BadChoices(Refused):
    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(*problems.values())
        self.problems = problems  # By the choice's name.


@dataclass
class Setup:
    """One server's set-up. `key` is printed at start, and lets its holder choose the server's App."""

    folder: Path
    public_url: str | None  # This and `api_url` are set only if the environment fixes them.
    api_url: str | None
    start: Callable[[Credentials], None]
    key: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def registrations(self) -> Registrations:
        return Registrations(self.folder / "registrations")

    def opens_with(self, key: str) -> bool:
        return secrets.compare_digest(key.encode(), self.key.encode())

    def settled(self, choices: AppChoices) -> AppChoices:
        github_url = oauth.web_url(self.api_url) if self.api_url else choices.github_url
        return AppChoices(
            choices.organisation.strip().removeprefix("@"),
            _address(self.public_url or choices.public_url),
            _address(github_url or "github.com").removesuffix("/api/v3"),
        )

    def begin(self, choices: AppChoices, seen_at: str) -> Registration:
        """GitHub sends the browser back to `seen_at`, since the public address may not work yet."""
        credentials.check_absent(self.folder)
        if problems := _problems(choices):
            raise BadChoices(problems)
        state = secrets.token_urlsafe(24)
        self.registrations.add(state, json.encode(choices))
        if urlsplit(seen_at).netloc == urlsplit(choices.public_url).netloc:
            seen_at = choices.public_url  # A proxy may have ended TLS.
        # An App's name must be unique across GitHub. It can be changed there.
        name = f"Closeout {choices.organisation or secrets.token_hex(3)}"[:LONGEST_NAME]
        return Registration(
            manifest.form_url(choices.github_url, choices.organisation, state),
            manifest.manifest(name, choices.public_url, f"{seen_at}/setup/callback"),
        )

    def finish(self, state: str, given: str) -> Done:
        with self._lock:
            begun = self.registrations.find(state)
            if begun is None or not re.fullmatch(r"[\w-]+", given, re.ASCII):
                raise Refused("this registration did not start here; open the link that the server printed")
            choices = json.decode(begun, type=AppChoices)
            api_url, issuer = oauth.service_urls(choices.github_url)
            app = manifest.convert(self.api_url or api_url, given)
            learnt = Credentials(
                app_id=app.id,
                private_key=app.pem,
                webhook_secret=app.webhook_secret,
                client_id=app.client_id,
                client_secret=app.client_secret,
                public_url=choices.public_url,
                github_api_url=self.api_url or api_url,
                oidc_issuer=issuer,
            )
            credentials.write(self.folder, learnt)
            self.registrations.clear()
            self.start(learnt)
        return Done(app.name, manifest.install_url(app.html_url), self.folder / credentials.NAME)


def _address(typed: str) -> str:
    typed = typed.strip().rstrip("/")
    return typed if "://" in typed or not typed else f"https://{typed}"


def _problems(choices: AppChoices) -> dict[str, str]:
    problems = {}
    if not re.fullmatch(r"[\w-]{0,100}", choices.organisation, re.ASCII):
        problems["organisation"] = f"{code(choices.organisation)} is not an organisation's login"
    for name, url in (("public_url", choices.public_url), ("github_url", choices.github_url)):
        try:
            check_address(url)
            # The address goes into a header: the page's content security policy.
            if not re.fullmatch(r"[\w.:/\[\]~%-]+", url, re.ASCII):
                raise WrongUsage(f"{code(url)} has a character that cannot be in an address")
        except WrongUsage as error:
            problems[name] = str(error) if url else "an address is needed"
    if not problems and _is_local(choices.public_url) and not _is_local(choices.github_url):
        problems["public_url"] = "GitHub cannot reach this machine's own address; use a proxy's or a tunnel's"
    return problems


def _is_local(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname or "")
