"""The App's log: a line of JSON for each thing that happened, with no secret in it."""

import json
import logging
import re
from collections.abc import Iterable
from datetime import UTC, datetime

FIELDS = ("delivery", "event", "result", "repository", "subject", "chore")
_CREDENTIALS = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)",
    r"\b(?:gh[pousr]|github_pat)_[\w.-]+",
    r"\beyJ[\w-]+(?:\.[\w-]+){0,2}",  # A JWT: the App's own, or a workflow's.
    r"(?<=://)[^/\s@]+(?=@)",  # The user and password in an address.
    r"(?i:(?<=[?&]sig=)|(?<=signature=)|(?<=password=))[^&\s]+",
)


class JsonLines(logging.Formatter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__()
        known = map(re.escape, sorted(filter(None, secrets), key=len, reverse=True))
        self._secret = re.compile("|".join([*known, *_CREDENTIALS]))

    def format(self, record: logging.LogRecord) -> str:
        said = {name: getattr(record, name, None) for name in FIELDS}
        said["traceback"] = self.formatException(record.exc_info) if record.exc_info else None
        texts = {"message": record.getMessage()} | {name: str(text) for name, text in said.items() if text}
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            **{name: self._secret.sub("***", text) for name, text in texts.items()},
        }
        return json.dumps(line)


def log_as_json(secrets: Iterable[str]) -> None:
    """Logs to stderr: Closeout from INFO up, and libraries from WARNING up."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(secrets))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("closeout").setLevel(logging.INFO)
