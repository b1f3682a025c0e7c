"""The migrations, and values that one database or the other mishandles."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import lexfit_migrations
from lexfit.errors import InputError
from lexfit.tables import table_of
from lexfit_services import datasets
from lexfit_services.settings import Settings
from lexfit_services.storage.columns import new_id
from lexfit_services.storage.rows import Row
from lexfit_services.storage.schema import open_database
from tests.service.helpers import LINE, sql


def test_the_migrations_make_the_tables_that_the_code_expects(service):
    with service.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, Row.metadata) == []
        assert context.get_current_revision() == lexfit_migrations.HEAD


def test_processes_may_start_together_on_an_empty_database(tmp_path, database_url):
    for settings in (Settings(home=tmp_path), Settings(database_url=database_url)):
        with ThreadPoolExecutor(3) as pool:
            for database in pool.map(open_database, [settings] * 3):
                assert sql(database, "SELECT id FROM sweeps") == [1]
                database.close()


def test_tables_from_a_newer_version_are_left_alone(service):
    sql(service.database, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer Lexfit"):
        open_database(service.settings, upgrade=True)


def test_a_table_is_stored_once_and_comes_back_whole(service, monkeypatch):
    monkeypatch.setattr("lexfit.tables.table.CHUNK_BYTES", 50)
    table = table_of(LINE)

    first = datasets.add_dataset(service.database, "a\0\ud800", table)
    second = datasets.add_dataset(service.database, "b", table)

    assert (first.name, second.name) == (r"a\x00\ud800", "b")
    sizes = sql(service.database, "SELECT length(content) FROM chunks")
    assert len(sizes) > 1
    assert sum(sizes) == sum(map(len, table.to_chunks()))
    assert datasets.load_table(service.database, second.id).digest == table.digest


def test_ids_sort_by_time():
    ids = [new_id() for _ in range(1000)]
    assert ids[::20] == sorted(ids[::20])
    assert {one.version for one in ids} == {7}
