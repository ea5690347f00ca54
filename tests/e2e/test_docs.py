"""The `sh` blocks of the README and the tutorial run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import MPI_ENVIRONMENT, PROGRAM, ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_run(page, tmp_path):
    for folder in ("examples", "grammars", "include", "inputs", "jobs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "build").symlink_to(Path(PROGRAM).parent)
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)
    # bootstrap.sh is what runs this test.
    script = "".join(line for block in blocks for line in block.splitlines(True) if "bootstrap.sh" not in line)
    assert "evowatt fit" in script
    path = os.pathsep.join([str(tmp_path / "build"), str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {**os.environ, **MPI_ENVIRONMENT, "PATH": path, "OMPI_MCA_rmaps_base_oversubscribe": "1"}
    command = ["bash", "-exo", "pipefail", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-3000:]
