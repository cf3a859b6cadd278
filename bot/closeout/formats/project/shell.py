"""Enough of the shell's syntax to find the commands in a script. It runs nothing."""

import re
import shlex
from typing import NamedTuple

# A piece of a word: quoted text, an escape, a substitution or an ordinary character.
_PIECE = (
    r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|`[^`]*+`|\$\((?:[^()]|\([^()]*+\))*+\)"""
    r"|\$\{(?:(?!\$\{)[^}])*+\}|[^\s;&|()<>]"
)
_WORD = re.compile(rf"(?:{_PIECE}|\S)+", re.DOTALL)
_TOKEN = re.compile(
    rf"(?P<skip>[ \t]+|\\\n|#[^\n]*)|(?P<redirect>\d?[<>]+&?|&>+)|(?P<end>&&|\|\||[\n;&|()])|(?:{_PIECE})++",
    re.DOTALL,
)
_KEYWORDS = frozenset({"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"})
_COMPOUND = _KEYWORDS | {"for", "case", "function"}
_ASSIGNMENT = re.compile(r"\w+=")


class ShellCommand(NamedTuple):
    """A simple command, without its redirections."""

    text: str
    start: int
    end: int
    then: str  # The operator that follows it.

    @property
    def words(self) -> list[str]:
        """The program and its arguments, unquoted."""
        try:
            words = shlex.split(self.text)
        except ValueError:
            words = self.text.split()
        return words[next((n for n, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words)) :]


def commands(script: str) -> list[ShellCommand]:
    found: list[ShellCommand] = []
    words: list[re.Match[str]] = []
    redirected = False
    for token in _TOKEN.finditer(f"{script}\n\n"):
        if token.lastgroup == "end":
            if words:
                text = " ".join(word[0] for word in words)
                found.append(ShellCommand(text, words[0].start(), words[-1].end(), token[0]))
            words, redirected = [], False
        elif token.lastgroup == "redirect":
            redirected = True
        elif token.lastgroup is None and not redirected and (words or token[0] not in _KEYWORDS):
            words.append(token)
    return found


def typed_words(command: str) -> list[str]:
    """Its words with their quotes and variables, so that a changed command means the same."""
    return _WORD.findall(command)


def is_straight(script: str) -> bool:
    """Whether each command runs once: the script has no condition, loop, function or subshell."""
    tokens = [token[0] for token in _TOKEN.finditer(script) if token.lastgroup != "skip"]
    starts = {
        token for before, token in zip(["\n", *tokens], tokens, strict=False) if before in ("\n", ";", "&&")
    }
    return starts.isdisjoint(_COMPOUND) and {"||", "(", "&", "<<"}.isdisjoint(tokens)


def open_quote(script: str) -> str:
    """The quote that is still open at the end of the text, or nothing."""
    rest = re.sub(
        r"""\\.|(?<!\S)#[^\n]*|'[^']*+'|"(?:[^"\\]|\\.)*+"|(['"]).*""", r"\1", script, flags=re.DOTALL
    )
    return rest[-1] if rest.endswith(("'", '"')) else ""
