"""The problems, judge and workers behind `python -m benchmarks.compare`."""
