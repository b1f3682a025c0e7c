"""The database's history, as Alembic migrations. They import no application code."""

from sqlalchemy import Connection

HEAD = "0002"  # Stated here, so that a database which is up to date never loads Alembic.


def upgrade(connection: Connection) -> None:
    """Apply every migration that is missing, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", f"{__name__}:.")
    command.upgrade(config, "head")
