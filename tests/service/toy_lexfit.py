"""The `lexfit` command with only the toy method, here and in the workers that it starts."""

from lexfit.search.methods import METHODS
from lexfit_cli.main import app
from tests.service.toy import TOY

METHODS.clear()
METHODS["toy"] = TOY

if __name__ == "__main__":
    app(prog_name="lexfit")
