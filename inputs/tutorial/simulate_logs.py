#!/usr/bin/env python3
"""Write the tutorial's two simulated logs beside this script. Nothing in them was measured.

A GPU node runs eight workloads for a minute each. The law, in watts, with 1% noise on the meter:

    power = 140 + 1e-6 * gpu_util * sm_mhz^2 + 0.6 * mem_util
"""

import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
# Typical GPU and memory load in percent, in the order of recipe.yaml's workloads.
LOADS = [(4, 2), (95, 25), (55, 85), (75, 50), (35, 20), (85, 70), (20, 45), (65, 10)]


def main() -> None:
    rng = random.Random(1)
    gpu = ["timestamp, utilization.gpu [%], utilization.memory [%], clocks.current.sm [MHz], memory.used [MiB]"]
    meter = ["time,power [W]"]
    for second in range(60 * len(LOADS)):
        if second % 15 == 0:
            levels = [min(100, typical * rng.uniform(0.7, 1.2)) for typical in LOADS[second // 60]]
            sm_mhz, used_mib = rng.choice([705, 930, 1185, 1410]), rng.randrange(500, 30000)
        gpu_util, mem_util = (min(100, round(level * rng.gauss(1, 0.02))) for level in levels)
        now = START + timedelta(seconds=second)
        gpu.append(f"{now:%Y/%m/%d %H:%M:%S}.000, {gpu_util} %, {mem_util} %, {sm_mhz} MHz, {used_mib} MiB")
        power = 140 + 1e-6 * gpu_util * sm_mhz**2 + 0.6 * mem_util
        meter += [f"{now.timestamp() + part:.2f},{power * rng.gauss(1, 0.01):.1f}" for part in (-0.25, 0.25)]
    for name, lines in (("simulated_nvidia_smi.csv", gpu), ("simulated_meter.csv", meter)):
        Path(__file__).with_name(name).write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    main()
