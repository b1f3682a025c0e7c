"""Data sets. They live in the database, so workers need no shared disk."""

from uuid import UUID

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from lexfit import schemas
from lexfit.tables import Table
from lexfit_services.queries import PAGE_SIZE, find, page
from lexfit_services.storage.database import Database, upsert
from lexfit_services.storage.rows import Chunk, Content, Dataset

CHUNK_BYTES = 8 * 2**20
LONGEST_NAME = 255


def add_dataset(database: Database, name: str, table: Table) -> schemas.Dataset:
    """Store a table. Content that is already there is not stored again."""
    digest, content = table.digest, table.to_bytes()
    dataset = Dataset(
        name=name[:LONGEST_NAME],
        digest=digest,
        rows=table.rows,
        columns=[schemas.Column.model_validate(column).model_dump() for column in table.columns],
        notes=list(table.notes),
    )
    with database.begin() as session:
        _store_content(session, digest, content)
        session.add(dataset)
        session.flush()
        session.refresh(dataset)
        return schemas.Dataset.model_validate(dataset)


def _store_content(session: Session, digest: str, content: bytes) -> None:
    new = upsert(session, Content).values(digest=digest, size=len(content))
    if session.scalar(new.on_conflict_do_nothing().returning(Content.digest)) is None:
        return
    for position, start in enumerate(range(0, len(content), CHUNK_BYTES)):
        chunk = content[start : start + CHUNK_BYTES]
        session.execute(insert(Chunk).values(digest=digest, position=position, content=chunk))


def get_dataset(database: Database, dataset_id: UUID) -> schemas.Dataset:
    with database.read() as session:
        return schemas.Dataset.model_validate(find(session, Dataset, dataset_id))


def list_datasets(
    database: Database, after: UUID | None = None, limit: int = PAGE_SIZE
) -> schemas.Page[schemas.Dataset]:
    """Newest first."""
    show = schemas.Dataset.model_validate
    with database.read() as session:
        return page(session, select(Dataset), Dataset.id, show, after, limit, descending=True)


def load_table(database: Database, dataset_id: UUID) -> Table:
    with database.read() as session:
        digest = find(session, Dataset, dataset_id).digest
        chunks = select(Chunk.content).where(Chunk.digest == digest).order_by(Chunk.position)
        content = b"".join(session.scalars(chunks))
    return Table.from_bytes(content)
