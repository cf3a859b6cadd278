"""A client of the App's API, and the identity that a GitHub Actions job shows it."""

import ipaddress
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO
from urllib.parse import SplitResult, urlsplit

import msgspec
from msgspec.structs import replace

from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import Refused, Unavailable, Unreadable, WrongUsage
from closeout.core.model.records import RunRecord
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.verdict import Verdict
from closeout.core.model.wording import code
from closeout.formats.api import bodies
from closeout.formats.media import Attachment
from closeout.formats.review import Receipt

TIMEOUTS = (10, 300)  # To connect, and to answer: the App reads a large report before it does.
UPLOAD_WAIT = 120.0  # Seconds in all that one file waits for an App that says when to try again.


class BadRequest(Refused):
    """The App answered with HTTP 400, which is its status for wrong usage."""


@dataclass(frozen=True)
class MergeGroup:
    head: str


@dataclass(frozen=True)
class Server:
    """One pull request, or one merge group, on the App. `token` is asked before each request."""

    url: str
    token: Callable[[], str | None]
    repository: str
    number: int | MergeGroup

    def __post_init__(self) -> None:
        check_address(self.url)
        check_repository(self.repository)

    def pin(self) -> bodies.CurrentPin:
        return bodies.decode(self._call("GET", "pin"), bodies.CurrentPin, f"the pin from {self.url}")

    def verdict(self) -> Verdict:
        return bodies.decode(self._call("GET", "verdict"), Verdict, f"the verdict from {self.url}")

    def report(self) -> str:
        return self._call("GET", "report").decode()

    def admit(self, record: RunRecord) -> None:
        self._call("POST", "runs", msgspec.json.encode(replace(record, outcome=None)))

    def finish(self, record: RunRecord, blobs: Blobs) -> RunRecord:
        """Uploads its files, then the record. Returns it as the App has summarised it."""
        if outcome := record.outcome:
            for digest in outcome.files:
                self._upload(f"runs/{record.id}/files", blobs, digest)
            bare = tuple(report.bare for report in outcome.reports)
            record = replace(record, outcome=replace(outcome, reports=bare))
        answer = self._call("PUT", f"runs/{record.id}", msgspec.json.encode(record))
        return bodies.decode(answer, RunRecord, f"the record from {self.url}")

    def submit(
        self,
        ids: Sequence[str],
        commit: str | None = None,
        revision: str | None = None,
        streams: Mapping[str, str] | None = None,
    ) -> None:
        body = bodies.NewSubmission(
            ids=tuple(ids), commit=commit, revision=revision, streams=dict(streams) if streams else None
        )
        self._call("POST", "submissions", msgspec.json.encode(body))

    def attach(self, commit: str, attachments: Sequence[Attachment], blobs: Blobs) -> list[Attachment]:
        """Uploads the files, then attaches all or none. Returns them with the content types that it found."""
        for digest in dict.fromkeys(attachment.file.digest for attachment in attachments if attachment.file):
            self._upload("proof/files", blobs, digest)
        body = bodies.ProofSet(commit=commit, attachments=tuple(attachments))
        answer = self._call("POST", "proof", msgspec.json.encode(body))
        return list(bodies.decode(answer, bodies.ProofSet, f"the answer from {self.url}").attachments)

    def file_receipt(self, receipt: Receipt) -> ReviewRecord:
        answer = self._call("POST", "receipts", msgspec.json.encode(receipt))
        return bodies.decode(answer, ReviewRecord, f"the review from {self.url}")

    def _upload(self, folder: str, blobs: Blobs, digest: str) -> None:
        """Waits for an App that is busy, since giving up would waste the run that made the file."""
        patience = UPLOAD_WAIT
        while True:
            try:
                with blobs.open(digest) as content:
                    self._call("PUT", f"{folder}/{digest}", content)
                return
            except Unavailable as error:
                if not error.retry_after or error.retry_after > patience:
                    raise
                patience -= error.retry_after
                time.sleep(error.retry_after)

    def _call(self, method: str, path: str, body: bytes | BinaryIO | None = None) -> bytes:
        number = self.number
        subject = f"merge-groups/{number.head}" if isinstance(number, MergeGroup) else f"pulls/{number}"
        url = f"{self.url.rstrip('/')}/api/v1/repos/{self.repository}/{subject}/{path}"
        return request(method, url, self.token(), body)


