"""Whether a test's failure shows a wrong behaviour."""

import re
from typing import Literal

# An assertion may quote any of the errors below. behave, though, wraps a nested step's error in one.
_ASSERTION = re.compile(
    r"(?!.*(?<!FAILED) SUB-STEP: )"
    r"(assert\b|[\w.]*(Assertion(Failed)?Error|ComparisonFailure)\b|Failed: DID NOT RAISE"
    r"|RSpec::Expectations::|Minitest::Assertion\b|Assert\.\w+(\(\) Failure| failed)"
    r"|(Error: )?(Timed out \d+ms waiting for )?expect[(.])"
)
_NEVER_GOT_THERE = re.compile(
    "|".join(
        [
            # Imports
            r"\b(Import|ModuleNotFound|NoClassDefFound|ExceptionInInitializer|UnsatisfiedLink|Load)Error\b",
            r"ClassNotFoundException|Cannot find (module|package)|MODULE_NOT_FOUND|Could not locate module",
            r"Failed to (resolve|load) (import|url|entry)|does not provide an export|export is defined on",
            # Names
            r"\b(Name|UnboundLocal|Reference|NoSuchMethod|NoSuchField)Error\b",
            r"is not (defined|a function|a constructor)|module .*(has no|does not have the) attribute",
            r"Property .* does not exist in the provided object",
            r"'(?!NoneType')\w+' (object )?has no attribute",
            r"unexpected keyword argument|positional arguments?\b|wrong number of arguments",
            r"\bundefined method (?!\S+ for nil\b)|\b(MissingMethod|MissingField|TypeLoad)Exception\b",
            # What the scratch checkout lacks
            r"\b(FileNotFound|Permission|Connection(Refused)?)(Error|Exception)\b|\bE(NOENT|CONNREFUSED)\b",
            # Syntax and collection
            r"\b(Syntax|Indentation|Tab)Error\b|Unresolved compilation|Transform failed",
            r"Test suite failed to run| SUB-STEP: (?<!FAILED SUB-STEP: )|^\[XPASS",
            # Timeouts and interruptions
            r"Time(d?Out|out)(Error|Exception|Expired)\b|(Read|Connect)Timeout\b|^Failed: Timeout",
            r"\b[Tt]imed out\b|Exceeded timeout|[Tt]imeout of \d+ ?ms exceeded|^KeyboardInterrupt",
        ]
    )
)


def failure_state(error: str) -> Literal["assertion", "error"]:
    """`error` is the first line of what a test's own body raised, starting with its type if that is known."""
    return "error" if _NEVER_GOT_THERE.search(error) and not _ASSERTION.match(error) else "assertion"
