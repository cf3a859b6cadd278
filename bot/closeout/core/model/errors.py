"""Failures that users are told about. The message names the cause and, where there is one, the fix."""


class CloseoutError(Exception):
    """Shown as its message, never as a traceback."""


class WrongUsage(CloseoutError):
    """The request makes no sense, such as an item that the policy does not have."""


class Refused(CloseoutError):
    """The request was understood and turned down. Nothing was stored."""

    def __init__(self, *reasons: str) -> None:
        super().__init__("; ".join(reasons))
        self.reasons = reasons


class Unreadable(CloseoutError):
    """Input is damaged, of the wrong format or past a limit. Reading it again will not help."""


class Unavailable(CloseoutError):
    """Something that Closeout depends on did not answer. It may later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Conflict(CloseoutError):
    """The ledger grew between reading it and appending to it."""
