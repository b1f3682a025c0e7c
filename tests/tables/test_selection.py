"""What a search is given from a table, and what a model is given to predict."""

from enum import StrEnum

import numpy as np
import pandas as pd
import polars as pl
import pytest

from lexfit.errors import InputError
from lexfit.tables import Table, input_columns, read_table, select, table_of

X = [1.5, 2.5, 4.0, 8.0, 9.5, 12.0]
Y = [3.0, 5.0, 8.0, 16.0, 19.0, 24.0]
COUNT = [1, 2, 3, 4, 5, 6]
KINDS = ["steel", "brass", "iron", "steel", "brass", "iron"]


def chosen(columns, **options):
    return select(table_of({**columns, "y": Y}), "y", **options)


def cause(columns, **options):
    with pytest.raises(InputError) as caught:
        chosen(columns, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    "names",
    [
        ["N", "I", "E", "S", "pi", "gamma"],
        ["exec", "lambda", "int", "double", "A1"],
        ["flow rate", "flow_rate", "Flow Rate", "T (°C)", "T", "t"],
        ["x1", "x10", "x0"],
        ["^a.*$", "*", "<b>", "=1+1", "a'b"],
    ],
)
@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, "csv"])
def test_any_name_stays_distinct_from_fit_to_predict(names, make):
    def table(columns):
        if make == "csv":
            return read_table(pd.DataFrame(columns).to_csv(index=False).encode())
        return table_of(make(columns))

    columns = {name: [x + i for x in X] for i, name in enumerate(names)}
    selection = select(table({**columns, "y": Y}), "y")
    assert selection.data.names == tuple(names)
    assert selection.data.columns.tolist() == list(columns.values())
    again = input_columns(table(dict(reversed(columns.items()))), selection.inputs)
    assert {name: values.tolist() for name, values in again.items()} == columns


def test_labels_become_storable_text():
    Label = StrEnum("Label", {"MASS": "m"})
    table = table_of({Label.MASS: X, 7: X, "7": X, "a\0": X, "a\ud800": Y})
    assert list(table.by_name) == ["m", "7", "7_2", "a\ufffd", "a\ufffd_2"]
    assert select(table, 7).target == "7"


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_frames_keep_their_gaps_kinds_and_scale(make):
    columns = {
        "h": np.float32([6.626e-34, 1e24, np.inf]),
        "n": [1, None, 3],
        "on": [True, None, False],
        "kind": ["a", None, "b"],
        "day": np.array(["2024-01-05", "NaT", "2024-01-07"], "datetime64[ms]"),
    }
    frame = make(columns)
    if make is pd.DataFrame:
        frame = frame.astype({"n": "Int64", "on": "boolean", "kind": "category"})
    table = table_of(frame)
    assert [column.kind for column in table.columns] == ["number"] * 3 + ["text", "date"]
    assert [column.missing for column in table.columns] == [1] * 5
    assert table.cells[0].numbers[:2].tolist() == columns["h"][:2].tolist()


@pytest.mark.parametrize("typed", ["Period (d)", " period(D) ", "PERIOD"])
def test_the_target_matches_despite_case_spaces_and_unit(typed):
    assert select(table_of({"x": X, "Period (d)": Y}), typed).target == "Period (d)"


def test_a_miss_lists_the_columns_and_a_tie_is_not_guessed():
    table = table_of({"ab": X, "AB": Y})
    with pytest.raises(InputError, match="target: there is no column 'z'; the columns are 'ab', "):
        select(table, "z")
    with pytest.raises(InputError, match="'Ab' could be any of 'ab', 'AB'"):
        select(table, "Ab")


def test_inputs_can_be_chosen_or_excluded():
    columns = {"id": COUNT, "a": X, "b": X}
    assert chosen(columns, inputs=["B", "id"]).data.names == ("b", "id")
    assert chosen(columns, exclude=["a"]).data.names == ("b",)
    assert "is the target" in cause(columns, inputs=["y"])
    assert "no column is left" in cause({"a": X}, exclude=["a"])
    assert cause(columns, exclude=["c"]).startswith("exclude: there is no column 'c'")


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        *((name, COUNT, "identifies") for name in ["id", "Sample ID", "runId", "#", "No.", "row"]),
        ("", COUNT, "identifies"),
        ("name", list("abcdef"), "text with 6 different values in 6 rows"),
        ("when", [f"{day}/01/2024" for day in COUNT], "dates"),
        ("date", [45000 + day for day in COUNT], "dates"),
        ("g", [9.81, None, 9.81, 9.81, 9.81, 9.81], "constant"),
        ("note", [None] * 6, "empty"),
        ("rare", [1, None, None, None, 2, None], "no value in 4 of 6 rows"),
        ("rare", [1, None, None, None, "lost", None], "no value in 4 of 6 rows"),
    ],
)
def test_a_useless_column_is_left_out_and_takes_no_rows(name, values, reason):
    selection = chosen({name: values, "x": X})
    assert (selection.data.names, selection.data.rows) == (("x",), 6)
    assert [reason in note for note in selection.notes] == [True]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, COUNT) for name in ["t", "time", "n", "x0", "year", "trial", "grid", "acid"]),
        ("index", [1.33, 1.5, 1.52, 1.6, 1.9, 2.4]),
        ("NO", [12, 80, 33, 41, 7, 150]),
        ("id", [1, 1, 2, 2, 3, 3]),
    ],
)
def test_a_real_input_is_no_identifier(name, values):
    assert chosen({name: values, "x": X}).data.names == (name, "x")


