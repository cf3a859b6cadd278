"""Signing a person in with the App's OAuth client, and what their token shows."""

import base64
import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit

import requests

from closeout.adapters.github.client import TIMEOUT, BadCredentials, Client, Denied, Json, Missing
from closeout.adapters.github.lookups import repository_path
from closeout.core.model.errors import Refused, Unavailable
from closeout.core.model.wording import code


class UserToken(NamedTuple):
    token: str
    seconds: int | None  # None if the App's owner has switched expiry off.


class Reach(NamedTuple):
    """A repository that a person can read."""

    id: int
    writes: bool


def web_url(api_url: str) -> str:
    """Where the pages of the GitHub with that API are."""
    if api_url.endswith("/api/v3"):
        return api_url.removesuffix("/api/v3")
    return api_url.replace("://api.", "://", 1)


def service_urls(web_url: str) -> tuple[str, str]:
    """The API and the OIDC issuer of the GitHub whose pages are there."""
    host = urlsplit(web_url).hostname or ""
    if host == "github.com":
        return "https://api.github.com", "https://token.actions.githubusercontent.com"
    if host.endswith(".ghe.com"):
        return f"https://api.{host}", f"https://token.actions.{host}"
    return f"{web_url}/api/v3", f"{web_url}/_services/token"


@dataclass(frozen=True)
class OAuth:
    api_url: str
    client_id: str
    client_secret: str = field(repr=False)
    callback: str

    def authorize_url(self, state: str, verifier: str) -> str:
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
        query = {
            "client_id": self.client_id,
            "redirect_uri": self.callback,
            "state": state,
            "code_challenge": challenge.decode(),
            "code_challenge_method": "S256",
        }
        return f"{web_url(self.api_url)}/login/oauth/authorize?{urlencode(query)}"

    def exchange(self, given: str, verifier: str) -> UserToken:
        form = {
            "client_id": self.client_id,
            "client_secret": self.client_secret,
            "code": given,
            "redirect_uri": self.callback,
            "code_verifier": verifier,
        }
        try:
            answer = requests.post(
                f"{web_url(self.api_url)}/login/oauth/access_token",
                form,
                headers={"Accept": "application/json"},
                timeout=TIMEOUT,
                allow_redirects=False,
            )
            answer.raise_for_status()
            reply = answer.json()
        except requests.RequestException as error:
            raise Unavailable(f"GitHub did not complete the sign-in ({type(error).__name__})") from None
        if reply.get("error") == "incorrect_client_credentials":
            raise Unavailable("GitHub does not accept CLOSEOUT_CLIENT_ID and CLOSEOUT_CLIENT_SECRET")
        if "access_token" not in reply:  # A refusal comes with status 200 too.
            raise Refused(f"GitHub turned the sign-in down with {code(str(reply.get('error')))}")
        return UserToken(reply["access_token"], int(reply.get("expires_in") or 0) or None)

    def revoke(self, token: str) -> None:
        try:
            requests.delete(
                f"{self.api_url}/applications/{quote(self.client_id, safe='')}/token",
                json={"access_token": token},
                auth=(self.client_id, self.client_secret),
                timeout=TIMEOUT,
                allow_redirects=False,
            ).raise_for_status()
        except requests.RequestException as error:
            raise Unavailable(f"GitHub did not revoke a token ({type(error).__name__})") from None


def reach(client: Client, name: str) -> Reach | None:
    """The person's access to a repository, or None if it is absent or hidden. Raises BadCredentials."""
    try:
        return _reach(client.get(repository_path(name)))
    except BadCredentials:
        raise
    except (Missing, Denied):
        return None


def reachable(client: Client) -> list[Reach]:
    """The repositories that have the App, and to which the person has been given access."""
    return [
        _reach(repository)
        for installation in list(client.pages("/user/installations", "installations"))
        if not installation.get("suspended_at")
        for repository in client.pages(
            f"/user/installations/{installation['id']}/repositories", "repositories"
        )
    ]


def _reach(repository: Json) -> Reach:
    return Reach(repository["id"], bool((repository.get("permissions") or {}).get("push")))
