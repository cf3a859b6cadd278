"""Verifying the OIDC token of a GitHub Actions job."""

import threading
import time

import jwt
import msgspec
import requests

from closeout.core.model.errors import Refused, Unavailable

MAX_AGE = 600  # Some tokens say that they last for hours.
CLOCK_SKEW = 30
COOLDOWN = 30  # Anyone can send an unknown key id, and must not make us call the issuer each time.
KEYS_LAST = 3600  # A key that the issuer withdraws stops working.


class JobClaims(msgspec.Struct, frozen=True):
    """The verified claims that Closeout uses. `sha` is not one: on a pull request it is the test merge."""

    repository: str
    repository_id: int
    event_name: str
    ref: str
    run_id: int
    run_attempt: int
    base_ref: str = ""


def is_jwt(token: str) -> bool:
    """GitHub's own tokens start with a prefix such as `ghp_`, also those that hold a JWT."""
    return token.startswith("eyJ")


class Issuer:
    def __init__(self, url: str, audience: str) -> None:
        self._url, self._audience = url, audience
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._fetched = self._tried = float("-inf")
        self._lock = threading.Lock()

    def verify(self, token: str) -> JobClaims:
        try:
            claims = jwt.decode(
                token,
                self._key(jwt.get_unverified_header(token).get("kid")),
                algorithms=["RS256"],
                audience=self._audience,
                issuer=self._url,
                leeway=CLOCK_SKEW,
                options={"require": ["exp", "iat"], "strict_aud": True},
            )
            if time.time() - float(claims["iat"]) > MAX_AGE:
                raise jwt.InvalidTokenError(f"it is over {MAX_AGE // 60} minutes old")
            return msgspec.convert(claims, JobClaims, strict=False)  # Numbers come as strings.
        except jwt.InvalidAudienceError:
            raise Refused(f"the OIDC token's audience is not {self._audience}") from None
        except jwt.InvalidIssuerError:
            raise Refused(f"the OIDC token's issuer is not {self._url}") from None
        except (jwt.PyJWTError, msgspec.ValidationError) as error:
            raise Refused(f"the OIDC token is not valid: {error}") from None

    def _key(self, id: str | None) -> jwt.PyJWK:
        with self._lock:
            now = time.monotonic()
            if id in self._keys and now - self._fetched < KEYS_LAST:
                return self._keys[id]
            if now - self._tried >= COOLDOWN:
                self._tried = now
                if keys := self._fetch():
                    self._keys, self._fetched = keys, now
            if self._fetched < self._tried:
                raise Unavailable(f"the keys of {self._url} could not be fetched")
            if id not in self._keys:
                raise jwt.InvalidTokenError("its issuer has no such key")
            return self._keys[id]

    def _fetch(self) -> dict[str | None, jwt.PyJWK]:
        try:
            response = requests.get(f"{self._url}/.well-known/jwks", timeout=10, allow_redirects=False)
            response.raise_for_status()
            return {key.key_id: key for key in jwt.PyJWKSet(response.json()["keys"]).keys}
        except (requests.RequestException, jwt.PyJWTError, KeyError, TypeError):
            return {}
