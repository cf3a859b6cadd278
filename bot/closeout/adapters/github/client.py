"""Requests to GitHub, and what their failures mean."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

import requests
from github import Auth, Github
from requests.utils import parse_header_links

from closeout import __version__
from closeout.adapters.github import nulls
from closeout.core.model.errors import CloseoutError, Unavailable, WrongUsage
from closeout.core.model.wording import code

API_VERSION = "2022-11-28"
TIMEOUT = 20
PAGE = 100
Json = Any
STACK = "stack { baseRefName }"
# GraphQL fields that Enterprise Server may lack, each as queries select it. Answers then come without them.
_NEWER_FIELDS = {"runAttempt": "runAttempt", "stack": STACK}


class Missing(CloseoutError):
    """GitHub has no such thing, or hides it from this token."""


class Denied(Unavailable):
    """GitHub understood the request and refused it. Only a person can change that."""


class BadCredentials(Denied):
    """The token is wrong, revoked or expired."""


class Client:
    """For one job on one thread: PyGithub keeps the pending request on a shared connection.

    It never sleeps and repeats nothing that may have been carried out. The caller decides when to try again.
    """

    def __init__(self, api_url: str, token: str | None, renew: Callable[[str], str] | None = None) -> None:
        """`renew` exchanges a token that GitHub turned down for a new one."""
        self.api_url = api_url.rstrip("/")
        url = urlsplit(self.api_url)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise WrongUsage(f"GitHub's API address must start with https://, and {code(api_url)} does not")
        # Requests left this hour, by limit (`core`, `graphql`), once known.
        self.remaining: dict[str, int] = {}
        self.sent = 0
        self._origin = f"{url.scheme}://{url.netloc}"
        self._renew = renew
        self._absent_fields: set[str] = set()
        self._connect(token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._requester.close()

    def get(self, path: str, **parameters: str | int) -> Json:
        return self._request("GET", path, parameters, None)[1]

    def pages(self, path: str, under: str | None = None, **parameters: str) -> Iterator[Json]:
        """Every item of a REST list. Some lists come `under` a key."""
        page, more = 1, True
        while more:
            headers, reply = self._request("GET", path, {**parameters, "per_page": PAGE, "page": page}, None)
            yield from reply[under] if under else reply
            page, more = page + 1, 'rel="next"' in headers.get("link", "")

    def by_cursor(self, path: str) -> Iterator[Json]:
        """Every item of a REST list whose pages have no numbers."""
        place: dict[str, str | int] = {}
        while True:
            headers, reply = self._request("GET", path, {**place, "per_page": PAGE}, None)
            yield from reply
            links = {link.get("rel"): link["url"] for link in parse_header_links(headers.get("link", ""))}
            if "next" not in links:
                return
            place = dict(parse_qsl(urlsplit(links["next"]).query))

    def location(self, path: str) -> str:
        """Where GitHub redirects a download to."""
        status, headers, text = self._once("GET", path, {}, None)
        if status != 302 or "location" not in headers:
            raise _failure(code(f"GET {path}"), status, headers, text)
        return headers["location"]

    def send(self, verb: str, path: str, body: Json = None) -> Json:
        return self._request(verb, path, {}, body)[1]

    def query(self, text: str, variables: Mapping[str, Json], optional: str | None = None) -> Json:
        """A GraphQL query's data. Hidden values under the field `optional` are null; other errors raise."""
        for name in self._absent_fields:
            text = text.replace(_NEWER_FIELDS[name], "__typename")
        body = {"query": text, "variables": variables}
        headers, reply = self._request("POST", self._requester.graphql_url, {}, body)
        undefined = {(error.get("extensions") or {}).get("fieldName") for error in reply.get("errors") or ()}
        if absent := _NEWER_FIELDS.keys() & (undefined - self._absent_fields):
            self._absent_fields |= absent
            return self.query(text, variables, optional)
        errors = [
            error
            for error in reply.get("errors") or ()
            if not (error.get("type") in ("FORBIDDEN", "NOT_FOUND") and optional in (error.get("path") or ()))
        ]
        if not errors and reply.get("data"):
            if field := next(nulls.left_out(reply["data"]), None):
                raise Unavailable(f"GitHub left {code(field)} out of its answer")
            return reply["data"]
        kinds = {error.get("type") for error in errors}
        said = code(errors[0].get("message", "") if errors else "no data", 200)
        if kinds & {"RATE_LIMITED", "RATE_LIMIT"}:
            raise _rate_limited(headers)
        if kinds == {"NOT_FOUND"}:
            raise Missing(f"GitHub answered {said}")
        if "FORBIDDEN" in kinds:
            fields = [str(step) for step in errors[0].get("path") or () if isinstance(step, str)]
            raise Denied(f"GitHub refused to show {code('.'.join(fields[-2:]))}: {said}")
        raise Unavailable(f"GitHub could not answer a query: {said}")

    def _connect(self, token: str | None) -> None:
        self._token = token
        self._requester = Github(
            auth=Auth.AppAuthToken(token) if token else None,  # `Bearer`, which suits every kind of token.
            base_url=self.api_url,
            timeout=TIMEOUT,
            user_agent=f"closeout/{__version__}",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
            api_version=API_VERSION,
        ).requester

    def _request(
        self, verb: str, path: str, parameters: dict[str, str | int], body: Json
    ) -> tuple[dict[str, str], Json]:
        status, headers, text = self._once(verb, path, parameters, body)
        if status == 401 and self._renew and self._token:
            self.close()
            self._connect(self._renew(self._token))
            status, headers, text = self._once(verb, path, parameters, body)
        # A write to a renamed repository. PyGithub follows only the 301 that a read gets.
        if status == 307 and headers.get("location", "").startswith(f"{self._origin}/"):
            status, headers, text = self._once(verb, headers["location"], parameters, body)
        request = code(f"{verb} {urlsplit(path).path}")
        if not 200 <= status < 300:
            raise _failure(request, status, headers, text)
        try:
            return headers, None if status == 204 else json.loads(text)
        except ValueError:
            raise Unavailable(f"GitHub's answer to {request} is not JSON") from None

    def _once(
        self, verb: str, path: str, parameters: dict[str, str | int], body: Json
    ) -> tuple[int, dict[str, str], str]:
        accept = {"Accept": "application/vnd.github+json"}
        self.sent += 1
        try:
            status, headers, text = self._requester.requestJson(verb, path, parameters, accept, body)
        # PyGithub raises the last two for a redirect that it will not follow.
        except (requests.RequestException, RuntimeError, AssertionError) as error:
            raise Unavailable(f"GitHub did not answer at {self._origin} ({type(error).__name__})") from error
        if (left := headers.get("x-ratelimit-remaining", "")).isdigit():
            resource = "graphql" if path == self._requester.graphql_url else "core"
            self.remaining[headers.get("x-ratelimit-resource", resource)] = int(left)
        return status, headers, text


