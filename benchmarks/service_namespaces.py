"""Workers in three network namespaces share a job, and one is cut off at the worst moment.

python -m benchmarks.service_namespaces [--lease 5]

Run it as root. It makes four namespaces, with no route to anything else, and removes them. The
fourth holds the servers and a bridge. The cut drops packets in silence, and comes as the worker
takes the lock on the job's row, which every other worker needs.
"""

import argparse
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

from sqlalchemy import text

from lexfit.search.methods import METHODS
from tests.service.deployments import Cluster
from tests.service.helpers import submit
from tests.service.servers import Postgres, Redis, until
from tests.service.toy import TOY

HOSTS = 1, 2, 3
NETWORK = "198.18.0"  # Set aside for benchmarks, and here it exists only inside the namespaces.
HUB = f"{NETWORK}.254"
JOB = {"rounds": 6, "units": 6, "sleep": 0.1, "planned": 0.6}


def ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True)


def in_namespaces(lease: float) -> int:
    """Make the network, and run this module again inside its hub."""
    hub = f"lexfit-{os.getpid()}"
    with ExitStack() as undo:
        for name in hub, *(f"{hub}-{host}" for host in HOSTS):
            ip(f"netns add {name}")
            undo.callback(ip, f"netns delete {name}")
            ip(f"-n {name} link set lo up")
        ip(f"-n {hub} link add name switch up type bridge")
        ip(f"-n {hub} address add {HUB}/24 dev switch")
        for host in HOSTS:
            ip(f"-n {hub} link add port{host} type veth peer name eth0 netns {hub}-{host}")
            ip(f"-n {hub} link set port{host} master switch up")
            ip(f"-n {hub}-{host} address add {NETWORK}.{host}/24 dev eth0")
            ip(f"-n {hub}-{host} link set eth0 up")
        again = [sys.executable, "-m", __spec__.name, "--lease", str(lease), "--inside", hub]
        return subprocess.run(["ip", "netns", "exec", hub, *again]).returncode


def cut_off_a_worker(hub: str, lease: float) -> None:
    with Cluster(lease=lease, postgres=Postgres(host=HUB), redis=Redis(HUB)) as cluster:
        cluster.note_endings()
        service, gate = cluster.service(), cluster.gate()
        workers = [cluster.worker(prefix=["ip", "netns", "exec", f"{hub}-{h}"]) for h in HOSTS]
        cluster.await_workers(len(HOSTS))
        for worker in workers:
            worker.says("is ready")

        def sharing(job_id: object) -> int:
            return len(
                cluster.sql(f"SELECT DISTINCT worker FROM batches WHERE job_id = '{job_id}'")
            )

        def connections(where: str) -> list[object]:
            return cluster.sql(f"SELECT pid FROM pg_stat_activity WHERE {where}")

        job_id = submit(service, **JOB, gate=str(gate.folder))
        until(lambda: len(gate.callers) == len(HOSTS))
        print(f"Workers that share the job: {sharing(job_id)} (target 3)")
        its = f"client_addr = '{NETWORK}.1'"
        with cluster.database.writer.begin() as holder:
            holder.execute(text("SELECT id FROM jobs FOR UPDATE"))
            gate.open()
            until(lambda: connections(f"{its} AND wait_event_type = 'Lock'"))
            ip("link set port1 nomaster")
            cut = time.monotonic()
        until(lambda: connections(f"{its} AND state = 'idle in transaction'"))
        print("One is cut off, holding the job's lock. Seconds from then, with a lease of", lease)

        milestones = {
            "the others have finished its round": lambda: cluster.job(job_id).progress.round > 1,
            "it has given up its transaction": lambda: (
                f"Worker {socket.gethostname()}" in workers[0].output
            ),
            "PostgreSQL has dropped its connections": lambda: not connections(its),
            "the job has ended": lambda: cluster.job(job_id).state.is_final,
        }
        while milestones:
            reached = until(
                lambda: [name for name, test in milestones.items() if test()], 4 * lease
            )
            for name in reached:
                print(f"{time.monotonic() - cut:6.1f}  {name}")
                del milestones[name]
        cluster.assert_came_through(job_id)
        print("Nothing is lost: the job ended once, and equals its twin")

        time.sleep(2 * lease)  # so that Redis's connections are given up too
        ip("link set port1 master switch")
        mended, gate = time.monotonic(), cluster.gate()
        cluster.await_workers(len(HOSTS))
        job_id = submit(service, **JOB, gate=str(gate.folder))
        until(lambda: len(gate.callers) == len(HOSTS))
        print(f"It works again {time.monotonic() - mended:.1f} s after its link is mended")
        gate.open()
        cluster.assert_came_through(job_id)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lease", type=float, default=5.0, help="seconds")
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.inside:
        sys.exit(in_namespaces(options.lease))
    METHODS["toy"] = TOY
    cut_off_a_worker(options.inside, options.lease)


if __name__ == "__main__":
    main()
