"""Write tables/*.csv: ten small simulated tables, each with a target `y` that has 5% noise."""

from pathlib import Path

import numpy as np

random = np.random.default_rng(0)
a, b, c = random.uniform(0.5, 3, (3, 120))
targets = {
    "bilinear": a * b + c,
    "cubic": a**3 - b,
    "decay": b * np.exp(-1.3 * a),
    "logarithm": np.log(a) + c,
    "lorentzian": a / (1 + b**2),
    "plane": a - 2.5 * b + c,
    "product": a * b * c,
    "ripple": np.cos(a * b),
    "root": np.sqrt(a + b),
    "wave": np.sin(a) + b**2,
}

Path("tables").mkdir(exist_ok=True)
for name, y in targets.items():
    rows = np.column_stack([a, b, c, random.normal(y, 0.05 * y.std())])
    np.savetxt(f"tables/{name}.csv", rows, "%.5g", ",", header="a,b,c,y", comments="")
