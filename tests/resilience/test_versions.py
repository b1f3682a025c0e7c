"""Workers of two versions on one database."""

from tests.resilience.striking import mid_job
from tests.service.deployments import Cluster, another_version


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
