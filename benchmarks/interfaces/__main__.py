"""Time and memory of everything that users call, each beside its obvious floor.

python -m benchmarks.interfaces [--parts startup predict parallel estimator cli embedded celery]
    [--shapes 20x1 1000x10 300x500 200000x30 2000000x30] [--methods auto mgp tir itea]

It prints each figure as it comes, then the gaps from the worst down, then the targets.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.interfaces import command, library, served
from benchmarks.interfaces.ledger import Ledger
from benchmarks.interfaces.tables import SHAPES, Bench, Shape
from lexfit.search.methods import METHODS, compile_kernels

PARTS = {
    "startup": command.start_up,
    "predict": library.predicting,
    "parallel": lambda bench: (library.in_parallel(bench), command.in_parallel(bench)),
    "estimator": library.fitting,
    "cli": command.on_tables,
    "embedded": served.embedded,
    "celery": served.on_celery,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=[*PARTS], default=[*PARTS])
    parser.add_argument("--shapes", nargs="+", type=Shape.parse, default=SHAPES)
    parser.add_argument("--methods", nargs="+", choices=[*METHODS], default=[*METHODS])
    options = parser.parse_args()
    compile_kernels()
    ledger = Ledger()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), sorted(options.shapes), options.methods, ledger)
        for part in options.parts:
            print(f"\n{part}", flush=True)
            PARTS[part](bench)
    ledger.summarise()


if __name__ == "__main__":
    main()
