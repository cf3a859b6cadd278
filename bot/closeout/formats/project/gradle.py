"""A Gradle script, in Groovy or Kotlin, as nested statements that go by their first name."""

import re
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"(?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))"
    r"|(?P<end>;|\n(?![ \t]*+[.{]))"  # A line that starts with a dot or a brace continues the one before.
    r"""|(?P<long>'''|\"\"\").*?(?:(?P=long)|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|\w++|\S""",
    re.DOTALL,
)


@dataclass
class _Block:
    statements: list[object] = field(default_factory=list)
    words: list[object] = field(default_factory=list)  # Of the statement that is being read.
    brackets: int = 0

    def end_statement(self) -> None:
        if self.words:
            self.statements.append({_name(self.words): self.words})
        self.words = []


def statements(text: str) -> list[object]:
    """Each is `{name: words}`, and a block among the words is a list of statements. Raises ValueError."""
    blocks = [_Block()]
    for token in _TOKEN.finditer(text):
        block, word = blocks[-1], token[0]
        if token["end"] and not block.brackets:
            block.end_statement()
        elif word == "{":
            blocks.append(_Block())
            block.words.append(blocks[-1].statements)
        elif word == "}":
            blocks.pop().end_statement()
            if not blocks:
                raise ValueError("a `}` closes nothing")
        elif not (token["end"] or token["comment"]):
            block.brackets += (word in ("(", "[")) - (word in (")", "]"))
            block.words.append(word)
    if len(blocks) > 1 or blocks[0].brackets:
        raise ValueError("its brackets do not match")
    blocks[0].end_statement()
    return blocks[0].statements


def _name(words: list[object]) -> str:
    match words:
        case ["val" | "var" | "def", _, "=" | "by", str(name), *_] | ["project", ".", str(name), *_]:
            return name
    return words[0] if isinstance(words[0], str) else ""
