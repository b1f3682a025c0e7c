"""Bringing a job to the moment at which a fault is to strike."""

from tests.service.helpers import submit
from tests.service.servers import until

FANNED = {"rounds": 4, "planned": 0.5}  # Each round goes out to every worker.


def mid_job(deployment, service, busy=1, **settings):
    """A job with this many workers held inside its second round, and the gate that frees them."""
    gate = deployment.gate()
    job_id = submit(service, **FANNED | settings, gate=str(gate.folder))
    until(lambda: len(gate.callers) >= busy)
    return job_id, gate
