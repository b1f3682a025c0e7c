"""The errors that callers catch."""


class InputError(ValueError):
    """Something that the user gave cannot be used. `field` says what, and `cause` says why."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.field = field
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}"


class ServiceError(RuntimeError):
    """The service cannot be reached, refuses the key, or is at fault itself."""
