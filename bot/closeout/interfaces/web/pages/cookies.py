"""Values that the browser keeps, and can neither read nor change."""

import base64
import hmac
import time
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import msgspec
from cryptography.fernet import Fernet, InvalidToken
from fastapi import Request, Response

T = TypeVar("T")


@dataclass(frozen=True)
class Cookie(Generic[T]):
    name: str
    kind: type[T]
    secret: bytes
    secure: bool

    def read(self, request: Request) -> T | None:
        try:
            data = self._cipher.decrypt(request.cookies.get(self._name, "").encode())
            expires, value = msgspec.json.decode(data, type=tuple[float, msgspec.Raw])
            return msgspec.json.decode(value, type=self.kind) if time.time() < expires else None
        except (InvalidToken, msgspec.DecodeError):
            return None

    def set(self, response: Response, value: T, seconds: int) -> None:
        sealed = self._cipher.encrypt(msgspec.json.encode((time.time() + seconds, value))).decode()
        # SameSite is Lax, not Strict, so people who follow a link from GitHub stay signed in.
        response.set_cookie(self._name, sealed, seconds, secure=self.secure, httponly=True, samesite="lax")

    def named(self, suffix: str) -> "Cookie[T]":
        """One of several such cookies."""
        return replace(self, name=f"{self.name}-{suffix}")

    def suffixes(self, request: Request) -> list[str]:
        """Of the `named` cookies that the browser holds, oldest first."""
        prefix = f"{self._name}-"
        found = (name.removeprefix(prefix) for name in request.cookies if name.startswith(prefix))
        return [suffix for suffix in found if suffix.isascii() and suffix.isalnum()]

    def clear(self, response: Response) -> None:
        response.delete_cookie(self._name, secure=self.secure, httponly=True)

    @property
    def _name(self) -> str:
        """The `__Host-` prefix stops another subdomain from setting this cookie."""
        return f"__Host-{self.name}" if self.secure else self.name

    @property
    def _cipher(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(hmac.digest(self.secret, self.name.encode(), "sha256")))
