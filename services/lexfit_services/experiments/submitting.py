"""Checking a request for an experiment, and storing it. Nothing is kept of one that has a fault."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from uuid import UUID

from sqlalchemy import JSON, BigInteger, cast, func, insert, literal, select, true
from sqlalchemy.orm import Session

from lexfit import tables
from lexfit.errors import InputError
from lexfit.experiments import design, schemas
from lexfit.experiments.recovery import Truth
from lexfit.experiments.sampling import count_rows
from lexfit.experiments.suites import PAPER_DESIGN, SUITES
from lexfit.schemas import LONGEST_NAME
from lexfit.search.spec import Spec
from lexfit.tables.names import distinct, text_of
from lexfit_services import datasets, deleting, jobs
from lexfit_services.errors import NotFound
from lexfit_services.experiments.advancing import refill
from lexfit_services.experiments.bench import protocol_of, testing_data
from lexfit_services.experiments.progress import get_experiment, shown
from lexfit_services.experiments.rows import Config, Experiment, Problem, Run, Tag
from lexfit_services.experiments.runs import get_run
from lexfit_services.idempotency import Ticket
from lexfit_services.service import Service
from lexfit_services.storage.columns import new_id
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Job

log = logging.getLogger("lexfit.service")


def submit_experiment(
    service: Service, request: design.ExperimentRequest, key: str | None = None
) -> schemas.Experiment:
    request = _with_suite_defaults(request)
    ticket = Ticket.of(key, "experiment", request.model_dump())

    def submit() -> schemas.Experiment:
        with ExitStack() as undo:  # of storing a suite's data sets
            queued = _submit(service, request, ticket, undo)
            undo.pop_all()
        return queued

    return ticket.once(service.database, submit, get_experiment)


def _submit(
    service: Service, request: design.ExperimentRequest, ticket: Ticket, undo: ExitStack
) -> schemas.Experiment:
    runs = _count_runs(request, service.settings.max_runs)
    configs = _configs(request.configs)
    fewest = 2 * request.protocol.folds if any(len(c.candidates) > 1 for c in configs) else 2
    problems = _problems(service, request, fewest, undo)
    _check_memory(configs, problems, service.settings.max_search_mb)
    name = request.name or request.suite or _name_of(problems)
    protocol = request.protocol.model_dump()
    experiment = Experiment(id=new_id(), name=name, protocol=protocol, runs=runs, waiting=runs)
    with service.database.begin() as session:
        ticket.punch(session, experiment.id)
        _store(session, experiment, problems, configs)
        _expand(session, experiment.id, request.seeds, len(configs))
        ready = refill(session, experiment)
        queued = shown(session, experiment)
    log.info("Queued an experiment of %d runs", runs, extra={"experiment_id": experiment.id})
    service.doorbell.ring(ready)
    return queued


def replay_run(
    service: Service, experiment_id: UUID, number: int, key: str | None = None
) -> schemas.Experiment:
    """Queue a run again, with the settings that it chose and the work that it did as its budget."""
    run = get_run(service.database, experiment_id, number)
    if run.work is None or run.candidate is None:
        raise InputError("run_id", f"only a run that has succeeded replays; this is {run.state}")
    with service.database.read() as session:
        experiment = session.get_one(Experiment, experiment_id)
        row = session.get_one(Run, (experiment_id, number))
        problem = session.get_one(Problem, (experiment_id, row.dataset))
        spec = session.get_one(Config, (experiment_id, row.config)).candidates[run.candidate]
    config = {name: spec[name] for name in ("method", "settings", "holdout")}
    request = design.ExperimentRequest(
        name=f"Replay of run {number} of {experiment.name}"[:LONGEST_NAME],
        datasets=[design.Problem(**problem.request)],
        configs=[design.Config(name=run.config, max_work=run.work or None, **config)],
        seeds=[run.seed],
        protocol=design.Protocol(**experiment.protocol),
    )
    return submit_experiment(service, request, key)


def _with_suite_defaults(request: design.ExperimentRequest) -> design.ExperimentRequest:
    if request.suite is None:
        return request
    given = request.model_dump(exclude_unset=True)
    protocol = PAPER_DESIGN["protocol"] | given.get("protocol", {})
    return design.ExperimentRequest(**PAPER_DESIGN | given | {"protocol": protocol})


def _count_runs(request: design.ExperimentRequest, most: int) -> int:
    built_in = SUITES[request.suite] if request.suite else {}
    problems = len(request.dataset_ids) + len(request.datasets) + len(built_in)
    if not problems:
        raise InputError("datasets", "there are none; give datasets, dataset_ids or a suite")
    if (runs := problems * len(request.configs) * len(request.seeds)) > most:
        cause = f"it has {runs:,} runs, and the limit is {most:,} (LEXFIT_MAX_RUNS)"
        raise InputError("experiment", cause)
    seed, times = Counter(request.seeds).most_common(1)[0]
    if times > 1:
        raise InputError("seeds", f"{seed} is given twice, and would count one run as two")
    if len({tag for problem in request.datasets for tag in problem.tags}) > design.MOST_TAGS:
        raise InputError("datasets", f"they have more than {design.MOST_TAGS} different tags")
    return runs


def _configs(given: list[design.Config]) -> list[Config]:
    names = _told_apart([config.name or _describe(config) for config in given])
    rows = []
    for position, (name, config) in enumerate(zip(names, given, strict=True)):
        options = config.model_dump(exclude={"name", "settings", "candidates"})
        with _within(f"configs.{position}"):
            specs = [
                asdict(Spec.checked(settings=config.settings | changes, **options))
                for changes in config.candidates or [{}]
            ]
        rows.append(Config(position=position, name=name, method=config.method, candidates=specs))
    return rows


def _told_apart(names: list[str]) -> list[str]:
    """A repeat is given a number, and must then still be a `design.Name`."""
    return distinct([text_of(name)[: LONGEST_NAME - len("_9999")] for name in names])


def _describe(config: design.Config) -> str:
    budget = config.model_dump(include={"max_time", "max_work", "holdout"}, exclude_none=True)
    words = [f"{name}={value}" for name, value in (config.settings | budget).items()]
    return " ".join([config.method, *words, *["tuned"] * (len(config.candidates) > 1)])[:200]


def _check_memory(configs: list[Config], problems: list[Problem], most_mb: float) -> None:
    rows = max(problem.train_rows for problem in problems)
    inputs = max(len(problem.job["inputs"]) for problem in problems)
    for config in configs:
        with _within(f"configs.{config.position}"):
            for candidate in config.candidates:
                Spec(**candidate).check_memory(rows, inputs, most_mb)


def _problems(
    service: Service, request: design.ExperimentRequest, fewest: int, undo: ExitStack
) -> list[Problem]:
    given = {f"datasets.{i}": problem for i, problem in enumerate(request.datasets)}
    for i, dataset_id in enumerate(request.dataset_ids):
        given[f"dataset_ids.{i}"] = design.Problem(dataset_id=dataset_id)
    rows = []
    for where, problem in given.items():
        with _within(where):
            rows.append(_checked(service, problem, request, fewest))
    # A suite's data sets are stored only once the user's own have passed.
    for problem in _stored_suite(service.database, request.suite, undo) if request.suite else []:
        with _within("suite"):
            rows.append(_checked(service, problem, request, fewest))
    names = _told_apart([row.name for row in rows])
    for position, (row, name) in enumerate(zip(rows, names, strict=True)):
        row.position, row.name, row.request = position, name, row.request | {"name": name}
    return rows


def _checked(
    service: Service, problem: design.Problem, request: design.ExperimentRequest, fewest: int
) -> Problem:
    database = service.database
    if (target := problem.target or request.target) is None:
        raise InputError("target", "give the column to predict, here or for the whole experiment")
    name = problem.name or datasets.get_dataset(database, problem.dataset_id).name or "table"
    table = datasets.load_table(database, problem.dataset_id)
    wanted = problem.model_dump(include=jobs.SELECTING) | {"target": target}
    selection = tables.select(table, **wanted, most_cells=service.settings.limits.cells)
    data, shared = selection.data, jobs.selected_columns(selection, wanted)
    train, test = count_rows(data.rows, protocol_of(request.protocol, problem.test_dataset_id))
    if train < fewest or test == 1:
        split = f"{data.rows} rows of {name!r} give {train} to train on and {test} to test on"
        raise InputError("", f"the {split}, but it takes {fewest} and 2, or a test_share of 0")
    if problem.truth is not None:
        with _within("truth", alone=True):
            Truth(problem.truth, data)
    if problem.test_dataset_id:
        with _within("test_dataset_id", alone=True):
            testing_data(datasets.load_table(database, problem.test_dataset_id), Job(**shared))
    return Problem(
        name=name,
        dataset_id=problem.dataset_id,
        test_dataset_id=problem.test_dataset_id,
        truth=problem.truth,
        train_rows=train,
        request=problem.model_dump(mode="json") | {"target": selection.target},
        job=shared,
    )


def _stored_suite(
    database: Database, suite: design.SuiteName, undo: ExitStack
) -> Iterator[design.Problem]:
    for name, problem in SUITES[suite].items():
        ids = [
            datasets.add_dataset(database, label, tables.table_of(problem.columns(domain))).id
            for label, domain in ((name, problem.domain), (f"{name} test", problem.test_domain))
            if domain
        ]
        for dataset_id in ids:
            undo.callback(deleting.delete_dataset, database, dataset_id)
        tag = "solvable" if problem.solvable else "unsolvable"
        yield design.Problem(
            dataset_id=ids[0],
            test_dataset_id=ids[1] if problem.test_domain else None,
            target="y",
            truth=problem.formula,
            tags=[tag] if suite == "nguyen" else [],
        )


def _name_of(problems: list[Problem]) -> str:
    others = len(problems) - 1
    return f"{problems[0].name} and {others} more" if others else problems[0].name


def _store(
    session: Session, experiment: Experiment, problems: list[Problem], configs: list[Config]
) -> None:
    used = {one for row in problems for one in (row.dataset_id, row.test_dataset_id) if one}
    datasets.hold_datasets(session, used)
    session.add(experiment)
    session.flush()
    tags = [
        Tag(tag=tag, dataset=problem.position)
        for problem in problems
        for tag in set(problem.request["tags"])
    ]
    parts: list[Problem | Config | Tag] = [*problems, *configs, *tags]
    for part in parts:
        part.experiment_id = experiment.id
    session.add_all(parts)
    session.flush()


def _expand(session: Session, experiment_id: UUID, seeds: list[int], configs: int) -> None:
    """Add every run. The database makes the product, so that no run passes through Python."""
    listed = literal(dict(enumerate(seeds)), JSON)
    is_sqlite = session.get_bind().dialect.name == "sqlite"
    each = (func.json_each if is_sqlite else func.json_each_text)(listed).table_valued(
        "key", "value"
    )
    place, seed = cast(each.c.key, BigInteger), cast(each.c.value, BigInteger)
    number = (Problem.position * len(seeds) + place) * configs + Config.position
    product = select(Problem.experiment_id, number, Problem.position, Config.position, seed)
    product = product.join(Config, Config.experiment_id == Problem.experiment_id).join(each, true())
    product = product.where(Problem.experiment_id == experiment_id).order_by(number)
    columns = ["experiment_id", "number", "dataset", "config", "seed"]
    session.execute(insert(Run).from_select(columns, product))


@contextmanager
def _within(where: str, *, alone: bool = False) -> Iterator[None]:
    """Say in which part of the request a fault is."""
    try:
        yield
    except NotFound:
        raise
    except InputError as error:
        field = where if alone or not error.field else f"{where}.{error.field}"
        raise InputError(field, error.cause) from None
