"""The protocol for tables that have no known law."""

from pathlib import Path

import numpy as np

from benchmarks.harness.printed import Array

MOST_TRAINING_ROWS = 10_000


def table_names(data_dir: Path | str) -> list[str]:
    paths = Path(data_dir, "blackbox").glob("*.tsv.gz")
    names = sorted(path.name.removesuffix(".tsv.gz") for path in paths)
    if not names:
        raise FileNotFoundError(f"no tables in {Path(data_dir, 'blackbox')}")
    return names


def is_friedman(name: str) -> bool:
    """These tables are synthetic, and are reported apart from the others."""
    return "_fri_c" in name


def split(
    data_dir: Path | str, name: str, seed: int, standardised: bool
) -> tuple[Array, Array, Array, Array]:
    """X_train, y_train, X_test, y_test. Standardising uses the training rows' statistics."""
    X, y = read_table(Path(data_dir, "blackbox", f"{name}.tsv.gz"))
    train, test = split_rows(len(y), seed)
    if standardised:
        X, y = _standardise(X, train), _standardise(y, train)
    return X[train], y[train], X[test], y[test]


def read_table(path: Path) -> tuple[Array, Array]:
    """The inputs and the column `target` of a tab-separated file."""
    header = np.loadtxt(path, dtype=str, delimiter="\t", max_rows=1, comments=None)
    cells = np.loadtxt(path, delimiter="\t", skiprows=1)
    return cells[:, header != "target"], cells[:, list(header).index("target")]


def split_rows(rows: int, seed: int) -> tuple[list[int], list[int]]:
    """A seeded 75/25 split, with the training rows capped."""
    order = np.random.default_rng(seed).permutation(rows).tolist()
    cut = rows * 3 // 4
    return order[: min(cut, MOST_TRAINING_ROWS)], order[cut:]


def _standardise(values: Array, train: list[int]) -> Array:
    known = values[train]
    spread = np.where(np.ptp(known, axis=0) > 0, known.std(axis=0), 1.0)
    return np.asarray((values - known.mean(axis=0)) / spread)
