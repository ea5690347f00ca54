"""Several ranks: the same answer as one, and an end to the job when one of them is lost."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import MPI_ENVIRONMENT, MPIRUN, PROGRAM, run
from searches import GE, children, model_bytes, read_json, started, wait_until

ENDLESS = [*GE, "--time", "1h", "--checkpoint-every", "50ms"]


@pytest.mark.parametrize(("name", "ranks"), [("comm_comm", 3), ("island_archipelago", 2), ("island_archipelago", 6)])
def test_unit_tests_on_several_ranks(name, ranks):
    program = Path(PROGRAM).parent / "tests" / f"test_{name}"
    if not program.exists():
        pytest.skip(f"{program} is not built")
    subprocess.run([*MPIRUN, "-np", str(ranks), program], env=os.environ | MPI_ENVIRONMENT, timeout=60, check=True)


def test_idle_ranks_are_reported_and_change_nothing(tmp_path):
    run("fit", *GE, "--generations", 25, "--out", tmp_path / "one")
    done = run("fit", *GE, "--generations", 25, "--out", tmp_path / "six", ranks=6)
    assert "2 ranks have no island" in done.stderr
    assert model_bytes(tmp_path / "six") == model_bytes(tmp_path / "one")


def test_a_resumed_search_keeps_its_islands_and_kernel(tmp_path):
    search = [word for word in GE if word not in ("--islands", 4)]
    run("fit", *search, "--generations", 2, "--islands", 3, "--kernel", "baseline", "--out", tmp_path)
    done = run("fit", *search, "--generations", 4, "--out", tmp_path, ranks=2)
    assert "3 islands, baseline kernel" in done.stderr


def test_a_signal_to_one_rank_stops_all(tmp_path):
    with started(*ENDLESS, "--out", tmp_path, ranks=3) as process:
        wait_until((tmp_path / "checkpoint.h5").exists)
        os.kill(children(process)[-1], signal.SIGUSR1)
        assert process.wait(30) == 75
    assert read_json(tmp_path / "status.json")["state"] == "stopped"


def test_a_frozen_rank_ends_the_job(tmp_path):
    with started(*ENDLESS, "--out", tmp_path, ranks=3, env={"EVOWATT_RANK_TIMEOUT": "2s"}) as process:
        wait_until((tmp_path / "checkpoint.h5").exists)
        os.kill(children(process)[1], signal.SIGSTOP)
        assert process.wait(30) == 1
        assert "rank 1 has been silent for 2 s" in process.stderr.read()


def test_a_bad_rank_timeout_is_refused(tmp_path):
    done = run("fit", *GE, "--out", tmp_path, env={"EVOWATT_RANK_TIMEOUT": "soon"}, status=2)
    assert "EVOWATT_RANK_TIMEOUT: expected a time" in done.stderr
