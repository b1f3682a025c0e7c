"""The calls to iDerive in the paper's Algorithm 3, as a table."""

from dataclasses import dataclass, replace

from lexfit.search.mgp.settings import MGPSettings, Path

INTERPRETABLE: Path = "interpretable"
NON_INTERPRETABLE: Path = "non_interpretable"
PATHS = (INTERPRETABLE, NON_INTERPRETABLE)

SMOOTH, DISCONTINUOUS = ("add", "sub", "mul"), ("div", "pow")

ARCHIVE, MAIN, BOOSTING = "archive", "main", "boosting"
SECOND_BOOSTING = "second boosting"


@dataclass(frozen=True)
class Stage:
    kind: str
    path: Path | None
    steps: int
    derivations: int
    operators: tuple[tuple[int, tuple[str, ...]], ...]  # how many atoms, from which category
    variables: int
    archives: tuple[Path, ...] = ()  # whose members join every workspace
    feedback: bool = False
    elitist_selection: float = 0.0
    elitist_survival: bool = False
    by_fitness: bool = False  # the interface condition

    @property
    def name(self) -> str:
        return stage_name(self.kind, self.path)

    @property
    def boosts(self) -> bool:
        return self.kind in (BOOSTING, SECOND_BOOSTING)


def stage_name(kind: str, path: Path | None) -> str:
    return f"{path.replace('_', '-')} {kind}" if path else kind


def stages_of(settings: MGPSettings) -> dict[str, Stage]:
    """Every stage that a run may enter, by name. Its place here keys its random streams."""
    i, ni = INTERPRETABLE, NON_INTERPRETABLE
    n, n_i = settings.boosting_steps, settings.interpretable_steps
    n_ni, d, d_a = (
        settings.non_interpretable_steps,
        settings.derivations,
        settings.archive_derivations,
    )
    ops, var = settings.operator_atoms, settings.variable_atoms
    few_ops, few_var = (int(count * settings.reduction_factor) for count in (ops, var))

    smooth = tuple(word for word in settings.lexicon if word in SMOOTH)
    discontinuous = tuple(word for word in settings.lexicon if word in DISCONTINUOUS)
    functions = tuple(word for word in settings.lexicon if word not in SMOOTH + DISCONTINUOUS)

    stages = (
        Stage(ARCHIVE, i, n_i, d_a, ((ops, smooth),), var),
        Stage(ARCHIVE, ni, n_ni, d_a, ((ops, discontinuous), (ops, functions)), few_var, (i,)),
        Stage(MAIN, i, n_i, d, ((ops, smooth),), few_var, (i,)),
        Stage(MAIN, ni, n_i, d, ((ops, smooth),), 0, (ni,)),
        Stage(BOOSTING, i, n, d, ((ops, smooth),), var, (i,)),
        Stage(BOOSTING, ni, n, d, ((ops, smooth), (few_ops, functions)), var, (ni, i)),
        Stage(SECOND_BOOSTING, None, n, d, ((ops, smooth + discontinuous),), var),
    )
    return {stage.name: _with_switches(stage, settings) for stage in stages}


def _with_switches(stage: Stage, settings: MGPSettings) -> Stage:
    if not settings.archive_seeding:
        # A stage that relies on an archive alone would be left with no operand.
        stage = replace(stage, archives=(), variables=stage.variables or settings.variable_atoms)
    if stage.kind == ARCHIVE:  # It explores: no elitism, and choices at random.
        return stage
    condition = settings.interface_condition
    return replace(
        stage,
        feedback=settings.feedback,
        elitist_selection=settings.elitist_selection if stage.boosts else 0.0,
        elitist_survival=settings.elitist_survival,
        by_fitness=stage.path == INTERPRETABLE if condition == "staged" else condition == "fitness",
    )
