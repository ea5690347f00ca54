#!/usr/bin/env python3
"""Compare --method grey with GE alone, in the same time: on real tables, and on a simulated law.

The law has a ridge along a = b, which the built-in grammar cannot express:

    y = 50 + 80 * a * c + 15 * exp(-(5 * (a - b))^2) + noise of deviation 0.5

Errors are test RMSE, as medians over the seeds. "Its formula" is grey's own first stage.
"""

import argparse
import csv
import json
import math
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import median


def simulate(folder: Path) -> Path:
    folder.mkdir()
    rng = random.Random(1)
    for name in ("train", "test"):
        lines = ["workload,a,b,c,y"]
        for row in range(2000):
            a, b, c = rng.random(), rng.random(), rng.random()
            y = 50 + 80 * a * c + 15 * math.exp(-((5 * (a - b)) ** 2)) + rng.gauss(0, 0.5)
            lines.append(f"{name}{row % 10},{a},{b},{c},{y}")
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
    (folder / "about.json").write_text(json.dumps({"scored": True, "target": "y", "inputs": ["a", "b", "c"]}))
    return folder


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def rmse(evowatt: str, model: Path, test: Path, target: str) -> float:
    predicted = list(map(float, output(evowatt, "predict", model, test).split()[1:]))
    with test.open() as file:
        measured = [float(row[target]) for row in csv.DictReader(file)]
    return math.dist(predicted, measured) / math.sqrt(len(measured))


def compare(evowatt: str, table: Path, seeds: list[str], time: str, out: Path) -> None:
    about = json.loads((table / "about.json").read_text())
    if not about["scored"]:
        return
    fit = [evowatt, "fit", table / "train.csv", "--target", about["target"], "--inputs", ",".join(about["inputs"])]
    fit += ["--holdout", "0", "--threads", "1", "--time", time, "--overwrite"]
    errors: dict[str, list[float]] = {"ge/model.json": [], "grey/stage1.json": [], "grey/model.json": []}
    kept = 0
    for seed in seeds:
        for method in ("ge", "grey"):
            output(*fit, "--method", method, "--seed", seed, "--out", out / method)
        kept += json.loads((out / "grey/summary.json").read_text())["grey"]["network_kept"]
        for model, found in errors.items():
            found.append(rmse(evowatt, out / model, table / "test.csv", about["target"]))
    ge, formula, grey = map(median, errors.values())
    print(
        f"{table.name:18}{ge:10.4g}{grey:10.4g}{grey / ge:10.2f}{grey / formula:20.2f}{kept:11}/{len(seeds)}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("evowatt")
    parser.add_argument("tables", type=Path, nargs="*", help="folders of train.csv, test.csv and about.json")
    parser.add_argument("--time", default="10s")
    parser.add_argument("--seeds", default="1,2,3")
    args = parser.parse_args()
    print(f"{'table':18}{'GE':>10}{'grey':>10}{'grey / GE':>10}{'grey / its formula':>20}{'network kept':>13}")
    with tempfile.TemporaryDirectory() as scratch:
        for table in [simulate(Path(scratch, "simulated")), *args.tables]:
            compare(args.evowatt, table, args.seeds.split(","), args.time, Path(scratch))


if __name__ == "__main__":
    main()
