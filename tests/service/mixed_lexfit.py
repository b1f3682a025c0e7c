"""The `lexfit` command with the toy method beside the real ones, whose small jobs fan out too."""

from lexfit.search.methods import METHODS
from lexfit_cli.main import app
from lexfit_services.scheduling import slicing
from tests.service.toy import TOY

METHODS["toy"] = TOY
slicing.CHEAP_ROUND, slicing.SHORTEST_BATCH, slicing.LONGEST_BATCH = 0.001, 0.0005, 0.002

if __name__ == "__main__":
    app(prog_name="lexfit")
