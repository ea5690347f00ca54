"""Runs the built program as a user would. EVOWATT names it; the default is build/evowatt."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("EVOWATT", ROOT / "build" / "evowatt")).resolve())

# A shell starts a background job with SIGINT ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Shared memory only, and more ranks than cores without spinning.
MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none"]
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_plm": "isolated",
}


def run(*arguments, status=0, ranks=None, env=None, timeout=120, **options):
    """Runs evowatt, under mpirun if `ranks` is given, and checks its exit status."""
    launcher = [*MPIRUN, "-np", str(ranks)] if ranks else []
    done = subprocess.run(
        [*launcher, PROGRAM, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=timeout,
        env={**os.environ, **MPI_ENVIRONMENT, **(env or {})},
        check=False,
        **options,
    )
    assert done.returncode == status, f"exit {done.returncode}: {done.stderr}"
    return done


@pytest.fixture
def shared():
    """The folder of real tables and logs beside the checkout, which are not ours to ship."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip(f"no real measurements in {folder}")
    return folder
