"""`python -m lexfit_cli` is the `lexfit` command."""

from lexfit_cli.main import app

if __name__ == "__main__":
    app(prog_name="lexfit")
