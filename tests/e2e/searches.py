"""Tiny searches, and ways to watch and end them, for the tests of checkpoints and of Slurm."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py
from conftest import MPI_ENVIRONMENT, MPIRUN, PROGRAM, ROOT

TABLE = ROOT / "inputs" / "simulated_node.csv"
SMALL = ["--islands", 4, "--population", 6, "--sample-rows", 256, "--threads", 1]
GE = [TABLE, "--target", "node_w", "--exclude", "cpu_w,gpu_w", *SMALL]


def read_json(path):
    return json.loads(Path(path).read_text())


def model_bytes(folder):
    return (folder / "model.json").read_bytes()


def generations(folder):
    return read_json(folder / "summary.json")["generations"]


def saved_generations(folder):
    """Of all stages, in the newest checkpoint."""
    for name in ("checkpoint.h5", "checkpoint.previous.h5"):
        if (folder / name).exists():
            with h5py.File(folder / name) as file:
                return sum(stage["generations"] for stage in json.loads(bytes(file["search"][:]))["stages"])
    return 0


def wait_until(condition, seconds=60, pause=0.01):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(pause)
    return result


def children(process):
    """The ranks of an mpirun, in order."""
    with suppress(FileNotFoundError):
        text = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
        return [int(word) for word in text.split()]
    return []


@contextmanager
def started(*arguments, ranks=None, env=None):
    """A running `evowatt fit`, which does not outlive the block."""
    launcher = [*MPIRUN, "-np", str(ranks)] if ranks else []
    with subprocess.Popen(
        [*launcher, PROGRAM, "fit", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **MPI_ENVIRONMENT, **(env or {})},
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                for rank in children(process):
                    with suppress(ProcessLookupError):
                        os.kill(rank, signal.SIGKILL)
                process.kill()
