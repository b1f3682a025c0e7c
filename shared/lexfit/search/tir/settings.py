"""The settings of TIR and ITEA, and their presets."""

from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import AfterValidator, Field, model_validator

from lexfit.search.protocol import MethodSettings
from lexfit.search.vocabulary import operator_name

T = TypeVar("T")

Transformation = Annotated[str, operator_name(lambda op: not op.sign, "identity", "sqrt_abs")]
Outer = Annotated[str, operator_name(lambda op: op.inverse, "identity")]


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _ascending(domain: tuple[float, float]) -> tuple[float, float]:
    if domain[0] > domain[1]:
        raise ValueError("a domain is [low, high], and its low end comes first")
    return domain


Domain = Annotated[tuple[float, float], AfterValidator(_ascending)]
ExponentRange = tuple[Annotated[int, Field(ge=-9, le=0)], Annotated[int, Field(ge=1, le=9)]]
Transformations = Annotated[tuple[Transformation, ...], AfterValidator(_distinct)]

_PUBLISHED: dict[str, Any] = {
    "population_size": 1000,
    "generations": 500,
    "islands": 1,
    "max_factors": 64,
    "sparse_terms": False,
    "term_limits": "absolute",
    "size_measure": "paper",
    "choice": "fitness",
    "refine": False,
    "restarts": False,
    "max_rows": 10_000,
}


class InteractionSettings(MethodSettings):
    """What TIR and ITEA share."""

    paper: ClassVar[dict[str, Any]]

    preset: Literal["default", "paper"] = Field(
        "default", description="Fills in every setting that is not given."
    )
    population_size: int = Field(500, ge=2, le=10_000, description="Individuals in a generation.")
    generations: int | None = Field(
        None, ge=1, le=1_000_000, description="Stop after this many. If null, the budget decides."
    )
    islands: int = Field(
        4, ge=1, le=64, description="Shares of the population that evolve apart, and in parallel."
    )
    transformations: Transformations = Field(
        ("identity", "tanh", "sin", "cos", "log", "exp", "sqrt"),
        min_length=1,
        description="The functions f that a term may apply to its product of powers.",
    )
    exponent_ranges: Annotated[tuple[ExponentRange, ...], AfterValidator(_distinct)] = Field(
        ((-5, 5),),
        min_length=1,
        max_length=8,
        description="Each [low, high] gets a population. The worse half drop out, three times.",
    )
    max_terms: int | None = Field(
        20, ge=1, le=40, description="The term budget. If null, rows / 10, held within 5 to 15."
    )
    max_factors: int = Field(8, ge=1, le=64, description="The most inputs in one term.")
    sparse_terms: bool = Field(
        True, description="New terms lean to few inputs and low powers. If false, uniform draws."
    )
    domains: dict[str, Domain] = Field(
        default_factory=dict,
        description="By input name, the [low, high] that formulas must hold on, beyond the data.",
    )
    term_limits: Literal["relative", "absolute"] = Field(
        "relative",
        description="'absolute' deletes terms that are very large or nearly flat in their units.",
    )
    validation: Literal["none", "overlapping", "halves"] = Field(
        "none",
        description="Above 50 rows: fit on the first 90% and score on the last 90%, or on halves.",
    )
    size_measure: Literal["printed", "paper"] = Field(
        "printed", description="Count the nodes printed, or 3 for every term and every factor."
    )
    small_data_rule: Literal["samples", "dim", "points", "always"] | None = Field(
        None,
        description="When size_penalty applies: at most 100 rows, 6 inputs or 1,000 cells.",
    )
    size_penalty: float = Field(
        0.01, ge=0, le=1, description="The R² that each unit of size must earn under that rule."
    )
    choice: Literal["evidence", "fitness", "select"] = Field(
        "evidence",
        description="Recommend by leave-one-out error and size, by fitness alone, "
        "or the smallest formula with 95% of the best R².",
    )
    refine: bool = Field(
        True, description="Finish the recommended formula with Levenberg-Marquardt."
    )
    restarts: bool = Field(
        True, description="While the fit is nearly exact, draw a new population now and then."
    )
    max_rows: int = Field(
        2000, ge=10, le=50_000, description="Search a sample this large, then refit on all rows."
    )

    def memory(self, rows: int, inputs: int) -> tuple[int, str]:
        """Every lineage's genomes, which checkpoints and selection copy, and the sample."""
        genes = (self.max_terms or 15) * (1 + min(self.max_factors, inputs))
        genomes = 5 * 4 * genes * self.population_size * (len(self.exponent_ranges) + 1)
        sample = 8 * inputs * min(rows, self.max_rows)
        if genomes > sample:
            return genomes + sample, "population_size, max_terms or max_factors"
        return genomes + sample, "max_rows"

    @model_validator(mode="before")
    @classmethod
    def _fill_from_preset(cls, given: Any) -> Any:
        is_paper = isinstance(given, dict) and given.get("preset") == "paper"
        return cls.paper | given if is_paper else given


class TIRSettings(InteractionSettings):
    paper = _PUBLISHED | {
        "exponent_ranges": ((-5, 5), (0, 5), (-2, 2), (0, 2), (-1, 1), (0, 1)),
        "max_terms": None,
        "budget_counts": "factors",
        "validation": "overlapping",
        "selection": "generational",
        "crossover_rate": 0.3,
        "mutation_rate": 0.7,
        "grow_denominator": False,
        "check_poles": False,
    }

    outer_functions: Annotated[tuple[Outer, ...], AfterValidator(_distinct)] = Field(
        ("identity", "sqrt", "exp", "log", "atan", "tan", "tanh"),
        min_length=1,
        description="The invertible functions g. Those that cannot give the target are left out.",
    )
    selection: Literal["nsga2", "generational"] = Field(
        "nsga2", description="NSGA-II over error and size, or children replace their parents."
    )
    crossover_rate: float = Field(0.3, ge=0, le=1, description="The chance of crossover.")
    mutation_rate: float = Field(1.0, ge=0.01, le=1, description="The chance of mutation.")
    budget_counts: Literal["terms", "factors"] = Field(
        "terms", description="What max_terms counts once the first generation is made."
    )
    grow_denominator: bool = Field(True, description="Let an empty denominator gain a term.")
    check_poles: bool = Field(
        True, description="Reject a formula with a pole, or outside g's domain, in the input box."
    )


class ITEASettings(InteractionSettings):
    paper = _PUBLISHED | {
        "transformations": ("identity", "tanh", "sin", "cos", "log", "exp", "sqrt_abs"),
        "exponent_ranges": ((0, 5), (-5, 5)),
        "max_terms": 15,
        "validation": "halves",
    }

    min_terms: int = Field(2, ge=1, le=40, description="Mutation drops no term at this many.")
