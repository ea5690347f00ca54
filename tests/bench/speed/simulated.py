"""Simulated tables and logs, made afresh from a seed."""

from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
import pandas as pd

TARGET = "power_w"
NOISE_W = 1.0
WEEK_S = 7 * 24 * 3600
LOGS, SERIES_PER_LOG = 4, 25


class Shape(NamedTuple):
    rows: int
    inputs: int
    workloads: int

    def __str__(self) -> str:
        return "x".join(map(str, self))

    @property
    def cells(self) -> int:
        return self.rows * (self.inputs + 2)


def write_table(path: Path, shape: Shape, seed: int, decimals: int | None = 3) -> None:
    """A workload, inputs and a target, as h5py saves columns. Four of the inputs decide the target.

    Two inputs in five are counters of 3 to 10 digits. The rest are readings to `decimals` places, or in full.
    """
    rng = np.random.default_rng([seed, shape.inputs, shape.workloads])
    causes = rng.choice(shape.inputs, 4, replace=False)
    workload = np.arange(shape.rows) * shape.workloads // shape.rows
    loads = {}
    with h5py.File(path, "w", track_order=True) as file:
        file["workload"] = np.array([f"job{i}" for i in range(shape.workloads)], "S")[workload]
        for i in range(shape.inputs):
            load = rng.uniform(0, 0.25, shape.workloads)[workload] + rng.uniform(0, 0.75, shape.rows)
            if i in causes:
                loads[i] = load
            if i % 5 < 2:
                file[f"count{i}"] = (load * 10 ** (3 + i % 8)).round()
            else:
                file[f"reading{i}"] = 300 * load if decimals is None else (300 * load).round(decimals)
        activity, voltage, memory, misses = (loads[i] for i in causes)
        power_w = 40 + 60 * activity * voltage**2 + 20 * memory + 15 * np.tanh(3 * misses)
        file[TARGET] = (power_w + rng.normal(0, NOISE_W, shape.rows)).round(3)


def write_logs(folder: Path, seconds: int, seed: int) -> list[str]:
    """Logs at 1 Hz on jittering clocks. In each, five series are energy counters and the rest are gauges."""
    rng = np.random.default_rng(seed)
    paths = []
    for log in range(LOGS):
        frame = pd.DataFrame({"time": (1.7e9 + np.arange(seconds) + rng.uniform(0, 0.05, seconds) + log / 5).round(3)})
        for i in range(SERIES_PER_LOG):
            values = rng.uniform(50, 300, seconds)
            name = f"s{log}_{i}_" + ("joules" if i < 5 else "watts")
            frame[name] = (values.cumsum() if i < 5 else values).round(2)
        paths.append(str(folder / f"log{log}.csv"))
        frame.to_csv(paths[-1], index=False)
    return paths
