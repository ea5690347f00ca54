"""`evowatt record`: the command, the schedule, the file, launchers and campaigns."""

import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time

import h5py
import numpy as np
import pytest
from conftest import PROGRAM, ROOT, run
from recordings import aligned, background, raw, record, recording, write_tree
from searches import wait_until


def first_series(path):
    return json.loads(run("inspect", path, "--json").stdout)["series"][0]


def test_streams_arguments_and_status_pass_through(tmp_path):
    script = 'cat; printf "%s|" "$@"; echo complaint >&2; exit 7'
    done = record(
        tmp_path / "r.h5", "--", "sh", "-c", script, "sh", "--", "--out", "a b", sensors="cpu", input="in\n", status=7
    )
    assert (done.stdout, done.stderr) == ("in\n--|--out|a b|", "complaint\n")
    with h5py.File(tmp_path / "r.h5") as file:
        assert (file.attrs["workload"], file.attrs["exit_status"]) == (b"sh", 7)


def test_the_command_gets_the_signal_mask_limits_and_files_that_we_were_given(tmp_path):
    def restrict():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    for command in (["grep", "^Sig[BI]\\|open files", "/proc/self/status", "/proc/self/limits"], ["ls", "/dev/fd/"]):
        alone = subprocess.run(command, capture_output=True, text=True, preexec_fn=restrict, check=True)
        done = run("record", "--overwrite", "--out", tmp_path / "r.h5", "--", *command, preexec_fn=restrict)
        assert done.stdout == alone.stdout


def test_signals_reach_the_command_and_its_fate_is_ours(tmp_path):
    script = "trap 'echo usr1' USR1; echo ready; while :; do sleep 0.05; done"
    with recording(tmp_path / "r.h5", "--", "sh", "-c", script, stdout=subprocess.PIPE) as recorder:
        assert recorder.stdout.readline() == "ready\n"
        recorder.send_signal(signal.SIGUSR1)
        assert recorder.stdout.readline() == "usr1\n"
        recorder.terminate()
        assert recorder.wait() == -signal.SIGTERM
    assert len(raw(tmp_path / "r.h5", "cpu")) >= 2


def test_ctrl_c_arrives_once(tmp_path):
    counter = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", flush=True)
