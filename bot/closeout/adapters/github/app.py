"""Closeout as a GitHub App: who it is, where it is installed, and its tokens."""

import threading
import time
from collections.abc import Sequence
from datetime import datetime
from typing import cast

import jwt
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from github import Auth
from jwt.algorithms import RSAAlgorithm

from closeout.adapters.github.cache import Cache
from closeout.adapters.github.client import Client, Json
from closeout.adapters.github.lookups import repository_path
from closeout.adapters.github.pace import WRITES_PER_MINUTE, Pace
from closeout.adapters.github.remote import OwnAccount, Remote
from closeout.core.model.errors import Unreadable
from closeout.core.model.policy import Import

_SPARE = 300  # Seconds that a token must have left to be handed to a job.
_HOUR = 3600


class App:
    """One for the process, shared by its threads. Making it sends no request."""

    def __init__(
        self,
        api_url: str,
        app_id: int,
        private_key: str,
        writes_per_minute: int = WRITES_PER_MINUTE,
        required_policies: Sequence[Import] = (),
    ) -> None:
        self.api_url = api_url
        self.id = app_id
        self.cache = Cache()
        self._required = {_owner(policy.repository or ""): policy for policy in required_policies}
        self._tokens: dict[int, tuple[str, float]] = {}
        self._locks: dict[int, threading.Lock] = {}
        self._paces: dict[int, Pace] = {}
        self._writes_per_minute = writes_per_minute
        try:
            # Given the text, PyGithub would check the key again for each token, at 0.1 s a time.
            key = RSAAlgorithm(RSAAlgorithm.SHA256).prepare_key(private_key)
            self._auth = Auth.AppAuth(
                str(app_id), sign_func=lambda claims: jwt.encode(claims, cast("RSAPrivateKey", key), "RS256")
            )
            self._auth.create_jwt()
        except (AssertionError, AttributeError, jwt.PyJWTError, TypeError, ValueError):
            raise Unreadable("the App's private key is not an RSA private key in PEM form") from None

    def identity(self) -> OwnAccount:
        return self.cache.get("app", lambda: OwnAccount(self._ask("GET", "/app")["slug"], self.id), _HOUR)

    def page_url(self) -> str:
        """The App's own page on GitHub."""
        return self.cache.get("app page", lambda: str(self._ask("GET", "/app")["html_url"]), _HOUR)

    def installation_of(self, repository: str) -> int:
        """Raises Missing if the App is not installed on `owner/name`."""
        return int(self._ask("GET", f"{repository_path(repository)}/installation")["id"])

    def token(self, installation: int, rejected: str | None = None) -> str:
        # A lock each, so that one installation's trouble holds up no other.
        with self._locks.setdefault(installation, threading.Lock()):
            token, expires = self._tokens.get(installation, ("", 0.0))
            if token == rejected or expires - time.time() < _SPARE:
                reply = self._ask("POST", f"/app/installations/{installation}/access_tokens")
                token, expires = reply["token"], datetime.fromisoformat(reply["expires_at"]).timestamp()
                self._tokens[installation] = token, expires
            return token

    def client(self, installation: int) -> Client:
        """A new client, for one job. Close it afterwards."""
        return Client(self.api_url, self.token(installation), lambda old: self.token(installation, old))

    def pace(self, installation: int) -> Pace:
        return self._paces.setdefault(installation, Pace(self._writes_per_minute))

    def own_client(self) -> Client:
        """A new client for the `/app` endpoints, good for five minutes."""
        return Client(self.api_url, self._auth.create_jwt())

    def remote(self, client: Client, repository_id: int, name: str) -> Remote:
        required = self._required.get(_owner(name))
        return Remote(client, repository_id, name, self.identity(), self.cache, required_policy=required)

    def _ask(self, verb: str, path: str) -> Json:
        with self.own_client() as client:
            return client.send(verb, path)


def _owner(repository: str) -> str:
    """An account has one installation of the App."""
    return repository.partition("/")[0].lower()
