"""The names of the cases in a test file, read from its source.

Most runners exit 0 when a name selects no test, so a name must be found here before it is passed on.
"""

import re

from closeout.formats.reports.feature_lines import scenario_names

# Comments and other strings are matched too, so that a test that is commented out or quoted is passed over.
_TOKEN = re.compile(
    r"""//[^\n]*+ | /\*(?:.*?\*/|.*)
    | (?P<call>(?:[\w$.]++|[)`])\s*+\(\s*+)?+
      (?P<quote>["'`]) (?P<text>(?:\\.|(?!(?P=quote))[^\\\n])*+) (?P=quote)?
    | [\w$.]++""",
    re.VERBOSE | re.DOTALL,
)
# A closing bracket or backtick ends the table of an `it.each`.
_DECLARES = re.compile(r"[)`]|(?:it|suite|context|specify|t\.test|\w*[tT]est|describe)\b")
_SWITCHED_OFF = re.compile(r"^x(?:test|describe)\b|\.(?:skip|todo|fixme)\b")
_FILLED_IN = re.compile(r"%[sdifjop#]|\$\{[^{}]*\}|\$[\w.]+")


def name_patterns(path: str, source: str, wanted: str) -> list[str]:
    """A regular expression for each Gherkin or JavaScript case with that text in its name, in any case."""
    text = wanted.casefold()
    if path.endswith(".feature"):
        names = scenario_names(source)
        patterns = [_literal(run) for written, run in names if text in f"{written}\n{run}".casefold()]
    else:
        titles = (title for title in _titles(source) if text in title.casefold())
        patterns = [".*".join(map(_literal, _FILLED_IN.split(title))) for title in titles]
    return list(dict.fromkeys(patterns))


def _titles(source: str) -> list[str]:
    calls = (token for token in _TOKEN.finditer(source) if token["call"])
    return [
        re.sub(r"""\\(["'`\\])""", r"\1", token["text"])
        for token in calls
        if _DECLARES.match(token["call"]) and not _SWITCHED_OFF.search(token["call"])
    ]


def _literal(name: str) -> str:
    """JavaScript refuses some of the escapes that `re.escape` writes."""
    return re.sub(r"[\\^$.*+?()\[\]{}|/]", r"\\\g<0>", name)
