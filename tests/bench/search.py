#!/usr/bin/env python3
"""Measure the default search: candidates a second, speed-up on two cores, and memory on a long table."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np"]
LONG_ROWS, LONG_COLUMNS = 1_000_000, 20


def throughput(evowatt: str, table: list[str], ranks: int, threads: int) -> tuple[float, float]:
    """Candidates fitted and cross-validated a second, without duplicates, and their mean size."""
    with tempfile.TemporaryDirectory() as out:
        fit = [evowatt, "fit", *table, "--holdout", "0", "--generations", "240", "--threads", str(threads)]
        subprocess.run([*MPIRUN, str(ranks), *fit, "--out", out], capture_output=True, check=True)
        summary = json.loads(Path(out, "summary.json").read_text())
    return summary["search"]["evaluations"] / summary["timings"]["searching_s"], summary["search"]["mean_nodes"]


def children_memory(parent: int) -> int:
    """In bytes, with each shared page counted once."""
    total = 0
    try:
        for child in Path(f"/proc/{parent}/task/{parent}/children").read_text().split():
            lines = Path(f"/proc/{child}/smaps_rollup").read_text().splitlines()
            total += sum(1024 * int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    except OSError:  # The run is ending.
        pass
    return total


def peak_memory(evowatt: str, rows: int) -> int:
    rng = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        with h5py.File(f"{folder}/long.h5", "w") as file:
            for column in range(LONG_COLUMNS - 2):
                file[f"x{column}"] = rng.uniform(1, 2, rows)
            file["workload"] = np.arange(rows) * 20 // rows
            file["watts"] = 40 + 9 * file["x0"][:] * file["x1"][:] ** 2 + rng.normal(0, 1, rows)
        fit = [evowatt, "fit", "long.h5", "--target", "watts", "--holdout", "0", "--generations", "50", "--out", "run"]
        peak = 0
        with subprocess.Popen([*MPIRUN, "4", *fit], cwd=folder, stdout=subprocess.DEVNULL) as job:
            while job.poll() is None:
                peak = max(peak, children_memory(job.pid))
                time.sleep(0.01)
        if job.returncode:
            raise subprocess.CalledProcessError(job.returncode, fit)
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evowatt")
    parser.add_argument("table")
    parser.add_argument("target")
    args = parser.parse_args()
    evowatt = os.path.abspath(args.evowatt)
    alone = 0.0
    for ranks, threads in ((1, 1), (1, 2), (2, 1)):
        rate, nodes = max(throughput(evowatt, [args.table, "--target", args.target], ranks, threads) for _ in range(3))
        alone = alone or rate
        print(
            f"{ranks} x {threads}: {rate:,.0f} candidates a second of {nodes:.1f} nodes, {rate / alone:.2f} times one"
        )
    for rows in (10_000, LONG_ROWS):
        peak, doubles = peak_memory(evowatt, rows), 8 * rows * LONG_COLUMNS
        print(
            f"4 ranks, {rows:,} rows: {peak / 1e6:.0f} MB at the peak; the table as doubles is {doubles / 1e6:.1f} MB"
        )


if __name__ == "__main__":
    main()
