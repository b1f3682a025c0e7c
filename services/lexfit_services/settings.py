"""The service's settings, read from LEXFIT_* environment variables."""

from dataclasses import asdict
from pathlib import Path
from typing import Literal, Self

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from lexfit.errors import InputError
from lexfit.tables import Limits


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LEXFIT_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("lexfit"))
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    api_key: SecretStr | None = None
    max_upload_mb: float = Field(600, gt=0, le=10**6)
    max_request_mb: float = Field(4, gt=0, le=10**4)  # of a body that holds no table
    max_search_mb: float = Field(4000, gt=0, le=10**9)  # that a job's settings may ask for
    max_formula_nodes: int = Field(200, ge=1, le=2000)  # of a typed formula
    max_formula_depth: int = Field(200, ge=1, le=500)
    max_runs: int = Field(250_000, ge=1, le=10**7)  # in an experiment
    lease_seconds: float = Field(15, ge=1, le=3600)
    cache_mb: float = Field(256, ge=0, le=10**6)  # of data that a worker keeps between jobs
    log_format: Literal["json", "text"] | None = None  # by default, text only on a terminal
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("home")
    @classmethod
    def _expanded(cls, home: Path) -> Path:
        """No shell has seen a value from a unit file or an env file."""
        return home.expanduser()

    @property
    def max_upload_bytes(self) -> int:
        return int(self.max_upload_mb * 10**6)

    @property
    def limits(self) -> Limits:
        """The reader's limits. Those on a table's shape rise with the one on its bytes."""
        usual = asdict(Limits())
        scale = max(1.0, self.max_upload_bytes / usual["size"])
        scaled = {name: int(most * scale) for name, most in usual.items()}
        return Limits(**scaled | {"size": self.max_upload_bytes})

    @classmethod
    def embedded(cls) -> Self:
        """For a command that keeps to the embedded store, even beside a cluster."""
        return cls.from_environment().model_copy(update={"database_url": None})

    @classmethod
    def from_environment(cls) -> Self:
        try:
            settings = cls()
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"LEXFIT_{fault['loc'][0]}".upper(), fault["msg"]) from None
        if settings.broker_url and not settings.database_url:
            cause = "a cluster needs it as well as LEXFIT_BROKER_URL"
            raise InputError("LEXFIT_DATABASE_URL", cause)
        return settings
