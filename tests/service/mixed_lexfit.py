"""The `lexfit` command with the toy method beside the real ones, and every round cut in three."""

from lexfit.search.methods import METHODS
from lexfit_cli.main import app
from lexfit_worker import lead
from tests.service.toy import TOY

METHODS["toy"] = TOY
lead.count_batches = lambda plan, _: min(plan.units, 3)

if __name__ == "__main__":
    app(prog_name="lexfit")