def download(url: str, server: str) -> Iterator[bytes]:
    """Streams a URL from `Client.location`. It is signed already, so no token is sent, even from .netrc."""
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT, auth=lambda request: request) as response:
            if response.status_code != 200:
                raise Unavailable(f"GitHub's {server} answered with {response.status_code}")
            yield from response.iter_content(1 << 20)
    except requests.RequestException as error:
        raise Unavailable(f"GitHub's {server} did not answer ({type(error).__name__})") from None


class WouldWrite(Exception):
    """Raised by ReadOnlyClient at the first write, which tells the gate that GitHub is out of date."""


class ReadOnlyClient(Client):
    def send(self, verb: str, path: str, body: Json = None) -> Json:
        raise WouldWrite


def _failure(request: str, status: int, headers: Mapping[str, str], text: str) -> CloseoutError:
    try:
        message = str(json.loads(text)["message"])
    except (ValueError, KeyError, TypeError):
        message = ""
    limited = "retry-after" in headers or "rate limit" in message.lower()
    if status == 429 or (status == 403 and (limited or headers.get("x-ratelimit-remaining") == "0")):
        return _rate_limited(headers)
    said = f"GitHub answered {request} with {status}" + (f", {code(message, 200)}" if message else "")
    if status in (404, 410):
        return Missing(said)
    if status == 401:
        return BadCredentials(said)
    return Denied(said) if status in (403, 422, 451) else Unavailable(said)


def _rate_limited(headers: Mapping[str, str]) -> Unavailable:
    wait = 60.0
    if (after := headers.get("retry-after", "")).isdigit():
        wait = float(after)
    elif headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        wait = int(headers["x-ratelimit-reset"]) - time.time()
    return Unavailable("GitHub's rate limit is used up", retry_after=max(wait, 1.0))
