"""What evidence must not show: cookies and tokens, and text that the executor made up."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

_SECRET_NAME = re.compile(
    r"token|secret|passw|session|authorization|auth$|credential|jwt|csrf|api.?key", re.I
)
_JWT = re.compile(r"\beyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]{0,2000}")
# A name and its value in running text: an address's `?name=value`, or JSON's `"name": "value"`.
_PARAMETER = re.compile(r"[?&#;]([\w.-]{1,60})=([^\s&#\"'<>\\]{1,4000})")
_FIELD = re.compile(r'"([\w.-]{1,60})\\?": ?\\?"([^"\\]{1,4000})')
_OPAQUE = re.compile(r"(?=.*\d)[\w+/=.%:|~-]{16,}")
# Hiding a shorter text, such as `dark` or `2`, would garble the evidence.
_SHORTEST_SECRET, _SHORTEST_INPUT = 6, 4
_LONGEST_NAME, _MOST_WORDS = 24, 2  # A longer path segment or JSON key could hold a sentence.
_WORD = re.compile(r"[^\W\d_][a-z]+|[A-Z]{2,}")
_PIECE = re.compile(r"\s[\s+]*|.")  # An address writes a space as `+`.
_MASK = "***"


@dataclass
class HiddenTexts:
    case_text: str
    secrets: set[str] = field(default_factory=set)
    inputs: dict[str, str] = field(default_factory=dict)  # Each made-up text, and its placeholder.

    def shown_in(self, tree: str) -> list[str]:
        """The texts to cover in the picture of a page with that accessibility tree."""
        return [*self.secrets, *self.inputs, *_JWT.findall(tree)]

    def add_secrets(self, values: Iterable[str]) -> None:
        spellings = (each for value in values for each in (value.strip(), unquote(value).strip()))
        # What the case itself spells out is no secret, and the validator must be able to find it.
        self.secrets |= {s for s in spellings if len(s) >= _SHORTEST_SECRET and s not in self.case_text}

    def add_storage(self, state: Mapping[str, Any]) -> None:
        """Takes Playwright's storage state: every cookie, and what looks like a token in its storage."""
        self.add_secrets(cookie["value"] for cookie in state.get("cookies", ()))
        for origin in state.get("origins", ()):
            self.add_stored("", json.dumps(origin.get("indexedDB")))
            for entry in origin["localStorage"]:
                self.add_stored(entry["name"], entry["value"])

    def add_stored(self, name: str, text: str) -> None:
        pairs = _leaves(name, text)
        self.add_secrets(v for key, v in pairs if _SECRET_NAME.search(key) or _OPAQUE.fullmatch(v))

    def add_named_secrets(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Takes headers, query parameters or JSON fields. `Bearer X` hides X."""
        named = [value for name, value in pairs if _SECRET_NAME.search(name)]
        self.add_secrets(value.rpartition(" ")[2] for value in named)

    def add_shown(self, text: str) -> None:
        """Takes what a site shows or answers, where a link, a log line or JSON may name a token."""
        self.add_named_secrets([*_leaves("", text), *_PARAMETER.findall(text), *_FIELD.findall(text)])

    def add_input(self, text: str, shown: str = "") -> bool:
        """Returns whether the text is hidden.

        `shown` is the page before the input. Hiding the site's own words could hide a defect.
        """
        text = " ".join(text.split())
        if len(text) >= _SHORTEST_INPUT and text not in " ".join(f"{self.case_text} {shown}".split()):
            self.inputs.setdefault(text, f"[input {len(self.inputs) + 1}]")
        return text in self.inputs

    def add_address(self, url: str, shown: str = "") -> None:
        parts = urlsplit(url)
        query = parse_qsl(parts.query, keep_blank_values=True)
        self._add_names([*map(unquote, parts.path.split("/")), *(name for name, _ in query)], shown)
        for text in (unquote(parts.fragment), *(value for _, value in query)):
            self.add_input(text, shown)

    def add_body(self, body: str, shown: str) -> None:
        pairs = list(_leaves("", body))
        self._add_names([name for name, _ in pairs], shown)
        for _, value in pairs:
            self.add_input(value, shown)

    def hide(self, text: str, inputs: bool = True) -> str:
        masks = {**(self.inputs if inputs else {}), **dict.fromkeys(self.secrets, _MASK)}
        found = sorted(masks, key=len, reverse=True)
        if found:
            # An empty group after each tells which matched. One around it would be set at every attempt.
            either = re.compile("|".join(f"(?:{_spellings(each)})()" for each in found))
            text = either.sub(lambda match: masks[found[(match.lastindex or 1) - 1]], text)
        return _JWT.sub(_MASK, text)

    def _add_names(self, names: Iterable[str], shown: str) -> None:
        for name in names:
            if len(name) > _LONGEST_NAME or " " in name or len(_WORD.findall(name)) > _MOST_WORDS:
                self.add_input(name, shown)


def _spellings(text: str) -> str:
    """A pattern for the text as a page, an address, HTML, JSON or YAML writes it.

    It is built for each character, since no two encoders escape the same ones. A backslash or an apostrophe
    is doubled everywhere or nowhere, though: trying both at each of them takes exponential time.
    """
    doubled = {text.replace("\\", "\\" * m).replace("'", "'" * n) for m in (1, 2) for n in (1, 2)}
    forms = sorted(doubled, key=len, reverse=True)
    built = ("".join(map(_piece_spellings, _PIECE.findall(form))) for form in forms)
    return "|".join([*built, re.escape(text)])


def _piece_spellings(piece: str) -> str:
    """A run of spaces matches any other, since a page collapses them."""
    if piece.isascii() and piece.isalnum():
        return piece
    forms = {form for character in set(piece) for form in _character_forms(character)}
    either = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    return rf"(?i:{either}|\s|%0A|%0D|\+|\\[nrt])++" if piece[0].isspace() else f"(?i:{either})"


def _character_forms(character: str) -> list[str]:
    point = ord(character)
    forms = [character, f"&#{point};", f"&#{point:03};", f"&#x{point:x};", html.escape(character)]
    forms += [f"\\u{point:04x}", "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))]
    return forms if character == "\\" else [*forms, json.dumps(character)[1:-1], f"\\{character}"]


def _leaves(name: str, text: str) -> Iterator[tuple[str, str]]:
    """Each key of a JSON text, with its value if that is a string. Any other text is its own one value."""
    try:
        pending = [(name, json.loads(text))]
    except (ValueError, RecursionError):
        pending = [(name, text)]
    while pending:
        key, value = pending.pop()
        yield key, value if isinstance(value, str) else ""
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(key, each) for each in value]
