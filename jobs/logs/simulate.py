"""Writes the simulated logs beside this file, which the alignment recipes read. Nothing in them was measured."""

import json
import random
from datetime import UTC, datetime
from pathlib import Path

FOLDER = Path(__file__).parent
START = 1710410400  # 2024-03-14 11:00:00 in Madrid.
PERF_START = 3  # Seconds after the meter's.
JOBS = [("TeraSort", 30, 180, 8e9), ("WordCount", 240, 360, 3e9), ("Grep", 420, 510, 1e9)]  # From, to, input bytes.


def write(name: str, lines: list[str]) -> None:
    (FOLDER / f"simulated_{name}").write_text("\n".join(lines) + "\n")


def node() -> None:
    """The wall draws 60 W more than the CPU and the GPU."""
    draw = random.Random(1)
    cpu_w = [draw.randrange(30, 130) for _ in range(60)]
    gpu_w = [50 + 20 * (second >= 30) for second in range(61)]
    write("meter.csv", [f"{START + t + 1},{10 * (60 + cpu_w[t] + gpu_w[t])}" for t in range(60)])
    smi, perf = ["timestamp, utilization.gpu [%], power.draw [W]"], []
    for half in range(121):
        local = datetime.fromtimestamp(START + 3600 + half / 2, UTC).strftime("%Y/%m/%d %H:%M:%S.%f")[:-3]
        smi.append(f"{local}, {gpu_w[half // 2] - 50} %, {gpu_w[half // 2]:.2f} W")
    for half in range(110):
        stamp, watts = f"{(half + 1) / 2:16.9f}", cpu_w[PERF_START + half // 2]
        perf.append(f"{stamp},{(watts - 25) * 20_000_000},,instructions,500000000,100.00,,")
        perf.append(f"{stamp},{watts / 2:.2f},Joules,power/energy-pkg/,500000000,100.00,,")
    write("nvidia_smi.csv", smi)
    write("perf.csv", perf)


def event(kind: str, **fields: object) -> str:
    return json.dumps({"type": kind, "event": {kind.title().replace("_", ""): fields}}, separators=(",", ":"))


def counters(**values: float) -> dict[str, object]:
    return {"groups": [{"counts": [{"name": name, "value": int(value)} for name, value in values.items()]}]}


def history(number: int, name: str, start: int, end: int, size: float) -> None:
    job = f"job_{START}000_{number:04}"
    finished = event(
        "JOB_FINISHED",
        jobid=job,
        finishTime=(START + end) * 1000,
        totalCounters=counters(
            FILE_BYTES_READ=0.6 * size,
            FILE_BYTES_WRITTEN=0.9 * size,
            HDFS_BYTES_READ=size,
            REDUCE_SHUFFLE_BYTES=0.4 * size,
            TOTAL_LAUNCHED_MAPS=size / 125e6,
            TOTAL_LAUNCHED_REDUCES=2,
        ),
        mapCounters=counters(FILE_BYTES_READ=0.2 * size, FILE_BYTES_WRITTEN=0.5 * size),
        reduceCounters=counters(FILE_BYTES_READ=0.4 * size, FILE_BYTES_WRITTEN=0.4 * size),
    )
    submitted = event("JOB_SUBMITTED", jobid=job, jobName=name, submitTime=(START + start - 5) * 1000)
    launched = event("JOB_INITED", jobid=job, launchTime=(START + start) * 1000)
    write(f"job_{number}.jhist", ["Avro-Json", "{}", submitted, launched, finished])


def cluster() -> None:
    """Two hosts, polled every 30 s. They draw 200 W, and 20 W for each gigabyte of the running job's input."""
    for number, job in enumerate(JOBS, 1):
        history(number, *job)
    ganglia, pdu = [], [".1.3.6.1.4.1.13742.6.3.3.4.1.7.1.1.5 = Gauge32: 0"]
    for t in range(0, 541, 30):
        busy = sum(size / 1e9 for _, start, end, size in JOBS if start <= t <= end)
        pdu += [str(START + t), f".1.3.6.1.4.1.13742.6.5.2.3.1.4.1.1.5 = Gauge32: {200 + 20 * busy:.0f}"]
        metrics = [
            ("cpu_idle", 100 - 10 * busy, "%"),
            ("load_one", busy, " "),
            ("mem_total", 16e6, "KB"),
            ("mem_free", 14e6 - 1e6 * busy, "KB"),
            ("bytes_in", 1e6 * busy, "bytes/sec"),
            ("bytes_out", 2e6 * busy, "bytes/sec"),
        ]
        ganglia.append(f'<GANGLIA_XML VERSION="3.7"><CLUSTER NAME="simulated" LOCALTIME="{START + t}">')
        for host in ("node1", "node2"):
            cells = (f'<METRIC NAME="{n}" VAL="{v:.0f}" UNITS="{u}" TN="0" TMAX="60"/>' for n, v, u in metrics)
            ganglia.append(f'<HOST NAME="{host}" TN="0" TMAX="20">{"".join(cells)}</HOST>')
        ganglia.append("</CLUSTER></GANGLIA_XML>")
    write("ganglia.xml", ganglia)
    write("pdu.txt", pdu)


if __name__ == "__main__":
    node()
    cluster()
