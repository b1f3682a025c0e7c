"""The use cases' own errors."""

from lexfit.errors import InputError


class NotFound(InputError):
    """No data set, job or model has this id."""

    def __init__(self, kind: str, unknown: object) -> None:
        super().__init__(f"{kind}_id", f"there is no {kind} with the id {unknown}")


class Conflict(InputError):
    """The request is well formed, but what is stored rules it out."""


class TooLarge(InputError):
    """A request's body is past its limit."""


class PartlyDeleted(Conflict):
    def __init__(self) -> None:
        super().__init__("experiment_id", "it is partly deleted; if it stays so, delete it again")
