"""The parts of Cucumber Messages that proof depends on. msgspec only checks the syntax of the rest."""

import json
from typing import Annotated, Any, TypedDict

import msgspec


class Message(msgspec.Struct, rename="camel", gc=False):
    """With no fields of its own, this stands for any message whose content does not matter."""


class Location(Message):
    line: Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class Cell(Message):
    value: str = ""


class RowNode(Message):
    id: str = ""
    location: Location | None = None
    cells: tuple[Cell, ...] = ()


class Table(Message):
    rows: tuple[RowNode, ...] = ()


class DocString(Message):
    content: str = ""


class Argument(Message):
    doc_string: DocString | None = None
    data_table: Table | None = None


class StepNode(Argument):
    text: str = ""


class Tag(Message):
    id: str = ""
    location: Location | None = None


class Examples(Message):
    tags: tuple[Tag, ...] = ()
    table_header: RowNode | None = None
    table_body: tuple[RowNode, ...] = ()


class ScenarioNode(Message):
    id: str = ""
    location: Location | None = None
    tags: tuple[Tag, ...] = ()
    steps: tuple[StepNode, ...] = ()
    examples: tuple[Examples, ...] = ()


class RuleChild(Message):
    scenario: ScenarioNode | None = None


class RuleNode(Message):
    tags: tuple[Tag, ...] = ()
    children: tuple[RuleChild, ...] = ()


class FeatureChild(RuleChild):
    rule: RuleNode | None = None


class FeatureNode(Message):
    tags: tuple[Tag, ...] = ()
    children: tuple[FeatureChild, ...] = ()


class GherkinDocument(Message):
    uri: str = ""
    feature: FeatureNode | None = None


class SourceMessage(Message):
    uri: str
    data: str = ""


class SourceReference(Message):
    uri: str = ""


class ParseError(Message):
    source: SourceReference | None = None
    message: str = ""


class PickleTag(Message):
    name: str
    ast_node_id: str = ""


class PickleStep(Message):
    id: str
    text: str = ""
    argument: Argument | None = None


class PickleMessage(Message):
    id: str
    uri: str
    name: str = ""
    location: Location | None = None
    ast_node_ids: tuple[str, ...] = ()
    tags: tuple[PickleTag, ...] = ()
    steps: tuple[PickleStep, ...] = ()


class Hook(Message):
    id: str = ""
    type: str = ""


class Product(Message):
    name: str = ""


class MetaMessage(Message):
    implementation: Product | None = None


class TestStep(Message):
    id: str
    pickle_step_id: str = ""
    hook_id: str = ""


class TestCase(Message):
    id: str
    pickle_id: str
    test_steps: tuple[TestStep, ...] = ()


class TestCaseStarted(Message):
    id: str
    test_case_id: str
    attempt: int = 0


class Thrown(Message):
    type: str = ""
    message: str = ""


class StepResult(Message):
    status: str = "UNKNOWN"
    message: str = ""
    exception: Thrown | None = None


class TestStepFinished(Message):
    test_case_started_id: str
    test_step_id: str
    test_step_result: StepResult


class TestCaseFinished(Message):
    test_case_started_id: str


class TestRunHookFinished(Message):
    result: StepResult


class TestRunFinished(Message):
    success: bool | None = None
    message: str = ""
    exception: Thrown | None = None


class Envelope(TypedDict, total=False):
    """One line. As a dictionary it holds only the key that the line has."""

    testStepStarted: Message
    testStepFinished: TestStepFinished
    testCaseStarted: TestCaseStarted
    testCaseFinished: TestCaseFinished
    testCase: TestCase
    pickle: PickleMessage
    attachment: Message
    source: SourceMessage
    gherkinDocument: GherkinDocument
    stepDefinition: Message
    hook: Hook
    meta: MetaMessage
    parseError: ParseError
    testRunStarted: Message
    testRunHookFinished: TestRunHookFinished
    testRunFinished: TestRunFinished


class NotAMessage(Exception):
    """A line is no Cucumber message. If the line is JSON, the error's text says what is wrong with it."""


decode = msgspec.json.Decoder(Envelope).decode


def decode_leniently(line: bytes) -> Envelope:
    """Decodes a line that `decode` could not. A blank line or an unknown message gives an empty result."""
    # Files that were joined keep their byte order marks.
    line = line.removeprefix(b"\xef\xbb\xbf").strip()
    if not line:
        return {}
    if not line.startswith(b"{"):
        raise NotAMessage
    try:
        content = json.loads(line.decode(), object_hook=_without_nulls)
        # Encoding replaces lone surrogates, which JavaScript writes when it cuts a string in an emoji.
        envelope = decode(json.dumps(content, ensure_ascii=False).encode(errors="replace"))
    except msgspec.ValidationError as error:
        raise NotAMessage(str(error).replace("`", "")) from None
    except (ValueError, RecursionError):
        raise NotAMessage from None
    if not envelope and [type(value) for value in content.values()] != [dict]:
        raise NotAMessage
    return envelope


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
