#!/usr/bin/env python3
"""Time evowatt's evaluator beside Operon's, on one thread, and check that they agree. Needs pyoperon.

evowatt's time includes compiling each expression and summing its squared error; Operon's is for the values alone.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyoperon


def ours(evowatt: str, folder: Path, name: str) -> tuple[float, list[float]]:
    files = ["--expressions", str(folder / f"{name}.txt"), "--data", str(folder / "data.csv")]
    done = subprocess.run(
        [evowatt, "bench", "eval", *files, "--target", "Y", "--json"], capture_output=True, check=True
    )
    result = json.loads(done.stdout)
    return result["seconds_per_expression"], result["mse"]


def operon(folder: Path, name: str) -> tuple[float, np.ndarray]:
    table = np.asfortranarray(np.loadtxt(folder / "data.csv", delimiter=",", skiprows=1, dtype=np.float32))
    dataset = pyoperon.Dataset(table)
    names = {variable.Name: variable.Hash for variable in dataset.Variables}
    trees = [pyoperon.InfixParser.Parse(line, names) for line in (folder / f"{name}.txt").read_text().splitlines()]
    values = np.zeros(len(trees) * len(table), dtype=np.float32)
    passes = []
    for _ in range(7):
        start = time.perf_counter()
        pyoperon.EvaluateTrees(trees, dataset, pyoperon.Range(0, len(table)), values, 1)
        passes.append(time.perf_counter() - start)
    misses = values.reshape(len(trees), -1).astype(float) - table[:, -1]
    return min(passes) / len(trees), np.mean(misses**2, axis=1)


def generate(folder: Path, rows: int, seed: int) -> Path:
    script = Path(__file__).with_name("expressions.py")
    subprocess.run([sys.executable, script, folder, "--rows", str(rows), "--seed", str(seed)], check=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evowatt")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small = generate(Path(scratch, "small"), 10_000, args.seed)
        large = generate(Path(scratch, "large"), 1_000_000, args.seed)
        print(f"{'set':16}{'evowatt us':>12}{'Operon us':>12}{'ratio':>8}{'cost a row at 1,000,000 rows':>31}")
        for name in ("arithmetic", "transcendental"):
            seconds, errors = ours(args.evowatt, small, name)
            peer_seconds, peer_errors = operon(small, name)
            np.testing.assert_allclose(errors, peer_errors, rtol=1e-3)
            growth = ours(args.evowatt, large, name)[0] / 100 / seconds
            print(
                f"{name:16}{1e6 * seconds:12.2f}{1e6 * peer_seconds:12.2f}{peer_seconds / seconds:8.2f}{growth:30.2f}x"
            )


if __name__ == "__main__":
    main()
