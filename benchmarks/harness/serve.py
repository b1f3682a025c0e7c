"""A worker's side of the pipe: `python -m benchmarks.harness.serve NAME` answers lines of JSON."""

import json
import os
import sys
import traceback
from typing import Any

import numpy as np

from benchmarks.harness import symbolic, tools


def _answer(name: str, request: dict[str, Any]) -> dict[str, Any]:
    if name == "srbench":
        return {"accepted": symbolic.srbench_accepts(**request)}
    request |= {key: np.array(request[key], dtype=float) for key in ("X", "y")}
    return tools.fit(name, tools.Task(**request))._asdict()


def main(name: str) -> None:
    # Tools print as they please, from C++ too, so replies go out by a copy of the pipe.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if name in tools.TOOLS:
        tools.warm_up(name)
    print("{}", file=replies, flush=True)
    for line in sys.stdin:
        try:
            reply = _answer(name, json.loads(line))
        except Exception as error:
            traceback.print_exc()
            reply = {"error": repr(error)}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
