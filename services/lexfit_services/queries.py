"""Finding one row by its id, and paging through many by a key."""

from collections.abc import Callable
from typing import Any, TypeVar
from uuid import UUID

from sqlalchemy import Select
from sqlalchemy.orm import InstrumentedAttribute, Session

from lexfit.schemas import Page
from lexfit_services.errors import NotFound
from lexfit_services.storage.rows import Row

RowT = TypeVar("RowT", bound=Row)
ItemT = TypeVar("ItemT")

PAGE_SIZE = 100
LARGEST_PAGE = 1000


def find(session: Session, table: type[RowT], row_id: UUID, *, lock: bool = False) -> RowT:
    row = session.get(table, row_id, with_for_update=lock or None)
    if row is None:
        raise NotFound(table.__name__.lower(), row_id)
    return row


def page(
    session: Session,
    query: Select[Any],
    key: InstrumentedAttribute[Any],
    show: Callable[[Any], ItemT],
    after: UUID | int | None,
    limit: int,
    *,
    descending: bool = False,
) -> Page[ItemT]:
    """The rows beyond a cursor. Unlike an offset, it costs the same on every page."""
    if after is not None:
        query = query.where(key < after if descending else key > after)
    rows = session.scalars(query.order_by(key.desc() if descending else key).limit(limit + 1)).all()
    cursor = getattr(rows[limit - 1], key.key) if len(rows) > limit else None
    return Page(items=[show(row) for row in rows[:limit]], next=cursor)
