"""Real measurements: is the accepted law, or a formula as good, on the front and recommended?

python -m benchmarks.first_principles --data DIR     (DIR holds first_principles.tsv and its folder)
"""

import argparse
import csv
import re
from pathlib import Path

from lexfit import Formula
from lexfit.data import Data
from lexfit.evidence.model import Model
from lexfit.formula.evaluation import evaluate
from lexfit.formula.fitting import fit_constants
from lexfit.formula.parsing import parse
from lexfit.formula.tree import Node, columns_of, constant, fold, parameters_of, with_parameters
from lexfit.search.local import search_locally
from lexfit.search.methods import DEFAULT_METHOD, METHODS
from lexfit.search.spec import Spec
from lexfit.tables import read_table, select

AS_WELL = 1.01  # the most RMSE, as a multiple of the law's, that counts as fitting as well


def law_of(row: dict[str, str], data: Data) -> Node:
    """The law at its least-squares constants. Arithmetic on numbers alone counts as one node."""
    tree = parse(row["law"], data.names, constants=True)
    starts = [float(value) for value in row["least_squares_constants"].split(";")]
    numbers = [int(re.sub(r"\D", "", node.name)) for node in parameters_of(tree)]
    tree = fit_constants(with_parameters(tree, [starts[number] for number in numbers]), data)

    def folded(node: Node, args: list[Node]) -> Node:
        node = Node(node.op, tuple(args), node.value)
        if args and not columns_of(node):
            return constant(evaluate(node, data.columns)[0])
        return node

    return fold(tree, folded)


def matches(model: Model, law: Node, data: Data) -> bool:
    least = data.rmse(evaluate(law, data.columns))
    return model.size <= law.size and model.scores.rmse <= AS_WELL * least


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--method", choices=METHODS, default=DEFAULT_METHOD)
    parser.add_argument("--seeds", type=int, default=5)
    asked = parser.parse_args()
    with (asked.data / "first_principles.tsv").open() as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    for row in rows:
        file = asked.data / "first_principles" / f"{row['name']}.tsv.gz"
        data = select(read_table(file.read_bytes()), "target").data
        law = law_of(row, data)
        specs = (Spec.checked(asked.method, seed=seed) for seed in range(asked.seeds))
        reports = [search_locally(data, spec).report for spec in specs]
        on_front = sum(any(matches(m, law, data) for m in report.front) for report in reports)
        recommended = sum(matches(report.best, law, data) for report in reports)
        counts = f"{on_front} on the front, {recommended} recommended"
        print(f"{row['name']}: of {asked.seeds} seeds, {counts}")
        shown = {"law": Formula(law, data.names), "seed 0": reports[0].best.formula}
        for label, formula in shown.items():
            rmse = data.rmse(evaluate(formula.tree, data.columns))
            print(f"  {label:6}  size {formula.size:2}  RMSE {rmse:<9.4g} {formula.rounded()}")


if __name__ == "__main__":
    main()
