"""The App's settings, from `CLOSEOUT_*` environment variables and from what set-up stored."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from msgspec.structs import asdict
from pydantic import (
    Field,
    PositiveInt,
    PrivateAttr,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from closeout.adapters.app_client.server import check_address
from closeout.adapters.github.pace import WRITES_PER_MINUTE
from closeout.adapters.storage import credentials
from closeout.adapters.storage.credentials import Credentials
from closeout.core.model.errors import WrongUsage
from closeout.core.model.imports import REQUIRED_PREFIX
from closeout.core.model.policy import Import

_POLICY = re.compile(r"(?P<repository>[^@:]+)(?:@(?P<ref>[^:]+))?:(?P<path>.+)")
POSTGRES = ("postgresql://", "postgres://")
QUEUES = ("checks", "hosted")

T = TypeVar("T", bound="Options")


class Options(BaseSettings):
    """The settings that need no GitHub App, which are enough to serve the set-up pages."""

    model_config = SettingsConfigDict(env_prefix="CLOSEOUT_", env_ignore_empty=True)

    data_dir: Path = Path("closeout-data")
    database_url: str | None = None
    public_url: str | None = None
    github_api_url: str = "https://api.github.com"
    oidc_issuer: str = "https://token.actions.githubusercontent.com"
    workers: int = Field(default=8, ge=1, le=64)
    writes_per_minute: int = Field(default=WRITES_PER_MINUTE, ge=0, le=100_000)
    sweep_minutes: float = Field(default=10, ge=0, le=24 * 60)
    retention_days: int = Field(default=90, ge=0, le=36500)
    installation_policies: Annotated[tuple[Import, ...], NoDecode] = ()
    hosted_runs: bool = False
    hosted_concurrency: int = Field(default=2, ge=1, le=256)
    hosted_memory_mb: int = Field(default=2048, ge=16)
    hosted_cpus: float = Field(default=2, gt=0, le=1024)
    hosted_network: bool = False
    hosted_reviewers: Annotated[tuple[str, ...], NoDecode] = ()
    docker_host: str | None = None
    queues: Annotated[tuple[str, ...], NoDecode] = QUEUES
    s3_url: str | None = None
    s3_endpoint: str | None = None
    s3_region: str = "us-east-1"
    s3_access_key_id: str = ""
    s3_secret_access_key: SecretStr = SecretStr("")

    @property
    def secrets(self) -> list[str]:
        values = (getattr(self, name) for name in type(self).model_fields)
        return [value.get_secret_value() for value in values if isinstance(value, SecretStr) and value]

    @property
    def database(self) -> Path | str:
        """An SQLite file, or PostgreSQL's URL."""
        url = self.database_url
        if url and url.startswith(POSTGRES):
            return url
        return Path(url.removeprefix("sqlite:///")) if url else self.data_dir / "closeout.db"

    @field_validator("public_url", "github_api_url", "oidc_issuer")
    @classmethod
    def _address(cls, url: str | None) -> str | None:
        try:
            if url is not None:
                check_address(url)
        except WrongUsage as error:
            raise ValueError(error) from None
        return url and url.rstrip("/")

    @field_validator("database_url")
    @classmethod
    def _database(cls, url: str | None) -> str | None:
        if url and url.startswith(POSTGRES):
            return url
        path = (url or "").removeprefix("sqlite:///")
        if url and (path in (url, "", ":memory:") or "?" in path):
            raise ValueError("it must be sqlite:///PATH, for an SQLite file, or a postgresql:// URL")
        return url

    @field_validator("installation_policies", mode="before")
    @classmethod
    def _policies(cls, given: object) -> object:
        if not isinstance(given, str):
            return given
        found = [_POLICY.fullmatch(word) for word in given.replace(",", " ").split()]
        if not all(found):
            raise ValueError("each is OWNER/NAME:PATH or OWNER/NAME@REF:PATH")
        policies = [match.groupdict() | {"as": REQUIRED_PREFIX} for match in found if match]
        if len({policy["repository"].partition("/")[0].lower() for policy in policies}) < len(policies):
            raise ValueError("an owner can have only one; let it import the others")
        try:
            return [Import.model_validate(policy) for policy in policies]
        except ValidationError as failure:
            error = failure.errors()[0]
            raise ValueError(f"its {error['loc'][0]} {error['msg'].removeprefix('Value error, ')}") from None

    @field_validator("queues", mode="before")
    @classmethod
    def _queues(cls, given: str | tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        names = set(given.replace(",", " ").split() if isinstance(given, str) else given)
        if names != {"none"} and not (names and names <= set(QUEUES)):
            raise ValueError("it is `checks`, `hosted`, both, or `none`")
        if names != set(QUEUES) and not (info.data.get("database_url") or "").startswith(POSTGRES):
            raise ValueError("on SQLite one process does all the work")
        return tuple(name for name in QUEUES if name in names)

    @model_validator(mode="after")
    def _whole_bucket(self) -> Self:
        keys = self.s3_access_key_id, self.s3_secret_access_key
        if any((self.s3_url, self.s3_endpoint, *keys)):
            if not re.fullmatch(r"s3://[\w.-]+(/[\w./-]*)?", self.s3_url or "", re.ASCII):
                raise ValueError("set CLOSEOUT_S3_URL to s3://BUCKET or s3://BUCKET/PREFIX")
            if not all(keys):
                raise ValueError("set CLOSEOUT_S3_ACCESS_KEY_ID and CLOSEOUT_S3_SECRET_ACCESS_KEY")
        if self.s3_endpoint and not re.fullmatch(r"https?://[\w.:\[\]/-]+", self.s3_endpoint, re.ASCII):
            raise ValueError("CLOSEOUT_S3_ENDPOINT is not an http:// or https:// address")
        return self

    @field_validator("hosted_reviewers", mode="before")
    @classmethod
    def _providers(cls, names: object, info: ValidationInfo) -> object:
        if names and not info.data.get("hosted_runs"):
            raise ValueError("it needs CLOSEOUT_HOSTED_RUNS=true")
        return names.lower().replace(",", " ").split() if isinstance(names, str) else names


class Settings(Options):
    app_id: PositiveInt
    private_key: SecretStr = SecretStr("")
    private_key_file: Path | None = None
    webhook_secret: SecretStr = Field(min_length=1)
    previous_webhook_secret: SecretStr = SecretStr("")
    client_id: str | None = None
    client_secret: SecretStr | None = None
    _environment: dict[str, str] = PrivateAttr(default_factory=lambda: dict(os.environ))

    @property
    def reviewer_variables(self) -> dict[str, str]:
        """The environment for reviewers. It omits the App's settings and any copy of its secrets."""
        own = {f"CLOSEOUT_{name.upper()}" for name in type(self).model_fields}
        return {
            name: value
            for name, value in self._environment.items()
            if name.upper() not in own and value not in self.secrets
        }

    @model_validator(mode="after")
    def _whole_client(self) -> Self:
        if bool(self.client_id) != bool(self.client_secret):
            raise ValueError("set both CLOSEOUT_CLIENT_ID and CLOSEOUT_CLIENT_SECRET, or neither")
        return self

    @model_validator(mode="after")
    def _read_key(self) -> Self:
        pem, file = self.private_key.get_secret_value(), self.private_key_file
        if bool(pem) == bool(file):
            raise ValueError("set one of CLOSEOUT_PRIVATE_KEY and CLOSEOUT_PRIVATE_KEY_FILE")
        name = f"CLOSEOUT_PRIVATE_KEY_FILE: {file}" if file else "CLOSEOUT_PRIVATE_KEY"
        try:
            pem = file.read_text() if file else pem.replace("\\n", "\n")  # Some hosts allow only one line.
            key = load_pem_private_key(pem.encode(), None, unsafe_skip_rsa_key_validation=True)
        except OSError as error:
            raise ValueError(f"{name} cannot be read: {error.strerror}") from None
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, RSAPrivateKey):
            raise ValueError(f"{name} is not an RSA private key in PEM form, as GitHub issues it")
        self.private_key = SecretStr(pem)
        return self


