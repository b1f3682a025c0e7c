"""Measurements of Lexfit, each run as `python -m benchmarks.NAME`."""
