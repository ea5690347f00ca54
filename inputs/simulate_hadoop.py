#!/usr/bin/env python3
"""Write simulated MapReduce jobs on a Hadoop cluster of 120 cores. Nothing in it was measured.

The columns are the twelve features and the target of "Evolutionary Neural Network Modeling for Energy
Prediction of Cloud Data Centers" (Foo, Goh, Lim and Li, 2015), whose own data is not public.

The law, with 2% noise on the meter, where u is the CPU utilisation from 0 to 1:

    watts      = 900 + 1100 * (2 * u - u^1.4) + 1.2 * memory_use + 0.08 * disk GB an hour + 25 * network_bandwidth
    energy_kwh = watts * duration / 1000
"""

import argparse
import csv
import math
import random
import sys
from typing import NamedTuple

CORES = 120
BLOCK_GB = 0.128
DISK_GB_AN_HOUR = 2500


class Program(NamedTuple):
    """What it costs or moves for each gigabyte of its file."""

    core_hours: float
    shuffled: float
    written: float
    memory: float


PROGRAMS = {
    "wordcount": Program(0.55, 0.08, 0.02, 35),
    "grep": Program(0.15, 0.01, 0.005, 20),
    "sort": Program(0.12, 1.0, 1.0, 55),
    "terasort": Program(0.25, 1.0, 1.0, 65),
    "inverted_index": Program(0.65, 0.45, 0.25, 50),
    "join": Program(0.30, 0.85, 0.40, 70),
    "kmeans": Program(0.90, 0.03, 0.01, 60),
    "pagerank": Program(0.50, 0.70, 0.30, 75),
    "aggregate": Program(0.22, 0.20, 0.05, 30),
    "bayes": Program(0.75, 0.30, 0.08, 45),
}
HEADER = (
    "workload,map_reduce_instructions,cpu_utilization [%],system_load,memory_use [%],map_read [GB],"
    "reduce_read [GB],map_write [GB],reduce_write [GB],reduce_shuffle [GB],network_bandwidth [Gbit/s],"
    "file_size [GB],duration [h],energy_kwh [kWh]"
)


def simulate(rng: random.Random, program: Program) -> list[float]:
    """One job. Its computing and its disk traffic partly overlap."""
    file_gb = rng.uniform(5, 200)
    core_hours, shuffle_gb, reduce_write_gb = (file_gb * cost * rng.lognormvariate(0, 0.12) for cost in program[:3])
    spilled_gb = shuffle_gb * rng.uniform(0.1, 0.9)
    disk_gb = [file_gb + spilled_gb, shuffle_gb * rng.uniform(0.8, 1.2), shuffle_gb + spilled_gb, reduce_write_gb]
    slots = rng.choice([60, 90, 120])
    hours = 0.01 + math.hypot(core_hours / slots, sum(disk_gb) / DISK_GB_AN_HOUR) * rng.uniform(1.05, 1.25)
    busy = core_hours / CORES / hours
    load = CORES * busy + 40 * sum(disk_gb) / DISK_GB_AN_HOUR / hours + rng.uniform(0, 6)
    memory = 8 + program.memory * slots / CORES * rng.uniform(0.85, 1.15)
    gigabits = 8 * (shuffle_gb + 2 * reduce_write_gb + 0.05 * file_gb) / (3600 * hours)
    watts = 900 + 1100 * (2 * busy - busy**1.4) + 1.2 * memory + 0.08 * sum(disk_gb) / hours + 25 * gigabits
    tasks = math.ceil(file_gb / BLOCK_GB) + slots // 2
    kwh = watts * hours / 1000 * rng.gauss(1, 0.02)
    return [tasks, 100 * busy, load, memory, *disk_gb, shuffle_gb, gigabits, file_gb, hours, kwh]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=50, help="for each workload (50)")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    print(HEADER)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for name, program in PROGRAMS.items():
        for _ in range(args.rows):
            writer.writerow([name, *(f"{value:.4g}" for value in simulate(rng, program))])


if __name__ == "__main__":
    main()
