#!/usr/bin/env python3
"""Write a simulated CPU+GPU node under ten workloads. Nothing in it was measured.

The law, in watts, with 1% noise on each of the three meters:

    cpu_w  = 18 + 0.03 * cpu_util * cpu_mhz * cpu_volt^2 + 2e-7 * llc_misses + 1.5 * exp(cpu_temp / 30)
    gpu_w  = 35 + 0.14 * gpu_util * gpu_mhz + 45 * gpu_mem_util
    node_w = 60 + 1.1 * (cpu_w + gpu_w) + 4e-7 * fan_rpm^2

net_bytes and context_switches have no part in it.
"""

import argparse
import csv
import math
import random
import sys
from collections.abc import Iterator

# Typical CPU load, misses a second at full load, GPU load and GPU memory load.
WORKLOADS = {
    "idle": (0.04, 2e7, 0.02, 0.02),
    "cpu_dense": (0.92, 1e7, 0.02, 0.02),
    "cpu_stream": (0.70, 1.5e8, 0.03, 0.02),
    "cpu_bursts": (0.45, 6e7, 0.05, 0.05),
    "gpu_dense": (0.12, 2e7, 0.90, 0.30),
    "gpu_stream": (0.15, 4e7, 0.55, 0.85),
    "gpu_bursts": (0.25, 9e7, 0.40, 0.35),
    "both_dense": (0.85, 3e7, 0.80, 0.45),
    "both_stream": (0.60, 1.2e8, 0.60, 0.70),
    "pipeline": (0.50, 7e7, 0.35, 0.55),
}
HEADER = (
    "time [s],workload,cpu_util,cpu_mhz [MHz],cpu_volt [V],cpu_temp [degC],llc_misses [1/s],gpu_util,gpu_mhz [MHz],"
    "gpu_mem_util,fan_rpm [1/min],net_bytes [B/s],context_switches [1/s],cpu_w [W],gpu_w [W],node_w [W]"
)


def simulate(rng: random.Random, typical: tuple[float, ...], rows: int) -> Iterator[list[float]]:
    """Phases of about 20 s, each with its own load and clocks; the temperature follows with a lag."""
    temperature, phase = 45.0, [0.0]
    for second in range(rows):
        if second == 0 or rng.random() < 0.05:
            phase = [level * rng.uniform(0.6, 1.25) for level in typical]
            cpu_mhz, gpu_mhz = rng.choice([1200, 1800, 2400, 3000]), rng.choice([700, 1000, 1300])
        cpu_util, misses, gpu_util, gpu_mem_util = (level * rng.gauss(1, 0.04) for level in phase)
        cpu_util, gpu_util, gpu_mem_util = min(cpu_util, 1), min(gpu_util, 1), min(gpu_mem_util, 1)
        cpu_volt = 0.6 + cpu_mhz / 5000 + rng.gauss(0, 0.02)
        llc_misses = misses * cpu_util
        cpu_w = 18 + 0.03 * cpu_util * cpu_mhz * cpu_volt**2 + 2e-7 * llc_misses + 1.5 * math.exp(temperature / 30)
        gpu_w = 35 + 0.14 * gpu_util * gpu_mhz + 45 * gpu_mem_util
        fan_rpm = 2500 + 110 * (temperature - 35) + rng.gauss(0, 300)
        node_w = 60 + 1.1 * (cpu_w + gpu_w) + 4e-7 * fan_rpm**2
        counters = [cpu_util, cpu_mhz, cpu_volt, temperature, llc_misses, gpu_util, gpu_mhz, gpu_mem_util, fan_rpm]
        unrelated = [rng.lognormvariate(12, 1.5), rng.lognormvariate(8, 0.5)]
        yield counters + unrelated + [watts * rng.gauss(1, 0.01) for watts in (cpu_w, gpu_w, node_w)]
        temperature += 0.05 * (32 + 0.3 * cpu_w + 0.05 * gpu_w - temperature) + rng.gauss(0, 0.4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=200, help="for each workload (200)")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    print(HEADER)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for number, (name, typical) in enumerate(WORKLOADS.items()):
        for second, row in enumerate(simulate(rng, typical, args.rows), number * args.rows):
            writer.writerow([second, name, *(f"{value:.4g}" for value in row)])


if __name__ == "__main__":
    main()
