"""Where the executor may go, and what it may not press."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from unicodedata import category, normalize
from urllib.parse import unquote, urlsplit

_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_.:-]+")
_DESTRUCTIVE = re.compile(
    r"(?<![a-z])(?:delete|remove|destroy|erase|purge|wipe|pay|buy|purchase|send|resend|transfer"
    r"|place (?:your |my |the )?order|(?:submit|confirm|make) (?:a |the )?payment)(?![a-z])"
)
_HANDS_OVER = ("mailto:", "tel:", "sms:")  # These links start another program.


class WebOrigin(NamedTuple):
    scheme: str
    host: str
    port: int


def origin_of(url: str) -> WebOrigin | None:
    """None unless it is a plain `http` or `https` address, which every parser reads alike."""
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if parts.scheme not in _PORTS or "@" in parts.netloc or not _HOST.fullmatch(host) or port == 0:
        return None
    return WebOrigin(parts.scheme, host, port or _PORTS[parts.scheme])


def is_destructive(labels: Iterable[str], link: str = "") -> bool:
    """Whether a control with those labels, and that link if it has one, deletes, pays or sends."""
    return link.strip().lower().startswith(_HANDS_OVER) or any(map(_DESTRUCTIVE.search, map(_words, labels)))


def is_destructive_request(method: str, url: str) -> bool:
    return method == "DELETE" or is_destructive([unquote(urlsplit(url).path)])


def _words(label: str) -> str:
    """Lower-case words, with `deleteAll` split, and soft hyphens and other invisible marks removed."""
    visible = "".join(each for each in normalize("NFKC", label) if category(each) != "Cf")
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", visible).lower().split())