def read_options() -> Options:
    return _checked(Options)


def read_settings() -> Options:
    """`Settings` if any of an App's credentials is given or stored. Otherwise `Options`, for set-up."""
    options, given = read_options(), _given()
    stored = credentials.read(options.data_dir)
    # Ignore the stored credentials if the environment names a different App.
    if stored and given.get("app_id", str(stored.app_id)) == str(stored.app_id):
        named = {*given, "private_key"} if "private_key_file" in given else given
        return _checked(Settings, **{k: v for k, v in asdict(stored).items() if k not in named})
    return _checked(Settings) if given.keys() - Options.model_fields.keys() else options


def once_set_up(options: Options, learnt: Credentials) -> Settings:
    return _checked(Settings, **asdict(learnt) | options.model_dump(exclude_unset=True))


def _given() -> dict[str, str]:
    names = {f"CLOSEOUT_{name.upper()}": name for name in Settings.model_fields}
    return {names[key.upper()]: value for key, value in os.environ.items() if value and key.upper() in names}


def _checked(kind: type[T], **values: Any) -> T:
    try:
        return kind(**values)
    except ValidationError as error:
        problems = []
        for problem in error.errors(include_input=False):
            name = "".join(f"CLOSEOUT_{part}".upper() for part in problem["loc"])
            message = problem["msg"].removeprefix("Value error, ")
            missing = problem["type"] == "missing"
            problems.append(f"{name} is not set" if missing else ": ".join(filter(None, [name, message])))
        raise WrongUsage("; ".join(problems)) from None
