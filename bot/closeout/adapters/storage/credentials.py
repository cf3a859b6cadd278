"""The App's credentials from the set-up page, in a file that only its owner can read."""

import os
import tempfile
from pathlib import Path

import msgspec

from closeout.core.model.errors import Refused, Unavailable, Unreadable
from closeout.core.model.values import Value

NAME = "credentials.json"


class Credentials(Value, frozen=True, kw_only=True):
    """Each field is the setting of that name."""

    app_id: int
    private_key: str
    webhook_secret: str
    client_id: str
    client_secret: str
    public_url: str
    github_api_url: str
    oidc_issuer: str


def read(folder: Path) -> Credentials | None:
    path = folder / NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=Credentials)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Unreadable(f"{path} is damaged ({error}); restore it, or remove it to set up anew") from None


def check_absent(folder: Path) -> None:
    if (folder / NAME).exists():
        raise _taken(folder)


def write(folder: Path, credentials: Credentials) -> None:
    """All or nothing, and never readable by others, even for a moment. It never replaces a file."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".incoming-") as scratch:
            incoming = Path(scratch, NAME)
            incoming.touch(0o600)
            with incoming.open("wb") as file:
                file.write(msgspec.json.format(msgspec.json.encode(credentials)) + b"\n")
                file.flush()
                os.fsync(file.fileno())
            (folder / NAME).hardlink_to(incoming)
    except FileExistsError:
        raise _taken(folder) from None
    except OSError as error:
        raise Unavailable(f"{folder / NAME} cannot be written: {error.strerror}") from None


def _taken(folder: Path) -> Refused:
    return Refused(
        f"another server has stored an App in {folder / NAME}; restart this one to use that App, "
        "and delete any second App on GitHub"
    )