def oidc_token(audience: str) -> str | None:
    """None outside GitHub Actions, and in a job without `id-token: write`, as a fork's is."""
    url, token = (os.environ.get(f"ACTIONS_ID_TOKEN_REQUEST_{name}") for name in ("URL", "TOKEN"))
    if not url or not token:
        return None
    answer = request("GET", url, token, query={"audience": audience.rstrip("/")})
    return bodies.decode(answer, _Issued, "the job's OIDC token").value


def check_repository(name: str) -> None:
    if not re.fullmatch(r"[\w-]+/(?!\.\.?\Z)[\w.-]+", name, re.ASCII):
        raise WrongUsage(f"{code(name)} is not a repository; write it as OWNER/NAME")


def check_address(url: str) -> None:
    """Refuses a malformed server address, and plain http to another machine, which would expose the token."""
    address = web_address(url)
    if address is None or address.query or address.fragment:
        raise WrongUsage(f"{code(url)} is not an address such as https://closeout.example.com")
    if "@" in address.netloc or "\\" in address.netloc:
        raise WrongUsage("a server's address must not hold a user name or password")
    if address.scheme == "http" and not is_loopback(address.hostname or ""):
        raise WrongUsage(f"{code(url)} must use https; plain http is only for this machine")


class _Issued(msgspec.Struct):
    value: str


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def request(
    method: str,
    url: str,
    token: str | None,
    body: bytes | BinaryIO | None = None,
    query: Mapping[str, str] | None = None,
) -> bytes:
    import requests

    def sign(prepared: requests.PreparedRequest) -> requests.PreparedRequest:
        if token:
            prepared.headers["Authorization"] = f"Bearer {token}"
        return prepared

    if token and not re.fullmatch(r"[!-~]+", token):
        raise WrongUsage("the token holds a space or another character that no token has")
    address = urlsplit(url)
    kind = "application/json" if isinstance(body, bytes) else "application/octet-stream"
    try:
        with requests.Session() as session:
            session.trust_env = address.scheme == "https"  # A proxy would see a plain request's token.
            response = session.request(
                method,
                url,
                params=query,
                data=body,
                headers={"Content-Type": kind} if body else {},
                auth=sign,  # As `auth`, so that a .netrc entry cannot replace it.
                timeout=TIMEOUTS,
                allow_redirects=False,
            )
    except requests.RequestException as error:
        cause = "its certificate is not valid" if isinstance(error, requests.exceptions.SSLError) else ""
        raise Unavailable(f"{address.netloc} did not answer{cause and f': {cause}'}") from None

    status = response.status_code
    if status < 300:
        return response.content
    if status < 400:
        target = code(response.headers.get("Location", ""))
        raise Refused(f"{address.netloc} redirects to {target}; give the server's own address")
    try:
        reasons = bodies.decode(response.content, bodies.Failure, "the answer").reasons
        if status == 400:
            raise BadRequest(*reasons)
    except Unreadable:
        reasons = (f"{address.netloc} answered with HTTP {status}",)
    if status >= 500 or status in (408, 429):
        wait = response.headers.get("Retry-After", "")
        raise Unavailable("; ".join(reasons), float(wait) if wait.isdecimal() else None)
    raise Refused(*reasons)


def web_address(url: str) -> SplitResult | None:
    """The parts of an http or https URL. None for any other text, a missing host or a bad port."""
    try:
        address = urlsplit(url)
        host, _ = address.hostname, address.port
    except ValueError:
        return None
    return address if host and address.scheme in ("http", "https") else None
