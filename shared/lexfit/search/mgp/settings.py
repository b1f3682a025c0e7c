"""MGP's settings. The paper's symbol, where it has one, opens each description."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from lexfit.search.protocol import MethodSettings
from lexfit.search.vocabulary import operator_name

Path = Literal["interpretable", "non_interpretable"]
Word = Annotated[str, operator_name(lambda operator: operator.name != "neg")]

PAPER_LEXICON: tuple[Word, ...] = ("add", "sub", "mul", "div", "sin", "cos")

# More words make more small objects, so it takes more derivations to meet them all. And log, sqrt
# and powers act on positive values, where unlike objects still have cosines close to 1.
WIDE_LEXICON = {"archive_derivations": 1000, "novelty_threshold": 0.99999}

_PAPER = {"paths": "compare", "fit_coefficients": False}
PRESETS: dict[str, dict[str, object]] = {
    "default": {},
    "paper": _PAPER,
    "printed": {**_PAPER, "archive_order": "creation", "round_size": 1},
}


class MGPSettings(MethodSettings):
    preset: Literal["default", "paper", "printed"] = Field(
        default="default",
        description="Fills in the settings that are not given. 'printed' is the paper's"
        " pseudocode; 'paper' adds the two changes that reach its results; 'default' also tries"
        " both paths and fits coefficients.",
    )
    lexicon: tuple[Word, ...] = Field(
        default=PAPER_LEXICON,
        min_length=1,
        max_length=64,
        description="LEX: the operators that formulas are made of. With any beyond the paper's, the"
        " defaults of archive_derivations and novelty_threshold are 1000 and 0.99999.",
    )

    interpretable_steps: int = Field(
        default=75,
        ge=1,
        le=500,
        description="n_I: merges in a derivation of the interpretable archive or the main stage.",
    )
    non_interpretable_steps: int = Field(
        default=35,
        ge=1,
        le=500,
        description="n_NI: merges in a derivation of the non-interpretable archive.",
    )
    boosting_steps: int = Field(
        default=100, ge=1, le=500, description="n: merges in a derivation of a boosting stage."
    )
    archive_derivations: int = Field(
        default=100, ge=1, le=2000, description="d_A: derivations that build each archive."
    )
    derivations: int = Field(
        default=1000, ge=1, le=100_000, description="d: derivations in a main or boosting stage."
    )
    operator_atoms: int = Field(
        default=20, ge=1, le=500, description="ops: operators drawn into a workspace, by category."
    )
    variable_atoms: int = Field(
        default=50, ge=1, le=1000, description="var: variables drawn into a workspace."
    )
    reduction_factor: float = Field(
        default=0.25,
        ge=0,
        le=1,
        description="f: the share of those atoms that stages with fewer of them draw.",
    )

    interpretable_capacity: int = Field(
        default=35, ge=1, le=200, description="|A_I|: room in the interpretable archive."
    )
    non_interpretable_capacity: int = Field(
        default=45, ge=1, le=200, description="|A_NI|: room in the non-interpretable archive."
    )
    novelty_threshold: float = Field(
        default=0.99,
        gt=0,
        le=1,
        description="h: an archive refuses an object whose cosine with a member reaches this.",
    )
    archive_order: Literal["smallest", "creation"] = Field(
        default="smallest", description="The order in which objects are offered to an archive."
    )
    archive_seeding: bool = Field(
        default=True, description="a_i: whether workspaces start with the archives' members."
    )

    feedback: bool = Field(
        default=True,
        description="b: whether workspaces start with the stage's best object so far. Without it,"
        " all of a stage's derivations are one round.",
    )
    round_size: int = Field(
        default=250,
        ge=1,
        le=100_000,
        description="Derivations that run side by side before that best object is refreshed.",
    )
    elitist_selection: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="e_sel: how often a boosting merge starts from the workspace's best object.",
    )
    elitist_survival: bool = Field(
        default=True,
        description="e_sur: whether the workspace's best object outlives its merges, in main and"
        " boosting stages.",
    )
    interface_condition: Literal["staged", "fitness", "random"] = Field(
        default="staged",
        description="IC: how a main or boosting merge chooses among its options. 'staged' is by"
        " RMSE on the interpretable path and at random elsewhere.",
    )
    external_merge: float = Field(
        default=1.0,
        ge=0,
        le=1,
        description="p_E: how often an object merges with another, not with a part of itself.",
    )
    operand_order: Literal["drawn", "interface"] = Field(
        default="drawn",
        description="Whether the object drawn first is the left operand, or the interface"
        " condition chooses.",
    )

    paths: Literal["both", "compare", "interpretable", "non_interpretable"] = Field(
        default="both",
        description="Which main stage runs: the one that Compare picks, a stated one, or 'both',"
        " which is Compare's and then, without a perfect fit, the other.",
    )
    path_factor: float = Field(
        default=0.8,
        ge=0,
        le=100,
        description="Compare picks the interpretable path when this times its archive's lowest"
        " error is at most the other archive's.",
    )
    boosting_stages: int = Field(
        default=2, ge=0, le=2, description="The most stages that are fitted to the residual."
    )
    tolerance: float = Field(
        default=1e-8,
        ge=0,
        le=0.5,
        description="A fit is perfect when its RMSE is at most this share of the target's"
        " standard deviation.",
    )

    fit_coefficients: bool = Field(
        default=True, description="Whether a model that is not perfect gets fitted coefficients."
    )
    max_terms: int = Field(
        default=12, ge=1, le=50, description="The most terms that get a fitted coefficient."
    )
    max_size: int = Field(
        default=200, ge=3, le=400, description="The most nodes in an object that MERGE builds."
    )
    max_rows: int = Field(
        default=10_000,
        ge=10,
        le=100_000,
        description="A larger table is searched on a sample of this many rows, and the model is"
        " finished on all of them.",
    )

    def memory(self, rows: int, inputs: int) -> tuple[int, str]:
        """A workspace has a column for each node, and an archive stage keeps every expression."""
        steps = self.interpretable_steps, self.non_interpretable_steps
        rooms = self.interpretable_capacity, self.non_interpretable_capacity
        # A merge adds one node, however large the expression that it makes.
        seeded = sum(room * min(n, self.max_size) for room, n in zip(rooms, steps, strict=True))
        nodes = inputs + seeded * self.archive_seeding + max(*steps, self.boosting_steps)
        columns = 8 * (nodes + self.max_size) * min(rows, self.max_rows)
        expressions = 8 * self.archive_derivations * max(steps) * self.max_size
        if columns > expressions:
            return columns + expressions, "max_rows, or the archives' capacities"
        return columns + expressions, "archive_derivations, the steps or max_size"

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        lexicon = given.get("lexicon")
        wide = isinstance(lexicon, Collection) and any(w not in PAPER_LEXICON for w in lexicon)
        return {
            **(WIDE_LEXICON if wide else {}),
            **PRESETS.get(str(given.get("preset")), {}),
            **given,
        }

    @field_validator("lexicon")
    @classmethod
    def _as_a_set(cls, lexicon: tuple[Word, ...]) -> tuple[Word, ...]:
        """In one order, so that the order given does not change what is drawn."""
        papers = [word for word in PAPER_LEXICON if word in lexicon]
        return (*papers, *sorted({*lexicon} - {*papers}))
