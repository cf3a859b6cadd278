"""Cursor's Bugbot: one sentence counts its findings, and a footer names the commit."""

import re
from itertools import pairwise

from closeout.core.reviews.bots.reading import BotFormat, Reading, label, listed, number, opening, plain

_CLEAN = re.compile(
    r"\W*(?:Cursor )?Bug[Bb]ot (?:has )?reviewed your changes(?: using \w+ effort)? and found (?:no|0) "
)
_STILL_OPEN = re.compile(
    r"unresolved issues?\b.{0,40} from previous review|from previous reviews? remains? unresolved"
)
_COMMIT = re.compile(r"Bugbot\b.{0,200}? for commit\W{0,20}([0-9a-f]{7,40})\b")


def _read(body: str) -> Reading:
    lines = [line for line in body.splitlines() if plain(line)]
    # A finding in the body is a title, with its severity on the next line.
    findings = [
        listed(severity, f"{title}\n{line}")
        for title, line in pairwise(["", *lines])
        if (severity := label(line))
    ]
    announced = number(r"\bfound (\d{1,6}) (?:new )?potential", body)
    commit = _COMMIT.search(body)
    return Reading(
        "reviewed" if findings or announced or _CLEAN.match(opening(body)) else "unknown",
        findings,
        announced,
        earlier_threads_stand=bool(_STILL_OPEN.search(body)),
        commit=commit[1] if commit else None,
    )


FORMAT = BotFormat(_read, _read)
