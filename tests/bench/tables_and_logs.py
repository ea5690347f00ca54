"""Times loading a CSV table, and aligning a week of simulated logs, beside pandas.

    python tests/bench/tables_and_logs.py [--evowatt build/evowatt] [--scale 1] [--repeats 3] [load|align]

Times are CPU seconds, the best of the repeats, at a tenth of the size and at full size. evowatt's are those of the
whole process; those of pandas leave out starting Python and its imports.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
import numpy.typing as npt
import pandas as pd

WEEK_S = 7 * 24 * 3600
LOGS, SERIES_PER_LOG = 4, 25


def write_table(path: Path, rows: int, digits: int | None) -> None:
    """Twenty columns: a workload, counters, and readings to `digits` decimals or as Python prints them."""
    random = np.random.default_rng(1)
    readings = random.uniform(0, 300, (11, rows))
    frame = pd.DataFrame({"workload": np.repeat([f"job{i}" for i in range(10)], -(-rows // 10))[:rows]})
    for i in range(8):
        frame[f"count{i}"] = random.integers(0, 10 ** (3 + i), rows)
    for i, column in enumerate(readings):
        frame[f"reading{i}"] = column if digits is None else column.round(digits)
    frame.to_csv(path, index=False)


def write_logs(folder: Path, seconds: int) -> list[str]:
    """Logs at 1 Hz on jittering clocks. In each, five series are energy counters and the rest are gauges."""
    random = np.random.default_rng(2)
    paths = []
    for log in range(LOGS):
        frame = pd.DataFrame(
            {"time": (1.7e9 + np.arange(seconds) + random.uniform(0, 0.05, seconds) + log / 5).round(3)}
        )
        for i in range(SERIES_PER_LOG):
            values = random.uniform(50, 300, seconds)
            name = f"s{log}_{i}_" + ("joules" if i < 5 else "watts")
            frame[name] = (values.cumsum() if i < 5 else values).round(2)
        paths.append(str(folder / f"log{log}.csv"))
        frame.to_csv(paths[-1], index=False)
    return paths


def read_logs(paths: list[str]) -> tuple[list[pd.DataFrame], npt.NDArray[np.float64]]:
    """The logs, and the edges of rows of 1 s over the time that they share."""
    frames = [pd.read_csv(path, index_col="time") for path in paths]
    start, end = max(frame.index[0] for frame in frames), min(frame.index[-1] for frame in frames)
    return frames, np.append(np.arange(start, end - 0.1), end)


def align_with_pandas(paths: list[str], out: str) -> None:
    """The same table as evowatt's: each counter's rate, and each gauge's mean over time."""
    frames, edges = read_logs(paths)
    with h5py.File(out, "w") as table:
        table["time"] = edges[:-1]
        while frames:
            frame = frames.pop()
            frame = frame.reindex(frame.index.union(edges)).interpolate("index")
            gauges = frame.filter(like="watts")
            areas = (gauges + gauges.shift()).mul(frame.index.to_series().diff() / 2, axis=0).fillna(0).cumsum()
            totals = pd.concat([frame.filter(like="joules"), areas], axis=1).loc[edges]
            for name, column in totals.diff().iloc[1:].div(np.diff(edges), axis=0).items():
                table[name] = column.to_numpy()


def align_with_numpy(paths: list[str], out: str) -> None:
    """The same again, tuned: pandas only reads, and NumPy works on one column at a time."""
    frames, edges = read_logs(paths)
    lengths = np.diff(edges)
    with h5py.File(out, "w") as table:
        table["time"] = edges[:-1]
        while frames:
            frame = frames.pop()
            stamps = frame.index.to_numpy()
            steps = np.diff(stamps)
            before = np.clip(np.searchsorted(stamps, edges, side="right") - 1, 0, len(steps) - 1)
            into = edges - stamps[before]
            for name in frame:
                values = frame[name].to_numpy()
                at_edges = np.interp(edges, stamps, values)
                if name.endswith("watts"):
                    area = np.append(0, np.cumsum(steps * (values[1:] + values[:-1]) / 2))
                    at_edges = area[before] + into * (values[before] + at_edges) / 2
                table[name] = np.diff(at_edges) / lengths


PEERS = {"pandas": align_with_pandas, "NumPy": align_with_numpy}


def measure(command: list[str], repeats: int, status: int = 0) -> tuple[float, float]:
    """CPU seconds and peak megabytes. A command that prints a number reports its own seconds."""
    best = (np.inf, np.inf)
    for _ in range(repeats):
        # GNU time, because a child of this process would start with our peak memory.
        done = subprocess.run(["time", "-qf", "%U %S %M", *command], capture_output=True, text=True, check=False)
        if done.returncode != status:
            sys.exit(done.stderr)
        user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
        seconds = float(done.stdout) if command[0] == sys.executable else user + system
        best = min(best, (seconds, kilobytes / 1024))
    return best


def report(label: str, peer: str, ours: tuple[float, float], theirs: tuple[float, float]) -> None:
    print(
        f"{label:34} evowatt {ours[0]:6.2f} s {ours[1]:5.0f} MB   {peer:6} {theirs[0]:6.2f} s {theirs[1]:5.0f} MB"
        f"   {theirs[0] / ours[0]:.1f} times as fast",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["load", "align"])
    parser.add_argument("--evowatt", default="build/evowatt")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peer", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        start = time.process_time()
        if options.part == "load":
            pd.read_csv(options.peer[0])
        else:
            PEERS[options.peer[0]](options.peer[2:], options.peer[1])
        print(time.process_time() - start)
        return

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table, ours, theirs = (str(folder / file) for file in ("table.csv", "ours.h5", "theirs.h5"))
        for scale in (options.scale / 10, options.scale):
            for digits in (3, None) if options.part != "align" else ():
                rows = int(1e6 * scale)
                write_table(Path(table), rows, digits)
                # Converting into a missing folder loads the table and then fails at once.
                load = [options.evowatt, "convert", table, os.path.join(name, "missing", "table.csv")]
                report(
                    f"load {rows} x 20, {'3 decimals' if digits else '17 digits'}",
                    "pandas",
                    measure(load, options.repeats, status=1),
                    measure([sys.executable, __file__, "load", "--peer", table], options.repeats),
                )
            if options.part != "load":
                logs = write_logs(folder, int(WEEK_S * scale))
                cost = measure([options.evowatt, "align", *logs, "--period", "1s", "--out", ours], options.repeats)
                for peer in PEERS:
                    command = [sys.executable, __file__, "align", "--peer", peer, theirs, *logs]
                    label = f"align {int(WEEK_S * scale)} s x {LOGS * SERIES_PER_LOG} series"
                    report(label, peer, cost, measure(command, options.repeats))
                    with h5py.File(ours) as mine, h5py.File(theirs) as other:
                        for column in other:
                            np.testing.assert_allclose(mine[column][:], other[column][:], rtol=1e-6, err_msg=column)


if __name__ == "__main__":
    main()
