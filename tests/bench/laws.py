#!/usr/bin/env python3
"""Does the search find the inputs of a simulated law, and no others, among 20 irrelevant ones?

Each seed draws a new table of 12 workloads with 1% noise, and a test table of 6 other workloads.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

Law = Callable[[pd.DataFrame], pd.Series]
LAWS: dict[str, tuple[set[str], Law]] = {
    "dynamic + leakage": (
        {"activity", "mhz", "volt", "temp"},
        lambda t: 30 + 0.03 * t.activity * t.mhz * t.volt**2 + 2 * np.exp(t.temp / 30),
    ),
    "three units": (
        {"activity", "mhz", "misses", "io"},
        lambda t: 60 + 0.04 * t.activity * t.mhz + 3e-7 * t.misses + 25 * np.sqrt(t.io),
    ),
}


def simulate(rng: np.random.Generator, workloads: int, rows: int = 200) -> pd.DataFrame:
    """Every input, relevant or not, has a level of its own in each workload and varies about it."""
    count = workloads * rows

    def varying(low: float, high: float) -> np.ndarray:
        level = np.repeat(rng.uniform(0, 1, workloads), rows)
        return np.asarray(low + (high - low) * (level + rng.uniform(0, 1, count)) / 2)

    mhz = rng.choice([1200, 1800, 2400, 3000], count)
    columns = {"activity": varying(0, 1), "mhz": mhz, "volt": 0.6 + mhz / 5000 + rng.normal(0, 0.05, count)}
    columns |= {"temp": varying(35, 90), "misses": varying(0, 1e8), "io": varying(0, 1)}
    columns |= {f"other{i}": np.exp(varying(0, 1 + i % 4)) * 10.0 ** (i % 9) for i in range(20)}
    return pd.DataFrame({"workload": np.repeat([f"w{w}" for w in range(workloads)], rows), **columns})


def trial(evowatt: str, name: str, seed: int, options: list[str]) -> tuple[bool, float]:
    """Whether the inputs were exactly right, and the test RMSE over that of the law itself."""
    relevant, law = LAWS[name]
    rng = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder:
        for part, workloads in (("train", 12), ("test", 6)):
            table = simulate(rng, workloads)
            table["watts"] = law(table) * rng.normal(1, 0.01, len(table))
            table.to_csv(Path(folder, f"{part}.csv"), index=False)
        fit = ["fit", "train.csv", "--target", "watts", "--holdout", "0", "--threads", "1", "--out", "run"]
        for command in ([*fit, "--seed", str(seed), *options], ["score", "run/model.json", "test.csv", "--json"]):
            done = subprocess.run([evowatt, *command], cwd=folder, capture_output=True, check=True)
        used = {entry["name"] for entry in json.loads(Path(folder, "run/model.json").read_text())["inputs"]}
    return used == relevant, json.loads(done.stdout)["rmse"] / float(np.std(table.watts - law(table)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evowatt", type=Path)
    parser.add_argument("options", nargs="*", default=["--time", "10s"], help="for fit, after --")
    args = parser.parse_args()
    with ThreadPoolExecutor(2) as pool:
        for name in LAWS:
            runs = [pool.submit(trial, str(args.evowatt.resolve()), name, seed, args.options) for seed in range(1, 11)]
            right, ratios = zip(*(run.result() for run in runs), strict=True)
            print(f"{name}: the right inputs in {sum(right)} of 10; RMSE at most {max(ratios):.3f} times the noise")


if __name__ == "__main__":
    main()
