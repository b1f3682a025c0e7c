"""Workers of two versions on one database."""

from lexfit_services import jobs
from lexfit_worker.worker import Worker
from tests.resilience.striking import mid_job
from tests.service.deployments import Cluster, another_version
from tests.service.helpers import sql, submit


def test_another_version_leaves_a_job_alone_until_its_own_has_no_worker(tmp_path):
    with Cluster(lease=1.5) as cluster:
        cluster.note_endings()
        service, own = cluster.service(), cluster.worker()
        cluster.worker(env=another_version(tmp_path, "99.0"))
        cluster.await_workers(2)
        [stranger] = cluster.sql("SELECT name FROM workers WHERE version = '99.0'")

        kept, gate = mid_job(cluster, service, planned=5.0)
        gate.open()
        cluster.assert_came_through(kept)
        assert stranger not in cluster.sql("SELECT worker FROM batches")

        left, gate = mid_job(cluster, service, planned=5.0)
        # What another version wrote may mean anything.
        cluster.sql("UPDATE checkpoints SET progress = 'unreadable'")
        own.kill()
        gate.open()

        cluster.assert_came_through(left)
        assert "so Lexfit 99.0 started it again" in cluster.job(left).notes[-1]
        assert cluster.sql(f"SELECT version FROM jobs WHERE id = '{left}'") == ["99.0"]


def test_a_worker_that_a_migration_has_broken_retires_and_fails_no_job(service):
    job_id = submit(service)
    sql(service.database, "ALTER TABLE metrics RENAME COLUMN rmse TO error")
    sql(service.database, "UPDATE alembic_version SET version_num = '9999'")

    with (worker := Worker(service)).alive():
        worker.drain()
    worker.drain()

    assert not jobs.get_job(service.database, job_id).state.is_final
    assert sql(service.database, "SELECT attempt FROM batches WHERE state = 'ready'") == [1]
