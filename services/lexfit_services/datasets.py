"""Data sets. They live in the database, so workers need no shared disk."""

from collections.abc import Collection, Iterator
from itertools import count
from uuid import UUID

from sqlalchemy import exists, insert, select
from sqlalchemy.orm import Session

from lexfit import schemas
from lexfit.tables import Table
from lexfit_services.errors import NotFound
from lexfit_services.idempotency import Ticket
from lexfit_services.previews import preview_of
from lexfit_services.queries import PAGE_SIZE, find, page
from lexfit_services.storage.columns import new_id
from lexfit_services.storage.database import Database, upsert
from lexfit_services.storage.rows import Chunk, Content, Dataset


def add_dataset(
    database: Database, name: str, table: Table, key: str | None = None
) -> schemas.Dataset:
    """Store a table. Content that is already there is not stored again."""
    ticket = Ticket.of(key, "dataset", name, table.digest)
    return ticket.once(database, lambda: _add(database, name, table, ticket), get_dataset)


def _add(database: Database, name: str, table: Table, ticket: Ticket) -> schemas.Dataset:
    digest, chunks, preview = table.digest, table.to_chunks(), preview_of(table)
    dataset = Dataset(
        id=new_id(),
        name=name[: schemas.LONGEST_NAME],
        digest=digest,
        rows=table.rows,
        columns=[schemas.Column.model_validate(column).model_dump() for column in table.columns],
        notes=list(table.notes),
    )
    with database.begin() as session:
        ticket.punch(session, dataset.id)
        _store_content(session, digest, chunks, preview)
        session.add(dataset)
        session.flush()
        session.refresh(dataset)
        return schemas.Dataset.model_validate(dataset)


def _store_content(
    session: Session, digest: str, chunks: list[bytes], preview: bytes | None
) -> None:
    new = upsert(session, Content).values(
        digest=digest, size=sum(map(len, chunks)), preview=preview
    )
    # An update that changes nothing, but locks content that is there against its deletion.
    same = {"size": Content.size}
    session.execute(new.on_conflict_do_update(index_elements=["digest"], set_=same))
    if session.scalar(select(exists().where(Chunk.digest == digest))):
        return
    for position, chunk in enumerate(chunks):
        session.execute(insert(Chunk).values(digest=digest, position=position, content=chunk))


def get_dataset(database: Database, dataset_id: UUID) -> schemas.Dataset:
    with database.read() as session:
        return schemas.Dataset.model_validate(find(session, Dataset, dataset_id))


def list_datasets(
    database: Database, after: UUID | None = None, limit: int = PAGE_SIZE, search: str = ""
) -> schemas.Page[schemas.Dataset]:
    """Newest first: those whose names contain every word of the search."""
    named = (Dataset.name.icontains(word, autoescape=True) for word in search.split())
    query, show = select(Dataset).where(*named), schemas.Dataset.model_validate
    with database.read() as session:
        return page(session, query, Dataset.id, show, after, limit, descending=True)


def load_table(database: Database, dataset_id: UUID) -> Table:
    with database.read() as session:
        return Table.from_chunks(_chunks(session, find(session, Dataset, dataset_id)))


def _chunks(session: Session, dataset: Dataset) -> Iterator[bytes]:
    own = select(Chunk.content).where(Chunk.digest == dataset.digest)
    for position in count():
        if (chunk := session.scalar(own.where(Chunk.position == position))) is None:
            raise NotFound("dataset", dataset.id)  # It was deleted between two statements.
        yield chunk


def hold_datasets(session: Session, ids: Collection[UUID]) -> None:
    """Keep these from being deleted while the transaction puts them to use."""
    held = select(Dataset.id).where(Dataset.id.in_(ids)).with_for_update(read=True, key_share=True)
    for gone in set(ids) - set(session.scalars(held)):
        raise NotFound("dataset", gone)
