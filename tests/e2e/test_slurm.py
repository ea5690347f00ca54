"""The scripts in slurm/, on a real Slurm of three nodes that lives in private namespaces."""

import csv
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from conftest import MPI_ENVIRONMENT, PROGRAM, ROOT, run
from searches import GE, generations, model_bytes, read_json, saved_generations, wait_until

SLURM_UP = ROOT / "tests" / "slurm" / "slurm-up.sh"
TINY = [ROOT / "jobs" / "simulated_node.yaml", "--population", 4, "--sample-rows", 256, "--time", "1h"]


class Cluster:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *command, env=None, check=True):
        # The nodes' CPUs are made up, so ranks must not spin while they wait.
        environment = {**os.environ, "OMPI_MCA_mpi_yield_when_idle": "1", "OMP_WAIT_POLICY": "passive"}
        environment |= {"OMPI_MCA_pml": MPI_ENVIRONMENT["OMPI_MCA_pml"], "EVOWATT": PROGRAM, **(env or {})}
        done = subprocess.run(
            [SLURM_UP, "run", self.folder, *map(str, command)],
            capture_output=True,
            text=True,
            env=environment,
            cwd=ROOT,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip() if check else done

    def submit(self, script, out, *search, options=(), env=None):
        command = ["sbatch", "--parsable", "-A", "test", "-p", "main", "-o", f"{out}.log", "--open-mode=append"]
        command += [*options, ROOT / "slurm" / script, *search]
        return self.run(*command, env={"OUT": str(out), **(env or {})})

    def states(self, job):
        return set(self.run("squeue", "-h", "-t", "all", "-j", job, "-o", "%T").split())

    def wait(self, job, state, out, seconds=120):
        passing = {"PENDING", "RUNNING", "SIGNALING", "COMPLETING"} - {state}
        found = wait_until(lambda: not (now := self.states(job)) & passing and now, seconds, pause=0.2)
        assert found == {state}, log(out)

    def restart(self, job, out, *changes, seconds=120):
        """Waits for the job to requeue itself, and spares it Slurm's two minutes' delay."""
        self.wait(job, "PENDING", out, seconds)
        # The new step has the old one's number, and cannot start until that has cleared up.
        wait_until(lambda: not any(Path(self.folder).glob(f"state/n*/*pmix.{job}.*")), pause=0.1)
        time.sleep(2)  # slurmd refuses a job that it was told to kill in the same second or so.
        self.run("scontrol", "update", f"JobId={job}", "StartTime=now", *changes)


def log(out):
    return Path(f"{out}.log").read_text()


@pytest.fixture(scope="module")
def cluster():
    if os.geteuid() != 0 or subprocess.run(["unshare", "--pid", "--net", "--fork", "true"], check=False).returncode:
        pytest.skip("a private Slurm needs root, and the right to make namespaces")
    if not shutil.which("slurmctld"):
        pytest.skip("Slurm is not installed; ./bootstrap.sh test installs it")
    # The folder holds sockets, whose paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        subprocess.run([SLURM_UP, "up", folder, "3", "8"], env={**os.environ, "KILL_WAIT": "2"}, check=True)
        try:
            yield Cluster(folder)
        finally:
            subprocess.run([SLURM_UP, "down", folder], check=True)


def layout(out):
    found = read_json(out / "summary.json")["layout"]
    return found["nodes"], found["ranks"], found["threads"], found["islands"]


def test_ge_script(cluster, tmp_path):
    out = tmp_path / "ge"
    cluster.wait(cluster.submit("ge.sbatch", out, *TINY, "--generations", 12), "COMPLETED", out)
    assert layout(out) == (2, 4, 4, 16)
    assert re.search("The allocation ends in (59|60) min", log(out))


def test_nn_script(cluster, tmp_path):
    out = tmp_path / "nn"
    cluster.wait(cluster.submit("nn.sbatch", out, *TINY, "--generations", 2), "COMPLETED", out)
    assert layout(out) == (3, 20, 1, 20)
    assert read_json(out / "model.json")["method"] == "nn"


def test_seeds_script(cluster, tmp_path):
    out = tmp_path / "seeds"
    job = cluster.submit("seeds.sbatch", out, *TINY, "--generations", 5, options=["--array=1-3"])
    cluster.wait(job, "COMPLETED", out)
    assert [read_json(out / seed / "summary.json")["settings"]["seed"] for seed in "123"] == [1, 2, 3]
    assert log(out).count("The allocation ends in") == 3


def test_scaling_script(cluster, tmp_path):
    out = tmp_path / "scaling"
    cluster.wait(cluster.submit("scaling.sbatch", out, *TINY, "--generations", 12), "COMPLETED", out)
    for study, islands in (("strong", ["24", "24", "24"]), ("weak", ["8", "16", "24"])):
        rows = list(csv.DictReader((out / f"{study}.csv").read_text().splitlines()))
        assert [row["nodes"] for row in rows] == ["1", "2", "3"]
        assert [row["islands"] for row in rows] == islands
    assert "All 3 runs found the same model" in log(out)
    assert "Weak scaling" in log(out)


def test_copies_without_mpi_are_refused(cluster, tmp_path):
    done = cluster.run("srun", "--mpi=none", "-n2", PROGRAM, "fit", *GE, "--out", tmp_path / "out", check=False)
    assert done.returncode == 2
    assert "use srun --mpi=pmix" in done.stderr


def saved_again(out):
    """Waits for a checkpoint that is newer than the one that is there now."""

    def stamp():
        try:
            return (out / "checkpoint.h5").stat().st_mtime_ns
        except FileNotFoundError:
            return 0

    before = stamp()
    wait_until(lambda: stamp() > before)


def assert_as_unbroken(out):
    run("fit", *GE, "--generations", generations(out), "--out", out / "unbroken", timeout=600)
    assert model_bytes(out) == model_bytes(out / "unbroken")


def test_a_long_job_outlives_a_warning_a_killed_rank_and_a_silent_node(cluster, tmp_path):
    out, budget = tmp_path / "long", tmp_path / "budget.yaml"
    # The job reads its budget at each start, so the test can end it when it has seen enough.
    budget.write_text(f"table: {GE[0]}\n")
    search = [budget, *GE[1:], "--checkpoint-every", "0.1s"]
    wait_until(lambda: cluster.run("sinfo", "-h", "-t", "idle", "-o", "%D") == "3", pause=0.2)
    job = cluster.submit("long.sbatch", out, *search, env={"EVOWATT_RANK_TIMEOUT": "4s"})
    saved_again(out)
    cluster.run("scancel", "--signal=USR1", job)
    cluster.restart(job, out)
    assert "stopped on a signal" in log(out)
    assert layout(out)[:2] == (3, 6)

    saved_again(out)
    # Only the cluster's own processes are in its namespace.
    cluster.run("kill", "-KILL", cluster.run("pgrep", "-nx", "evowatt"))
    cluster.restart(job, out)

    saved_again(out)
    cluster.run("ip", "link", "set", "v3", "down")
    try:
        wait_until(lambda: cluster.states(job) != {"RUNNING"}, pause=0.2)
        assert "has been silent for 4 s" in log(out)
    finally:
        cluster.run("ip", "link", "set", "v3", "up")
    cluster.wait(job, "PENDING", out)
    last = saved_generations(out) + 30
    budget.write_text(f"table: {GE[0]}\ngenerations: {last}\n")
    cluster.restart(job, out, "NumNodes=2-2")
    cluster.wait(job, "COMPLETED", out)

    assert log(out).count("Resuming") == 3
    assert (layout(out)[:2], generations(out)) == ((2, 4), last)
    assert_as_unbroken(out)


def test_a_cancelled_long_job_stays_cancelled(cluster, tmp_path):
    out = tmp_path / "long"
    job = cluster.submit("long.sbatch", out, *GE, "--checkpoint-every", "0.1s", options=["--nodes=1"])
    saved_again(out)
    cluster.run("scancel", job)
    cluster.wait(job, "CANCELLED", out)


@pytest.mark.skipif("EVOWATT_SLOW" not in os.environ, reason="takes minutes; set EVOWATT_SLOW=1")
@pytest.mark.parametrize(("warning", "reason"), [("USR1@0", "before the allocation ends"), ("USR1@40", "on a signal")])
def test_a_long_job_outlives_its_time_limit(cluster, tmp_path, warning, reason):
    out = tmp_path / "long"
    limits = ["--time=1", "--time-min=1", f"--signal={warning}", "--nodes=1"]
    job = cluster.submit("long.sbatch", out, *GE, "--time", "58s", options=limits)
    wait_until((out / "status.json").exists)
    cluster.restart(job, out, "TimeLimit=10")
    cluster.wait(job, "COMPLETED", out)
    assert f"stopped {reason}" in log(out)
    assert_as_unbroken(out)
