#!/usr/bin/env python3
"""Measure the network searches on one table. Arguments after -- go to `evowatt fit`, and name the table.

speciation  the paper's Table 3: speciation and replacement, each on and off
race        how soon the default reaches the held-out error of the paper's 100 generations
cores       the default's speed on two threads, and on two ranks, against one
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple


class Result(NamedTuple):
    generations: int
    fitness: float
    held_out_mse: float  # With the target scaled to 0 .. 1, as in the fitness.
    searching_s: float
    choosing_s: float


def fit(command: list[str], *options: object, threads: int = 1) -> Result:
    with tempfile.TemporaryDirectory() as out:
        whole = [*command, "--method", "nn", *map(str, options), "--threads", str(threads), "--out", out]
        done = subprocess.run(whole, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stderr)
        summary = json.loads(Path(out, "summary.json").read_text())
        with Path(out, "history.csv").open() as file:
            rows = [(float(row["fitness"]), float(row["error"])) for row in csv.DictReader(file) if row["error"]]
    fitness, error = min(rows)
    squared_range = error**2 / (1 / fitness - 1)
    held_out_mse = summary["errors"]["held_out"]["rmse"] ** 2 / squared_range
    timings = summary["timings"]
    return Result(summary["generations"], max(rows)[0], held_out_mse, timings["searching_s"], timings["choosing_s"])


def speciation(command: list[str], runs: int) -> None:
    print("case  speciation  replacement  above 0.99  stopped at  training MSE  held-out MSE")
    for case, (species, share) in enumerate([("off", 0), ("off", 0.05), ("on", 0), ("on", 0.05)], 1):
        options = ["--preset", "paper", "--speciation", species, "--replacement", share]
        results = [fit(command, *options, "--seed", seed) for seed in range(1, runs + 1)]
        stops = [each.generations for each in results if each.fitness > 0.99]
        print(
            f"{case:4}{species:>12}{share:13.0%}{len(stops):9}/{runs:<2}{f'{fmean(stops):.1f}' if stops else '-':>12}"
            f"{fmean(1 / each.fitness - 1 for each in results):14.4f}"
            f"{fmean(each.held_out_mse for each in results):14.4f}"
        )


def race(command: list[str], runs: int) -> None:
    print("seed  paper: MSE  search s  choice s  default: generations  MSE  search s  choice s")
    searches, totals = [], []
    for seed in range(1, runs + 1):
        paper = fit(command, "--preset", "paper", "--stop-fitness", 1, "--seed", seed)
        for generations in (1, 2, 3, 4, 6, 8, 16, 32, 64):
            ours = fit(command, "--generations", generations, "--seed", seed)
            if reached := ours.held_out_mse <= paper.held_out_mse:
                break
        searches.append(reached * paper.searching_s / ours.searching_s)
        totals.append(reached * (paper.searching_s + paper.choosing_s) / (ours.searching_s + ours.choosing_s))
        print(
            f"{seed:4}{paper.held_out_mse:12.2g}{paper.searching_s:10.3f}{paper.choosing_s:10.3f}"
            f"{ours.generations:16}{ours.held_out_mse:11.2g}{ours.searching_s:10.3f}{ours.choosing_s:10.3f}"
        )
    print(f"median: {median(searches):.1f} times sooner, and {median(totals):.1f} times with the final choice")


def cores(command: list[str], runs: int) -> None:
    layouts = {"one": (command, 1), "two threads": (command, 2), "two ranks": (["mpirun", "-np", "2", *command], 1)}
    best_s = dict.fromkeys(layouts, float("inf"))
    for _ in range(runs):
        for name, (launch, threads) in layouts.items():
            best_s[name] = min(best_s[name], fit(launch, "--generations", 48, threads=threads).searching_s)
    for name, seconds in best_s.items():
        print(f"{name:12}{seconds:7.3f} s{best_s['one'] / seconds:6.2f} times")


def main() -> None:
    measures = {measure.__name__: measure for measure in (speciation, race, cores)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("evowatt")
    parser.add_argument("--runs", type=int, default=20, help="seeds, or repeats (20)")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:split])
    measures[args.measure]([args.evowatt, "fit", *sys.argv[split + 1 :]], args.runs)


if __name__ == "__main__":
    main()
