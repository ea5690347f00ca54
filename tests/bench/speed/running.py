"""Runs evowatt and its peers, and measures what each run costs."""

import json
import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

LONG_RUN_S = 3
ENVIRONMENT = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass
class Cost:
    cpu_s: float
    wall_s: float
    megabytes: float
    output: Any


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def family_megabytes(pid: int | str) -> float:
    """Of the process's descendants, with each shared page counted once."""
    total = 0.0
    try:
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            lines = Path(f"/proc/{child}/smaps_rollup").read_text().splitlines()
            total += sum(int(line.split()[1]) / 1024 for line in lines if line.startswith("Pss:"))
            total += family_megabytes(child)
    except OSError:  # The run is ending.
        pass
    return total


@dataclass
class Runner:
    build: Path
    folder: Path
    repeats: int

    def once(self, command: list[Any], threads: int = 1, ranks: int = 1, status: int = 0) -> Cost:
        out, log = self.folder / "stdout", self.folder / "stderr"
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", ranks] if ranks > 1 else []
        # GNU time, because a child of this process would start with our peak memory.
        words = list(map(str, ["time", "-qf", "%M", *launcher, *command]))
        environment = ENVIRONMENT | dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads))
        with out.open("w") as stdout, log.open("w") as stderr:
            megabytes, cpu_s, start_s = 0.0, children_cpu_s(), time.perf_counter()
            with subprocess.Popen(words, stdout=stdout, stderr=stderr, env=environment) as job:
                while launcher and job.poll() is None:
                    megabytes = max(megabytes, family_megabytes(job.pid))
                    time.sleep(0.05)
            cpu_s, wall_s = children_cpu_s() - cpu_s, time.perf_counter() - start_s
        if job.returncode != status:
            sys.exit(f"{' '.join(words)}\n{log.read_text()}")
        return Cost(cpu_s, wall_s, megabytes or int(log.read_text().split()[-1]) / 1024, out)

    def best(self, command: list[Any], status: int = 0) -> Cost:
        """On one thread. A long run is not repeated. The output is a file, valid until the next run."""
        costs = [self.once(command, status=status)]
        while len(costs) < self.repeats and costs[0].cpu_s < LONG_RUN_S:
            costs.append(self.once(command, status=status))
        return min(costs, key=lambda cost: cost.cpu_s)

    def evowatt(self, *arguments: Any, status: int = 0) -> Cost:
        return self.best([self.build / "evowatt", *arguments], status)

    def peer(self, function: str, *arguments: Any) -> Cost:
        """The seconds are those that the function of peers.py reports, and the output is its result."""
        costs: list[Cost] = []
        while not costs or (len(costs) < self.repeats and costs[0].wall_s < LONG_RUN_S):
            cost = self.once([sys.executable, Path(__file__).with_name("peers.py"), function, *arguments])
            seconds, result = json.loads(cost.output.read_text())
            costs.append(replace(cost, cpu_s=seconds, output=result))
        return min(costs, key=lambda cost: cost.cpu_s)
