"""Compares recordings of one GPU with an nvidia-smi log of the same time, without evowatt's readers.

nvidia-smi --query-gpu=timestamp,power.draw,power.draw.instant,temperature.gpu,clocks.sm,clocks.mem,pstate,\
utilization.gpu,utilization.memory --format=csv,nounits -lms 100 > smi.csv
python compare_nvidia_smi.py smi.csv RECORDING...
"""

import sys
from datetime import datetime

import h5py
import numpy as np
import pandas as pd


def read_recording(path: str) -> pd.DataFrame:
    with h5py.File(path) as file:
        group = file["sensors/nvml"]
        frame = pd.DataFrame(group["samples"][:], columns=["monotonic", "time", *group["metric"].asstr()[:]])
    frame[["power.draw", "power.draw.instant", "power.energy"]] /= 1000
    return frame


def main() -> None:
    smi = pd.read_csv(sys.argv[1], skipinitialspace=True).rename(columns=lambda name: name.split()[0]).dropna()
    smi["time"] = [datetime.strptime(text, "%Y/%m/%d %H:%M:%S.%f").timestamp() for text in smi.pop("timestamp")]
    smi["pstate"] = smi["pstate"].str[1:].astype(float)
    runs = [read_recording(path) for path in sys.argv[2:]]
    pairs = pd.merge_asof(
        pd.concat(runs).sort_values("time"), smi, on="time", direction="nearest", suffixes=("", ".smi")
    )
    print(f"{len(pairs)} samples, each beside nvidia-smi's nearest")
    for name in smi.columns.drop("time"):
        ours, theirs = pairs[name], pairs[name + ".smi"]
        difference = (ours - theirs).abs()
        print(
            f"{name:24} mean {ours.mean():8.2f} against {theirs.mean():8.2f}, "
            f"difference: median {difference.median():.2f}, 95th percentile {difference.quantile(0.95):.2f}"
        )

    counted_j = sum(run["power.energy"].iloc[-1] - run["power.energy"].iloc[0] for run in runs)
    grids = [np.linspace(run["time"].iloc[0], run["time"].iloc[-1], 10_000) for run in runs]
    integrated_j = sum(np.trapezoid(np.interp(grid, smi["time"], smi["power.draw.instant"]), grid) for grid in grids)
    print(f"energy counter {counted_j:.0f} J, nvidia-smi's instant power integrated {integrated_j:.0f} J")


if __name__ == "__main__":
    main()
