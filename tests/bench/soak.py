#!/usr/bin/env python3
"""Runs a long search with frequent checkpoints, and shows its memory and its checkpoint's size.

Fails if the resident memory of the last third exceeds that of the first by more than a tenth.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = 180


def resident_mib(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=ROOT / "build" / "evowatt")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--every", default="1s", help="the checkpoint interval")
    given, options = parser.parse_known_args()
    seconds = 60 * given.minutes
    memory = []
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = Path(folder, "checkpoint.h5")
        command = [given.program, "fit", ROOT / "jobs" / "simulated_node.yaml", "--out", folder]
        command += ["--time", f"{seconds}s", "--checkpoint-every", given.every, *options]
        start = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as search:
            print("minutes  resident MiB  open files  checkpoint KiB")
            for sample in range(1, SAMPLES):
                time.sleep(max(0, start + seconds * sample / SAMPLES - time.monotonic()))
                memory.append(resident_mib(search.pid))
                if sample % (SAMPLES // 10) == 0 or sample == SAMPLES - 1:
                    files = len(os.listdir(f"/proc/{search.pid}/fd"))
                    size = checkpoint.stat().st_size / 1024 if checkpoint.exists() else 0
                    minutes = given.minutes * sample / SAMPLES
                    print(f"{minutes:7.1f}  {memory[-1]:12.1f}  {files:10}  {size:14.0f}", flush=True)
        if search.returncode:
            return search.returncode
        summary = json.loads(Path(folder, "summary.json").read_text())
    first = statistics.median(memory[: SAMPLES // 3])
    last = statistics.median(memory[-SAMPLES // 3 :])
    print(f"{summary['generations']} generations; {summary['timings']}")
    print(f"median resident memory: {first:.1f} MiB in the first third, {last:.1f} in the last")
    return int(last > 1.1 * first)


if __name__ == "__main__":
    sys.exit(main())
