"""Write pump.csv: 200,000 simulated lines of a pump's log, with noise, gaps and idle columns."""

import numpy as np
import polars as pl

ROWS = 200_000
random = np.random.default_rng(0)
speed = random.integers(900, 3500, ROWS)
flow = random.uniform(5, 60, ROWS).round(2)
mode = random.choice(["normal", "boost"], ROWS)
head = 3.1e-6 * speed**2 - 0.0042 * flow**2 + 2.3 * (mode == "boost")

pl.DataFrame(
    {
        "logged": np.datetime64("2025-01-01", "ms") + np.arange(ROWS) * 10_000,
        "speed (rpm)": speed,
        "flow (m3/h)": np.where(np.arange(ROWS) % 1000 == 999, np.nan, flow),
        "mode": mode,
        "vibration": random.random(ROWS).round(3),
        "head (m)": (head + random.normal(0, 0.15, ROWS)).round(3),
    }
).fill_nan(None).write_csv("pump.csv")
