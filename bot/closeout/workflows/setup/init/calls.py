"""A simple shell command, split into what starts a program, the program, and its arguments."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from closeout.formats.project import shell

_VERSION_OR_ENDING = re.compile(r"@.*|\.(c?js|cmd|bat|exe)$|(?<=python)[\d.]+$|(?<=pypy)[\d.]+$")
_ALIASES = {"py.test": "pytest", "mvnw": "mvn", "gradlew": "gradle", "_mocha": "mocha", "pypy": "python"}
# Programs that only start another, and the words that they take first.
_LAUNCHERS: dict[str, Collection[str]] = {
    **dict.fromkeys(("env", "time", "timeout", "exec", "sudo", "xvfb-run", "dbus-run-session"), ()),
    **dict.fromkeys(("python", "py", "uvx", "npx", "pnpx", "bunx", "corepack", "cross-env", "nyc", "c8"), ()),
    **dict.fromkeys(("poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "pixi", "coverage"), ("run",)),
    "uv": ("run", "tool"),
    "bundle": ("exec",),
}
_MOST_LAUNCHERS = 20
# Those launchers' options whose value is the next word.
_TAKES_A_VALUE = re.compile(
    r"-[WXs]|--(with(-editable|-requirements)?|from|spec|package|(only-|no-)?group|extra|python|resolution"
    r"|prerelease|env-file|source|rcfile|include|omit|data-file|concurrency|context|reporter)"
)


@dataclass(frozen=True)
class Call:
    """Its words are as typed."""

    before: Sequence[str]  # Variables and launchers.
    word: str
    after: Sequence[str]

    @property
    def program(self) -> str:
        return _name(self.word)

    @property
    def arguments(self) -> list[str]:
        return [re.sub(r"""["']""", "", word) for word in self.after]

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @property
    def text(self) -> str:
        return " ".join([*self.before, self.word, *self.after])

    def has(self, *options: str) -> bool:
        return any(word.partition("=")[0] in options for word in self.arguments)

    def value(self, *options: str) -> str | None:
        """What follows the last of those options, after a space or `=`."""
        found = re.findall(rf"(?:^| )(?:{'|'.join(options)})[ =](\S+)", " ".join(self.arguments))
        return found[-1] if found else None

    def adding(self, options: str = "", variables: str = "", at: int | None = None) -> str:
        """The command with more in it. Options go last, but before a `--`, unless `at` says where."""
        if at is None:
            at = self.after.index("--") if "--" in self.after else len(self.after)
        words = [variables, *self.before, self.word, *self.after[:at], options, *self.after[at:]]
        return " ".join(filter(None, words))

    def inner(self, *subcommands: str) -> "Call | None":
        """The program that this one starts, as in `pnpm exec vitest`."""
        return _launched(_find([*self.before, self.word], self.after, subcommands))

    def starting(self, *words: str) -> "Call":
        """The same arguments, for the program that ends those words."""
        return replace(self, before=words[:-1], word=words[-1])


def call_of(command: str) -> Call | None:
    return _launched(_find([], shell.typed_words(command), ()))


def calls_in(script: str) -> list[Call]:
    return list(filter(None, (call_of(command.text) for command in shell.commands(script))))


def _launched(call: Call | None) -> Call | None:
    """The program behind any launchers."""
    for _ in range(_MOST_LAUNCHERS):
        if call is None or call.program not in _LAUNCHERS:
            return call
        call = _find([*call.before, call.word], call.after, _LAUNCHERS[call.program])
    return None


def _name(word: str) -> str:
    name = _VERSION_OR_ENDING.sub("", word.strip("\"'").rpartition("/")[2])
    return _ALIASES.get(name, name)


def _find(before: Sequence[str], words: Sequence[str], subcommands: Collection[str]) -> Call | None:
    """The first word that is no variable, option, option's value or subcommand."""
    previous, has_run = "", "run" in words
    for index, word in enumerate(words):
        # `coverage run -p` takes no value, and `npx -p` does.
        is_value = _TAKES_A_VALUE.fullmatch(previous) or (previous in ("-p", "-r") and not has_run)
        if not (is_value or word in subcommands or re.match(r"""-|\d|\w+=|["']?\$[^/]*$""", word)):
            return Call([*before, *words[:index]], word, words[index + 1 :])
        previous = word
    return None
