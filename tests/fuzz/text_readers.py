"""Harnesses for the readers of bots' reviews, of test cases and plans, and of text that may hold secrets."""

import html
import json
import logging
import re
from contextlib import suppress
from urllib.parse import quote

import msgspec

from closeout.adapters.browser.hiding import HiddenTexts
from closeout.adapters.github import review_claims
from closeout.adapters.process.environment import command_environment
from closeout.adapters.process.log import Masker
from closeout.core.kinds.browser import guards
from closeout.core.model.browser_cases import MAX_CASES, MAX_STEPS
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Account
from closeout.core.reviews import bots
from closeout.formats import case_names
from closeout.formats.github import comment_markers
from closeout.formats.issue import browser_cases
from closeout.formats.issue.gherkin import BadGherkin
from closeout.formats.project import task_plan
from closeout.formats.reports import feature_lines
from closeout.interfaces.web.logs import JsonLines
from tests.core.reviews.bots.shapes import ACME, IDS
from tests.fuzz.contract import Pull, stores_and_shows
from tests.support import story

_REVIEWED = story.load(story.policy(f"{{id: review, kind: review, providers: [{', '.join(IDS)}]}}", top=ACME))
_ACCOUNTS = [Account(id, provider, bot=True) for provider, id in IDS.items()]
SECRET = "s3cret-s3cret/+é"


def bot(data):
    """The text as a review, comment and thread of every vendor, and as Closeout's own comment and status."""
    text = data.decode(errors="replace")
    for account in _ACCOUNTS:
        format = bots.format_of(_REVIEWED.policy, account, account.login)
        format.review(text)
        format.severity(text)
        commit = format.comment(text).commit
        assert commit is None or re.fullmatch(r"[0-9a-f]{7,40}", commit)
        assert commit is None or bots.may_be_a_result(text), "a webhook with this result would be dropped"
    pull, account = Pull(_REVIEWED), _ACCOUNTS[len(data) % len(_ACCOUNTS)]
    pull.review(account, "COMMENTED", text, [text][: len(data) % 2])
    pull.say(account, text)
    stores_and_shows(pull)

    if hint := comment_markers.read_hint(text):
        assert comment_markers.read_hint(comment_markers.hint_line(hint)) == hint
    comment_markers.read_mark(text)
    if claim := review_claims.read(text):
        assert review_claims.read(claim.url("https://github.test/acme/shop")) == claim


def cases(data):
    """The text as a feature file, a JavaScript test file and a plan."""
    text = data.decode(errors="replace")
    lines = text.count("\n") + text.count("\r") + 1
    try:
        found = browser_cases.in_file("a.feature", text)
    except BadGherkin as error:
        assert 1 <= error.line <= lines  # noqa: PT017 (a refusal is allowed, not required)
    else:
        assert len(found) <= MAX_CASES
        assert all(1 <= len(case.steps) <= MAX_STEPS for case in found)
        msgspec.json.encode(found)
    assert all(1 <= line <= lines for line in feature_lines.tagged_lines(text, "@browser"))
    for path in ("a.feature", "a.test.js"):
        for pattern in case_names.name_patterns(path, text, "a")[:20]:
            re.compile(pattern)
    with suppress(Unreadable):
        assert all(row.id for row in task_plan.read_rows(data, "plan.md"))


def secrets(data):
    """The text as a command's output, a variable, a web page, an address and a line of the App's log."""
    text, secret = data.decode(errors="replace"), SECRET.encode()
    known = command_environment({"API_KEY": SECRET, "DB_PASSWORD": text.partition("\n")[0][:200]}).secrets
    whole, pieces, size = Masker(known), Masker(known), max(1 + len(data) % 7, len(data) // 20)
    masked = whole.feed(data) + whole.end()
    assert secret not in masked
    cut = [pieces.feed(data[start : start + size]) for start in range(0, len(data), size)]
    assert b"".join([*cut, pieces.end()]) == masked, "the mask depends on where the stream is cut"
    command_environment({"URL": text})

    hidden = HiddenTexts("Given the shop", {SECRET})
    hidden.add_shown(text)
    hidden.add_stored("state", text)
    hidden.add_body(text[:2000], "")
    if guards.origin_of(address := text.partition("\n")[0][:2000]):
        hidden.add_address(address)
        guards.is_destructive_request("GET", address)
    guards.is_destructive([text], text)
    spellings = [SECRET, quote(SECRET, safe=""), html.escape(SECRET), json.dumps(SECRET)[1:-1]]
    shown = hidden.hide(" ".join([text, *spellings]))
    assert not any(spelling in shown for spelling in spellings)

    line = JsonLines([SECRET]).format(logging.makeLogRecord({"msg": text, "levelname": "INFO"}))
    assert "\n" not in line
    assert SECRET not in json.loads(line)["message"]
