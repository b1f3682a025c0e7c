"""Experiments, their runs, and views of them; idempotency keys."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

VIEWS = {
    "experiment_progress": """
        SELECT id AS experiment_id, name AS experiment, runs, succeeded, failed, cancelled,
            runs - succeeded - failed - cancelled AS unfinished, created_at, finished_at
        FROM experiments
    """,
    "run_results": """
        SELECT r.experiment_id, e.name AS experiment, r.number, d.name AS dataset,
            c.name AS config, c.method, r.seed, r.state, r.score, r.test_r2, r.test_rmse,
            r.train_r2, r.train_rmse, r.recovered, r.size, r.boosting_stages, r.seconds, r.work,
            r.formula, r.form, r.error, r.candidate, r.job_id, r.finished_at
        FROM runs r
        JOIN experiments e ON e.id = r.experiment_id
        JOIN experiment_datasets d ON d.experiment_id = r.experiment_id AND d.position = r.dataset
        JOIN experiment_configs c ON c.experiment_id = r.experiment_id AND c.position = r.config
    """,
    # A run with no score is the worst, as in the summary. SQLite has no median of its own.
    "dataset_results": """
        SELECT experiment_id, experiment, dataset, config, count(*) AS runs,
            count(*) FILTER (WHERE state = 'failed') AS failed,
            count(*) FILTER (WHERE recovered) AS recovered,
            min(score) FILTER (WHERE place = (total + 1) / 2) / 2
                + min(score) FILTER (WHERE place = total / 2 + 1) / 2 AS median_score,
            max(score) AS best_score, avg(size) AS mean_size, sum(seconds) AS seconds
        FROM (
            SELECT experiment_id, experiment, dataset, config, state, recovered, score, size,
                seconds, row_number() OVER (cell ORDER BY score NULLS FIRST) AS place,
                count(*) OVER cell AS total
            FROM run_results
            WHERE state IN ('succeeded', 'failed')
            WINDOW cell AS (PARTITION BY experiment_id, experiment, dataset, config)
        ) AS ranked
        GROUP BY experiment_id, experiment, dataset, config
    """,
}


def upgrade() -> None:
    op.create_table(
        "experiments",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("protocol", sa.JSON(), nullable=False),
        sa.Column("runs", sa.BigInteger(), nullable=False),
        sa.Column("waiting", sa.BigInteger(), nullable=False),
        sa.Column("succeeded", sa.BigInteger(), nullable=False),
        sa.Column("failed", sa.BigInteger(), nullable=False),
        sa.Column("cancelled", sa.BigInteger(), nullable=False),
        sa.Column("open_jobs", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("queued_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_experiments"),
    )
    op.create_table(
        "experiment_configs",
        sa.Column("experiment_id", sa.Uuid(), nullable=False),
        sa.Column("position", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("candidates", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["experiment_id"],
            ["experiments.id"],
            name="fk_experiment_configs_experiment_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("experiment_id", "position", name="pk_experiment_configs"),
    )
    op.create_table(
        "experiment_tags",
        sa.Column("experiment_id", sa.Uuid(), nullable=False),
        sa.Column("tag", sa.Text(), nullable=False),
        sa.Column("dataset", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(
            ["experiment_id"],
            ["experiments.id"],
            name="fk_experiment_tags_experiment_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("experiment_id", "tag", "dataset", name="pk_experiment_tags"),
    )
    op.create_table(
        "runs",
        sa.Column("experiment_id", sa.Uuid(), nullable=False),
        sa.Column("number", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("dataset", sa.BigInteger(), nullable=False),
        sa.Column("config", sa.BigInteger(), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("attempts", sa.BigInteger(), nullable=False),
        sa.Column("open_jobs", sa.BigInteger(), nullable=False),
        sa.Column("candidate", sa.BigInteger(), nullable=True),
        sa.Column("job_id", sa.Uuid(), nullable=True),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("train_r2", sa.Double(), nullable=True),
        sa.Column("train_rmse", sa.Double(), nullable=True),
        sa.Column("test_r2", sa.Double(), nullable=True),
        sa.Column("test_rmse", sa.Double(), nullable=True),
        sa.Column("recovered", sa.Boolean(), nullable=True),
        sa.Column("size", sa.BigInteger(), nullable=True),
        sa.Column("boosting_stages", sa.BigInteger(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.Column("work", sa.BigInteger(), nullable=True),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("versions", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("form", sa.Text(), nullable=True),
        sa.Column("formula", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["experiment_id"], ["experiments.id"], name="fk_runs_experiment_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("experiment_id", "number", name="pk_runs"),
    )
    for column in ("state", "dataset", "score", "size", "seconds"):
        op.create_index(
            f"ix_runs_experiment_id_{column}_number", "runs", ["experiment_id", column, "number"]
        )
    op.create_index("ix_runs_experiment_id_finished_at", "runs", ["experiment_id", "finished_at"])
    op.create_table(
        "experiment_datasets",
        sa.Column("experiment_id", sa.Uuid(), nullable=False),
        sa.Column("position", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("dataset_id", sa.Uuid(), nullable=False),
        sa.Column("test_dataset_id", sa.Uuid(), nullable=True),
        sa.Column("truth", sa.Text(), nullable=True),
        sa.Column("train_rows", sa.BigInteger(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("job", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name="fk_experiment_datasets_dataset_id"
        ),
        sa.ForeignKeyConstraint(
            ["experiment_id"],
            ["experiments.id"],
            name="fk_experiment_datasets_experiment_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["test_dataset_id"], ["datasets.id"], name="fk_experiment_datasets_test_dataset_id"
        ),
        sa.PrimaryKeyConstraint("experiment_id", "position", name="pk_experiment_datasets"),
    )
    op.create_table(
        "trials",
        sa.Column("job_id", sa.Uuid(), nullable=False),
        sa.Column("experiment_id", sa.Uuid(), nullable=False),
        sa.Column("run", sa.BigInteger(), nullable=False),
        sa.Column("attempt", sa.BigInteger(), nullable=False),
        sa.Column("candidate", sa.BigInteger(), nullable=False),
        sa.Column("rung", sa.BigInteger(), nullable=True),
        sa.Column("fold", sa.BigInteger(), nullable=True),
        sa.Column("ended", sa.String(16), nullable=True),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["experiment_id", "run"],
            ["runs.experiment_id", "runs.number"],
            name="fk_trials_experiment_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.id"], name="fk_trials_job_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("job_id", name="pk_trials"),
    )
    op.create_index("ix_trials_experiment_id_run", "trials", ["experiment_id", "run"])
    for column in ("dataset_id", "test_dataset_id"):
        op.create_index(f"ix_experiment_datasets_{column}", "experiment_datasets", [column])
    op.create_table(
        "idempotency_keys",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("made_id", sa.Uuid(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_idempotency_keys"),
    )
    op.create_index("ix_idempotency_keys_created_at", "idempotency_keys", ["created_at"])
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
