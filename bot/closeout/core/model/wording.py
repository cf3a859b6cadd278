"""Pieces of the sentences in a verdict.

A message is plain text in which backticks mark code. Views escape both kinds of text, so `code` is about
reading well, not about safety.
"""

import difflib
import re
from collections.abc import Iterable
from itertools import islice

_MOST_CHOICES = 50  # A policy can name thousands of providers, and comparing each is slow.
_ESCAPE_CODE = re.compile(r"\x1b\[[0-9;]*m")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def code(text: str, limit: int = 120) -> str:
    """Somebody else's text, on one line, as code."""
    line = " ".join(text.replace("`", "'").split()) or "?"
    return f"`{line}`" if len(line) <= limit else f"`{line[: limit - 1]}…`"


def one_line(text: str, limit: int = 200) -> str:
    """A tool's output as it is stored: one short line, with no colours or control characters."""
    start = text[: limit * 10]
    plain = (start if start.isprintable() else _CONTROL.sub(" ", _ESCAPE_CODE.sub("", start))).strip()
    return plain if len(plain) <= limit else plain[: limit - 1] + "…"


def quoted(text: str) -> str:
    """A tool's output, as code. Unlike `code`, it keeps runs of spaces, which may be what differs."""
    return "`" + (one_line(text).replace("`", "'") or " ") + "`"


def listing(texts: Iterable[str], most: int = 3) -> str:
    names = [code(text) for text in dict.fromkeys(texts)]
    if len(names) > most:
        names[most:] = [f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def short(sha: str) -> str:
    return sha[:7]


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes:
        return f"{minutes} min {rest} s"
    return f"{rest} s" if seconds >= 10 else f"{seconds:.1f} s"


def nearest(word: str, choices: Iterable[str]) -> str:
    spellings = {choice.lower(): choice for choice in islice(choices, _MOST_CHOICES)}
    typed = word[:80].lower()
    close = difflib.get_close_matches(typed, spellings, n=1, cutoff=0.65)
    if close := close or [spelling for spelling in spellings if typed and spelling.startswith(typed)]:
        return f"did you mean `{spellings[close[0]]}`?"
    return "use " + ", ".join(f"`{choice}`" for choice in spellings.values())
