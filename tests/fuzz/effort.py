"""How long the fuzzers run. `FUZZ=20 pytest tests/fuzz` tries 20 times as much, from a new seed."""

import os

EFFORT = int(os.environ.get("FUZZ", 1))
SEED = EFFORT
