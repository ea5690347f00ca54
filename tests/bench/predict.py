"""Times `predict`, file to file, beside pandas with the exported NumPy model; and one-row library calls.

    python tests/bench/predict.py MODEL TABLE.csv [--rows 1000000] [--build build]

The table's rows are repeated to the wanted number. Times are CPU seconds, the best of the repeats. evowatt's is that
of the whole process. That of pandas leaves out starting Python and its imports, and it reads only the model's columns.
"""

import argparse
import itertools
import json
import os
import runpy
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd


def time_evowatt(program: Path, model: Path, table: Path, out: Path) -> float:
    before = os.times()
    with out.open("w") as file:
        subprocess.run([program, "predict", model, table], stdout=file, stderr=subprocess.DEVNULL, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def time_pandas(module: Path, names: set[str], table: Path, out: Path) -> float:
    predict = runpy.run_path(str(module))["predict"]
    start = time.process_time()
    frame = pd.read_csv(table, usecols=lambda header: header.split(" [")[0] in names)
    pd.DataFrame({"prediction": predict(frame)}).to_csv(out, index=False)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--build", type=Path, default=Path("build"))
    args = parser.parse_args()
    program = args.build / "evowatt"
    names = {entry.get("column", entry["name"]) for entry in json.loads(args.model.read_text())["inputs"]}
    header, *lines = args.table.read_text().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as folder:
        table, module, ours, theirs = (Path(folder, name) for name in ("in.csv", "f.py", "ours.csv", "theirs.csv"))
        table.write_text(header + "".join(itertools.islice(itertools.cycle(lines), args.rows)))
        subprocess.run([program, "export", args.model, "--to", "python", "--out", module], check=True)
        pairs = [
            (time_evowatt(program, args.model, table, ours), time_pandas(module, names, table, theirs))
            for _ in range(args.repeats)
        ]
        np.testing.assert_allclose(pd.read_csv(ours), pd.read_csv(theirs), rtol=1e-9)
    evowatt_s, pandas_s = np.min(pairs, axis=0)
    print(
        f"{args.rows} rows: evowatt {evowatt_s:.2f} s, pandas {pandas_s:.2f} s, {pandas_s / evowatt_s:.1f}x", flush=True
    )
    subprocess.run([args.build / "bench_library", args.model], check=True)


if __name__ == "__main__":
    main()
