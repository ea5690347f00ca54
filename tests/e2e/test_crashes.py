"""SIGKILL at random moments, and a full disk. EVOWATT_KILLS sets the number of kills in each search."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import pytest
from conftest import run
from searches import GE, TABLE, children, generations, model_bytes, read_json, saved_generations, started, wait_until

KILLS = int(os.environ.get("EVOWATT_KILLS", "4"))
STAGED = f"""
table: {TABLE}
population: 6
sample-rows: 256
islands: 4
stages:
  - {{target: cpu_w, inputs: [cpu_util, cpu_mhz, cpu_volt, cpu_temp]}}
  - {{target: gpu_w, inputs: [gpu_util, gpu_mhz], method: nn, hidden-nodes: 2, population: 2}}
  - {{target: node_w, inputs: [fan_rpm]}}
"""


def describe(kind, folder):
    """The options, and the generations of the stages before the last, which the kills should get past."""
    if kind == "staged":
        (folder / "job.yaml").write_text(STAGED)
        return [folder / "job.yaml"], [KILLS // 3 + 1, KILLS // 4 + 1]
    if kind == "nn":
        return [*GE, "--method", "nn", "--hidden-nodes", 4, "--population", 2], []
    return GE, []


def kill_at_random(process, ranks, out, moment, chance):
    """Returns the kind of moment that it turned out to be."""

    def over():
        return process.poll() is not None

    def stamp():
        with suppress(FileNotFoundError):
            return (out / "checkpoint.h5").stat().st_mtime_ns

    before = stamp()
    if moment == "starting":
        time.sleep(chance.uniform(0, 0.3))
    else:
        wait_until(lambda: stamp() != before or over(), pause=0.001)
        time.sleep(chance.uniform(0, 0.03))
    if moment == "saving":
        draft = out / "checkpoint.next.h5.tmp"
        wait_until(lambda: draft.exists() or over(), pause=0.0001)
    victims = wait_until(lambda: children(process) or over()) if ranks else [process.pid]
    assert not over(), process.stderr.read()
    # One rank or all of them, but always the one that writes when it is writing.
    for victim in victims if moment == "saving" or chance.random() < 0.5 else [chance.choice(victims)]:
        with suppress(ProcessLookupError):
            os.kill(victim, signal.SIGKILL)
    process.communicate(timeout=60)
    return "in a checkpoint" if moment == "saving" and any(out.glob("checkpoint.next.*")) else moment


@pytest.mark.parametrize("kind", ["ge", "nn", "staged"])
def test_kills_change_nothing(tmp_path, kind):
    search, earlier = describe(kind, tmp_path)

    def lasting(count):
        return [*search, "--generations", ",".join(map(str, [*earlier, count]))]

    chance, out, moments, saved = random.Random(kind), tmp_path / "killed", Counter(), 0
    ranks, quick = None, {"OMPI_MCA_odls_base_sigkill_timeout": "0", "OMP_WAIT_POLICY": "passive"}
    for moment in islice(cycle(["searching", "saving", "starting", "saving", "searching"]), KILLS):
        ranks = chance.choice([count for count in (None, 2, 3) if count != ranks])
        options = ["--checkpoint-every", "10ms", "--threads", chance.choice([1, 2]), "--out", out]
        with started(*lasting(10**9), *options, ranks=ranks, env=quick) as process:
            moments[kill_at_random(process, ranks, out, moment, chance)] += 1
        assert saved_generations(out) >= saved
        saved = saved_generations(out)
    print(f"{kind}: {dict(moments)}; {saved} generations were saved, of which {earlier} are earlier stages'")
    command = lasting(max(0, saved - sum(earlier)) + 7)
    assert saved > 0
    run("fit", *command, "--out", out)
    assert read_json(out / "summary.json")["starts"] > 1
    run("fit", *command, "--out", tmp_path / "unbroken", timeout=600)
    assert model_bytes(out) == model_bytes(tmp_path / "unbroken")
    for name in ("history.csv", "front.csv", "plots.json"):
        assert (out / name).read_bytes() == (tmp_path / "unbroken" / name).read_bytes()


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 4 MiB, mounted in a namespace of its own and reached through /proc."""
    script = 'mount -t tmpfs -o size=4m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--mount", "sh", "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("mounting a small disk needs root")
        yield Path(f"/proc/{holder.pid}/root{tmp_path}")


def fill(disk):
    with open(disk / "filler", "ab", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(4096))


def test_a_full_disk_does_not_end_the_search(small_disk, tmp_path):
    out = small_disk / "out"

    def status():
        return read_json(out / "status.json")

    with started(*GE, "--time", "1h", "--checkpoint-every", "50ms", "--out", out) as process:
        wait_until((out / "model.json").exists)
        # A checkpoint may just be giving its predecessor's blocks back, so the disk is kept full.
        os.set_blocking(process.stderr.fileno(), False)
        said = []
        wait_until(lambda: fill(small_disk) or said.append(process.stderr.readline()) or "no checkpoint" in said[-1])
        assert "No space left on device" in said[-1]
        kept = saved_generations(out)
        assert kept > 0
        run("predict", out / "model.json", TABLE)

        (small_disk / "filler").unlink()
        wait_until(lambda: status()["saved_generations"] > kept and not status()["checkpoint_error"])
    run("fit", *GE, "--generations", saved_generations(out) + 5, "--out", out)
    run("fit", *GE, "--generations", generations(out), "--out", tmp_path / "unbroken")
    assert model_bytes(out) == model_bytes(tmp_path / "unbroken")


def test_a_stop_that_cannot_save_says_so(small_disk):
    out = small_disk / "out"
    run("fit", *GE, "--generations", 5, "--out", out)
    before = (out / "checkpoint.h5").read_bytes()
    fill(small_disk)
    with started(*GE, "--time", "1h", "--checkpoint-every", "50ms", "--out", out) as process:
        assert any("no checkpoint" in line for line in process.stderr)  # So it has something to lose.
        process.send_signal(signal.SIGUSR1)
        assert "without a new checkpoint" in process.stderr.read()
        assert process.wait() == 1
    assert (out / "checkpoint.h5").read_bytes() == before
    run("predict", out / "model.json", TABLE)
