"""Every kind of fault that a cluster must survive, each struck and then mended."""

import random
import signal
import subprocess
import time
from contextlib import suppress

import psutil

from lexfit_services import jobs
from tests.service.deployments import BUSY
from tests.service.helpers import submit
from tests.service.servers import free_port, until

CHILDREN = 3  # of each of two workers


class Saboteur:
    """It starts the cluster's workers and API, and replaces those that it ends."""

    def __init__(self, cluster, disk, seed):
        self._cluster, self._disk, self._random = cluster, disk, random.Random(seed)
        self._service, self._port = cluster.service(), free_port()
        self._lease = cluster.settings.lease_seconds
        self.workers = [cluster.worker(CHILDREN) for _ in range(2)]
        self.api = cluster.serve(port=self._port)
        self.lingered = 0  # workers that were still there a minute after SIGTERM
        self.victims = {}  # jobs of its own, each with the ways in which it may end
        cluster.await_workers(2 * CHILDREN, seconds=600)

    def faults(self):
        """Without end, in rounds that have each kind once."""
        kinds = [getattr(self, name) for name in dir(self) if name.startswith("strike_")]
        while True:
            yield from self._random.sample(kinds, len(kinds))

    def strike_kill_9_of_a_pool_child(self):
        with suppress(psutil.NoSuchProcess):
            self._busy_child().kill()

    def strike_kill_9_of_a_worker(self):
        self._replace_a_worker(lambda worker: worker.kill())

    def strike_sigterm_of_a_worker(self):
        def stop(worker):
            try:
                worker.stop(signal.SIGTERM)
            except (psutil.TimeoutExpired, subprocess.TimeoutExpired):
                self.lingered += 1
                worker.kill()  # as a supervisor would

        self._replace_a_worker(stop)

    def strike_kill_9_of_the_api_and_its_sweeper(self):
        self.api.kill()
        self.api = self._cluster.serve(port=self._port)
        self.api.says("serving at")

    def strike_a_freeze_past_the_lease(self):
        with suppress(psutil.NoSuchProcess):
            (child := self._busy_child()).suspend()
            time.sleep(self._lease * self._random.uniform(1.2, 2))
            child.resume()

    def strike_redis_restarted_empty(self):
        self._cluster.redis.crash()
        time.sleep(self._random.uniform(0, 1))
        self._cluster.redis.start()

    def strike_postgresql_crashed(self):
        self._cluster.postgres.crash()
        time.sleep(self._random.uniform(0, 1.5 * self._lease))
        self._cluster.postgres.start()
        self._cluster.database.close()

    def strike_a_full_disk(self):
        self._disk.fill()
        time.sleep(self._random.uniform(0.5, 1.5) * self._lease)
        self._disk.free()
        self._cluster.revive_postgresql()

    def strike_duplicate_messages(self):
        for _ in range(10):
            self._service.doorbell.ring(20)

    def strike_a_cancel_that_races_the_last_batch(self):
        job_id = submit(self._service, rounds=1, units=1, sleep=0.05)
        self.victims[job_id] = {"cancelled", "succeeded"}
        until(lambda: self._cluster.job(job_id).started_at)
        time.sleep(self._random.uniform(0, 0.06))
        self.victims[job_id] = {jobs.cancel_job(self._service.database, job_id).state}

    def strike_a_batch_that_kills_its_workers(self):
        self.victims[submit(self._service, fault="die")] = {"failed"}

    def strike_a_batch_past_the_memory_limit(self):
        for worker in self.workers:  # Children that start later inherit it.
            for process in worker.process, *worker.process.children():
                with suppress(psutil.NoSuchProcess):
                    most = process.memory_info().vms + 2**30
                    process.rlimit(psutil.RLIMIT_AS, (most, psutil.RLIM_INFINITY))
        self.victims[job_id := submit(self._service, fault="hoard")] = {"failed"}
        self._cluster.ended(job_id)

    def _busy_child(self):
        return self._random.choice(self._cluster.processes(BUSY) or self._cluster.processes())

    def _replace_a_worker(self, end):
        end(self.workers.pop(self._random.randrange(len(self.workers))))
        self.workers.append(self._cluster.worker(CHILDREN))
        self.workers[-1].says("is ready", seconds=600)