def test_the_only_input_is_never_an_identifier():
    assert chosen({"index": COUNT}).data.names == ("index",)


def test_rows_with_gaps_go_only_for_columns_in_use():
    table = table_of({"a": [None, *X[1:]], "b": [*X[:5], None], "y": [3, None, *Y[2:]]})
    selection = select(table, "y", exclude=["b"])
    assert selection.data.y.tolist() == Y[2:]
    assert selection.notes == (
        "Left out 1 row with no value for 'y'.",
        "Left out 1 row with no value for 'a'.",
    )


def test_patchy_columns_together_leave_half_of_the_rows():
    patchy = {f"p{i}": [None if j // 2 == i else x for j, x in enumerate(X)] for i in range(3)}
    assert chosen(patchy).data.rows == 4


def test_a_stray_word_matters_only_in_a_column_in_use():
    columns = {"x": X, "z": [1, 2, "oops", 4, 5, 6]}
    assert cause(columns) == (
        "inputs: row 3, column 'z' has 'oops', which is not a number. "
        "To go on without this column, exclude 'z'."
    )
    assert chosen(columns, exclude=["z"]).data.rows == 6


def test_text_becomes_indicators_that_predict_by_level():
    selection = chosen({"kind": ["Steel.", *KINDS[1:]], "kind=iron": X})
    assert selection.data.names == ("kind=brass", "kind=iron_2", "kind=steel", "kind=iron")
    assert selection.data.columns[2].tolist() == [1, 0, 0, 1, 0, 0]
    fresh = table_of({"kind": ["iron", "STEEL", "gold", None]})
    values = input_columns(fresh, selection.inputs[2:3])["kind=steel"]
    np.testing.assert_array_equal(values, [0, 1, np.nan, np.nan])


def test_levels_that_look_like_gaps_or_numbers_are_levels():
    selection = chosen({"metal": ["Na", "K", "2", "Na", "K", "K"]})
    assert selection.data.names == ("metal=2", "metal=K", "metal=Na")
    for level, expected in [("2", [1, 0, 0]), ("Na", [0, 0, 1])]:
        values = input_columns(read_table(f"metal,z\n{level},1\n".encode()), selection.inputs)
        assert [each[0] for each in values.values()] == expected


def test_prediction_does_not_lend_one_input_to_another():
    inputs = chosen({"T": X, "t": COUNT}).inputs
    with pytest.raises(InputError, match="there is no column 't'"):
        input_columns(table_of({"T": X}), inputs)


def test_error_bars_and_weights_weight_the_rows():
    data = chosen({"x": X, "s": [0.5, 2, 1, 1, 1, None]}, error_bars="s").data
    assert (data.names, data.weights.tolist()) == (("x",), [4, 0.25, 1, 1, 1])
    assert chosen({"x": X, "w": [0, 2, 1, 1, 1, 3]}, weights="w").data.weights.sum() == 8
    bad = {"x": X, "s": [1, 1, -1, 0, 1, 1]}
    assert cause(bad, error_bars="s").startswith("error_bars: row 3, column 's' has -1")
    assert cause(bad, weights="s").startswith("weights: row 3, column 's' has -1")
    assert "not both" in cause(bad, weights="s", error_bars="s")


def test_a_stored_table_is_the_same_table():
    raw = "Run\nx,kind,z,e\nm,,kg,\n-0.0,é,1,\n\n5e-324,,oops,\n,b,3,\n".encode()
    table = read_table(raw)
    stored = Table.from_chunks(table.to_chunks())
    assert (stored.columns, stored.notes) == (table.columns, table.notes)
    assert stored.row_numbers.tolist() == [4, 6, 7]
    assert stored.cells[0].numbers.tobytes() == np.array([-0.0, 5e-324, np.nan]).tobytes()
    assert stored.cells[1].words() == ["é", "", "b"]
    assert stored.digest == table.digest != read_table(raw.replace(b"3,", b"4,")).digest


def test_a_missing_target_is_reported_with_how_the_table_was_read():
    with pytest.raises(InputError, match=r"no column 'y'; the columns are .*\. Found no header"):
        select(read_table(b"1,2\n3,4\n5,7\n"), "y")


@pytest.mark.parametrize("size", [1, 7, 64, 1000, 2**17])
def test_a_stored_table_asks_for_no_chunk_beyond_its_last(size, monkeypatch):
    monkeypatch.setattr("lexfit.tables.table.CHUNK_BYTES", size)
    rows = min(20 * size, 50_000)
    table = table_of({"x": np.random.default_rng(0).random(rows), "y": np.ones(rows)})

    def chunks():
        yield from table.to_chunks()
        pytest.fail("The service would take this for a deleted data set.")

    assert Table.from_chunks(chunks()).digest == table.digest