signal.sigwait([signal.SIGINT])
raise SystemExit(41 + bool(signal.sigtimedwait([signal.SIGINT], 0.3)))
"""
    ours, theirs = pty.openpty()
    command = [PROGRAM, "record", "--sensors", "cpu", "--out", tmp_path / "r.h5", "--", sys.executable, "-c", counter]
    with subprocess.Popen(["setsid", "--ctty", *command], stdin=theirs, stdout=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        os.write(ours, b"\x03")
        assert recorder.wait(30) == 41


def test_a_kill_loses_at_most_the_last_seconds_and_the_schedule_does_not_drift(tmp_path):
    with recording(tmp_path / "whole.h5") as stopped, recording(tmp_path / "killed.h5") as killed:
        wait_until((tmp_path / "killed.h5").exists)
        began = time.monotonic()
        time.sleep(3.2)
        killed.kill()
        lived_s = time.monotonic() - began
        stopped.send_signal(signal.SIGINT)
        assert stopped.wait() == 0
    table, summary = aligned(tmp_path / "killed.h5")
    assert "the recorder was killed" in summary and set(table["workload"]) == {"node"}
    assert table["time_end [s]"].iloc[-1] - table["time [s]"].iloc[0] > lived_s - 1.5

    count, whole = first_series(tmp_path / "killed.h5")["count"], (tmp_path / "killed.h5").read_bytes()
    (tmp_path / "torn.h5").write_bytes(whole[:-5])
    (tmp_path / "flipped.h5").write_bytes(whole[:-5] + bytes([whole[-5] ^ 1]) + whole[-4:])
    assert first_series(tmp_path / "torn.h5")["count"] == first_series(tmp_path / "flipped.h5")["count"] == count - 1

    # A busy machine makes samples late, but the most punctual ones stay on the same grid.
    samples = raw(tmp_path / "whole.h5", "cpu")[1:-1]
    phase = (samples["monotonic"] - samples["monotonic"].iloc[0] + 0.025) % 0.05
    assert abs(phase[:25].quantile(0.1) - phase[-25:].quantile(0.1)) < 0.002
    assert np.abs(samples["epoch"] - time.time()).max() < 60


def test_a_full_disk_does_not_end_the_command(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    command = ["--", "sh", "-c", "sleep 1.2; echo survived"]
    done = record(tmp_path / "r.h5", *command, sensors="cpu", period="10ms", preexec_fn=small_disk, status=1)
    assert done.stdout == "survived\n" and "cannot write: File too large" in done.stderr
    assert first_series(tmp_path / "r.h5")["count"] >= 1


def test_a_jump_of_the_date_bends_no_rate_and_a_newer_version_is_refused(tmp_path):
    record(tmp_path / "r.h5", "--time", "0.4s", sensors="cpu")
    before = aligned(tmp_path / "r.h5")[0]
    with h5py.File(tmp_path / "r.h5", "r+") as file:
        file["sensors/cpu/samples"][2:, 1] -= 3600
    after, summary = aligned(tmp_path / "r.h5")
    assert after.equals(before) and "the date jumped by -3600.0 s" in summary
    with h5py.File(tmp_path / "r.h5", "r+") as file:
        file.attrs["evowatt_version"] = 2
    assert "version 2" in run("inspect", tmp_path / "r.h5", status=2).stderr


def test_a_run_of_little_more_than_a_period_still_aligns(tmp_path):
    record(tmp_path / "r.h5", "--time", "0.43s", sensors="cpu", period="400ms")
    table = aligned(tmp_path / "r.h5")[0]
    assert len(table) <= 2 and table["cpu_busy [s/s]"].notna().all()


def test_an_earlier_recording_is_kept(tmp_path):
    out = write_tree(tmp_path, {"r.h5": "precious"}) / "r.h5"
    assert "--overwrite" in record(out, "true", sensors="cpu", status=2).stderr
    assert "command not found" in record(out, "--overwrite", "no-such-program", sensors="cpu", status=127).stderr
    assert out.read_text() == "precious\n"
    assert record(tmp_path / "no/r.h5", "echo", "ran", sensors="cpu", status=1).stdout == ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--period", "1ms"], "from 10ms to 1h"),
        (["--sensors", "rapel"], "did you mean 'rapl'"),
        (["--meter", "ipmitool -P s3cret"], "expected NAME="),
        (["--meter", "a=echo 1", "--meter", "a[V]=echo 2"], "are named 'a'"),
        (["--pdu", "s3cret@127.0.0.1"], "expected HOST"),
        (["--pdu", ""], "expected a value"),
        (["--pdu", "16161"], "expected HOST"),
        (["--outlet", "3"], "need the address"),
        (["--counters", "all"], "command or node"),
        (["--time", "soon"], "--time"),
    ],
)
def test_bad_settings_are_refused_before_anything_runs(tmp_path, options, message):
    done = run("record", "--out", tmp_path / "r.h5", *options, "echo", "ran", status=2)
    assert message in done.stderr and "s3cret" not in done.stderr
    assert done.stdout == "" and not list(tmp_path.iterdir())


def test_under_mpirun_one_rank_records_until_the_last_ends(tmp_path):
    script = "echo rank; [ $OMPI_COMM_WORLD_RANK = 0 ] || sleep 1.5"
    done = record(tmp_path / "r.h5", "--", "sh", "-c", script, sensors="cpu", ranks=3)
    assert done.stdout == "rank\n" * 3 and os.listdir(tmp_path) == ["r.h5"]
    assert np.ptp(raw(tmp_path / "r.h5", "cpu")["monotonic"]) > 1


CAMPAIGN = """
period: 50ms
sensors: cpu
meter: wall=echo 100
repeats: 2
idle: 0.15s
workloads:
  first: &first echo first >> order; sleep 0.15
  flaky: {run: [*first, test -e mended], repeats: 1, idle: 0s}
  endless: {run: [sleep 600, sleep 600], time: 0.2s, repeats: 1}
