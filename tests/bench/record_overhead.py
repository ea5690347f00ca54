"""The recorder's share of one core, start-up and final conversion included, and its memory over time.

python record_overhead.py EVOWATT [SECONDS] [OPTION...]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def resident_kib(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 1024


def main() -> None:
    seconds = float(sys.argv[2]) if len(sys.argv) > 2 else 60
    with tempfile.TemporaryDirectory() as folder:
        recorders = {}
        for period in ("1s", "50ms"):
            options = ["--period", period, "--out", f"{folder}/{period}.h5", *sys.argv[3:]]
            recorders[period] = subprocess.Popen([sys.argv[1], "record", *options, "--", "sleep", str(seconds)])
        memory: dict[str, list[int]] = {period: [] for period in recorders}
        for _ in range(4):
            time.sleep(seconds / 4.1)
            for period, recorder in recorders.items():
                memory[period].append(resident_kib(recorder.pid))
        for period, recorder in recorders.items():
            _, status, usage = os.wait4(recorder.pid, 0)
            assert status == 0
            share = 100 * (usage.ru_utime + usage.ru_stime) / seconds
            print(f"--period {period}: {share:.2f}% of one core; KiB resident at each quarter: {memory[period]}")


if __name__ == "__main__":
    main()
