"""Idempotency keys: a request that is sent twice under one key takes effect once.

A key is written in the transaction that makes what it stands for, so neither exists without the
other. Of two transactions that race with one key, the database lets one through.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Self, TypeVar
from uuid import UUID

from sqlalchemy import delete, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from lexfit_services.errors import Conflict
from lexfit_services.storage.columns import Clock
from lexfit_services.storage.database import Database, upsert
from lexfit_services.storage.rows import Row

MadeT = TypeVar("MadeT")

KEPT_SECONDS = 7 * 86400


class UsedKey(Row):
    __tablename__ = "idempotency_keys"

    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]  # of the request
    made_id: Mapped[UUID]  # of the data set, job or experiment
    created_at: Mapped[datetime] = mapped_column(insert_default=Clock(), index=True)


class _Repeated(Exception):
    """Another transaction has used the key."""


@dataclass(frozen=True)
class Ticket:
    """A request under its key. Without a key, every request counts as a new one."""

    key: str | None = None
    fingerprint: str = ""

    @classmethod
    def of(cls, key: str | None, *request: object) -> Self:
        if key is None:
            return cls()
        text = json.dumps(request, sort_keys=True, default=str)
        return cls(key, hashlib.sha256(text.encode()).hexdigest())

    def once(
        self, database: Database, make: Callable[[], MadeT], get: Callable[[Database, UUID], MadeT]
    ) -> MadeT:
        """Get what this request made before, or else make it. `make` must call `punch`."""
        while (made_id := self._made_before(database)) is None:
            try:
                return make()
            except _Repeated:
                continue
        return get(database, made_id)

    def punch(self, session: Session, made_id: UUID) -> None:
        """Use the key up, at the start of the transaction that makes this id."""
        if self.key is None:
            return
        used = upsert(session, UsedKey).values(**vars(self), made_id=made_id)
        if session.scalar(used.on_conflict_do_nothing().returning(UsedKey.key)) is None:
            raise _Repeated
        old = select(UsedKey.key).where(UsedKey.created_at < Clock(-KEPT_SECONDS))
        some = old.limit(100).with_for_update(skip_locked=True).correlate(None)
        session.connection().execute(delete(UsedKey).where(UsedKey.key.in_(some)))

    def _made_before(self, database: Database) -> UUID | None:
        if self.key is None:
            return None
        with database.read() as session:
            used = session.get(UsedKey, self.key)
        if used and used.fingerprint != self.fingerprint:
            cause = "it was used for a different request; give each new request a new key"
            raise Conflict("Idempotency-Key", cause)
        return used.made_id if used else None