"""


def test_a_campaign_sets_a_failed_run_aside_and_resumes(tmp_path):
    job, out = write_tree(tmp_path / "it's here", {"c.yaml": CAMPAIGN}) / "c.yaml", tmp_path / "out"
    assert "flaky.1 failed with status 1" in run("record", job, "--out", out, status=1).stderr
    kept = {path.name: path.read_bytes() for path in out.glob("*.h5")}
    assert set(kept) == {f"{name}{gap}.h5" for name in ("first.1", "first.2", "endless.1") for gap in ("", ".idle")}

    job.with_name("mended").touch()
    assert "6 of 7 runs were already" in run("record", job, "--out", out).stderr
    assert all((out / name).read_bytes() == data for name, data in kept.items())
    assert job.with_name("order").read_text() == "first\n" * 4 and len(os.listdir(out)) == 7
    table = aligned(*out.iterdir())[0]
    assert set(table["workload"]) == {"first", "flaky", "endless", "idle"}
    assert np.allclose(table["wall [W]"].dropna(), 100)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_campaign_ends_all_its_commands(tmp_path, number):
    job = write_tree(
        tmp_path, {"c.yaml": "sensors: cpu\nworkloads:\n  a: [sleep 600, echo up; sleep 600]\n  b: echo b"}
    )
    with background(PROGRAM, "record", job / "c.yaml", "--out", tmp_path / "out", stdout=subprocess.PIPE) as recorder:
        assert recorder.stdout.readline() == "up\n"
        recorder.send_signal(number)
        assert recorder.communicate(timeout=30)[0] == ""  # The pipe closes only once every sleep is gone.
        assert recorder.returncode == -number
    assert os.listdir(tmp_path / "out") == ["a.1.h5.partial"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("repeat: 2\nworkloads: {a: 'true'}", "c.yaml:1: unknown key 'repeat'; did you mean 'repeats'"),
        ("workloads:\n  a: {run: 'true', repeats: 1.5}", "c.yaml:2: 'repeats' must be a whole number"),
        ("workloads:\n  ../a: 'true'", "c.yaml:2: '../a' names a file"),
        ("workloads:\n  a: []", "c.yaml:2: expected a command"),
        ("workloads: [a, b]", "c.yaml:1: 'workloads': expected lines of NAME: COMMAND"),
        ("workloads: {a: 'true'}\nperiod: never", "c.yaml:2: 'period': expected a time"),
    ],
)
def test_a_bad_campaign_is_refused_with_its_line(tmp_path, text, message):
    write_tree(tmp_path, {"c.yaml": text})
    assert message in run("record", tmp_path / "c.yaml", "--out", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_the_small_campaign_runs(tmp_path):
    text = (ROOT / "jobs/campaign_small.yaml").read_text()
    for setting, brief in [("repeats: 2", "repeats: 1"), ("idle: 2s", "idle: 0s"), ("time: 5s", "time: 0.3s")]:
        assert setting in text
        text = text.replace(setting, brief)
    run("record", write_tree(tmp_path, {"c.yaml": text}) / "c.yaml", "--out", tmp_path / "out")
    assert aligned(*(tmp_path / "out").iterdir())[0]["workload"].nunique() == 5


def test_the_rodinia_campaign_calls_each_program_in_its_folder(tmp_path):
    """Rodinia is not installed: each program is a script that notes its arguments."""
    cuda = "gaussian/gaussian hotspot/hotspot hotspot3D/3D lud/cuda/lud_cuda myocyte/myocyte.out pathfinder/pathfinder"
    cuda += " particlefilter/particlefilter_float srad/srad_v1/srad srad/srad_v2/srad streamcluster/sc_gpu"
    openmp = "hotspot/hotspot hotspot3D/3D lud/omp/lud_omp myocyte/myocyte.out pathfinder/pathfinder"
    openmp += " particlefilter/particle_filter srad/srad_v1/srad srad/srad_v2/srad streamcluster/sc_omp"
    for program in [f"cuda/{name}" for name in cuda.split()] + [f"openmp/{name}" for name in openmp.split()]:
        (write_tree(tmp_path, {program: '#!/bin/sh\necho "$0 $*" >> "$RODINIA/calls"'}) / program).chmod(0o755)
    text = (ROOT / "jobs/campaign_rodinia.yaml").read_text().replace("idle: 30s", "idle: 0s")
    job = write_tree(tmp_path, {"c.yaml": text}) / "c.yaml"
    env = {"RODINIA": str(tmp_path), "OMP_NUM_THREADS": "24"}
    run("record", job, "--sensors", "cpu", "--out", tmp_path / "out", env=env)
    calls = (tmp_path / "calls").read_text().splitlines()
    assert len(os.listdir(tmp_path / "out")) == 29 and len(calls) == 39
    assert calls.count("./cuda/lud_cuda -s 32768") == 2 and calls.count("./omp/lud_omp -n 24 -s 32768") == 3
