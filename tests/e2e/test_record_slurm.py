"""`evowatt record` on the private Slurm cluster."""

import os

import numpy as np
from conftest import PROGRAM
from recordings import aligned, raw, write_tree
from test_slurm import cluster  # noqa: F401 (a fixture)


def test_srun_records_each_node_once_until_its_last_task_ends(cluster, tmp_path):  # noqa: F811
    options = ["--sensors", "cpu", "--period", "100ms", "--meter", "wall=echo 100", "--out", tmp_path / "lud.h5"]
    script = "echo task; [ $SLURM_LOCALID = 0 ] || sleep 2"
    printed = cluster.run("srun", "-N2", "--ntasks-per-node=2", PROGRAM, "record", *options, "--", "sh", "-c", script)
    assert printed.split() == ["task"] * 4 and sorted(os.listdir(tmp_path)) == ["lud.n1.h5", "lud.n2.h5"]
    assert all(np.ptp(raw(path, "cpu")["monotonic"]) > 1.5 for path in tmp_path.iterdir())
    assert np.allclose(aligned(*tmp_path.iterdir())[0]["wall [W]"].dropna(), 200)


def test_the_campaigns_batch_script(cluster, tmp_path):  # noqa: F811
    job = write_tree(tmp_path, {"c.yaml": "idle: 0.3s\nworkloads:\n  a: sleep 0.3; test $OMP_NUM_THREADS = 8"})
    out = tmp_path / "rodinia"
    env = {"RODINIA": str(tmp_path), "CAMPAIGN": str(job / "c.yaml")}
    submitted = cluster.submit("record_rodinia.sbatch", out, "--period", "100ms", options=["--gres=none"], env=env)
    cluster.wait(submitted, "COMPLETED", out)
    assert sorted(os.listdir(out)) == ["a.1.h5", "a.1.idle.h5"] and (tmp_path / "rodinia.h5").exists()
