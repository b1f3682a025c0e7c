"""Thin routes: each calls one use case."""

from lexfit_api.routes import datasets, experiments, jobs, results

PREFIX = "/api/v1"
ROUTERS = (datasets.router, jobs.router, results.router, experiments.router)
