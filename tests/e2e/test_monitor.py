"""`evowatt monitor`, and the whole way from recording to a live meter."""

import io
import json
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import PROGRAM, run
from models import write_model
from recordings import background, fake_nvml, record, write_tree
from searches import wait_until

BUSY = {"name": "cpu_busy", "unit": "s/s", "kind": "cumulative", "max": 1000}
FAN = {"name": "fan", "unit": "RPM", "kind": "gauge", "max": 5000}


@pytest.fixture
def counters():
    if "counters: available" not in (text := run("record", "--list", "--sensors", "counters").stdout):
        pytest.skip(text)


def model_of(folder, entry, formula, **target):
    path = write_model(folder / "m.json", [entry], [("power_w", formula)])
    model = json.loads(path.read_text())
    model["target"] |= {"period_s": 0.1, **target}
    path.write_text(json.dumps(model))
    return path


def rows_of(text):
    return pd.read_csv(io.StringIO(text), header=0, names=["time", "power", "energy"])


def energy_of(done):
    """Joules and seconds."""
    return tuple(map(float, re.search(r"predicted energy: (\S+) J in (\S+) s", done.stderr).groups()))


# A stand-in meter: 80 W, plus 200 W while the workload is on a CPU, however busy the machine is otherwise.
WALL = """wall[J]=awk '{ joules += $1 * (NR == 1 ? 80 : 200) } END { printf "%.3f", joules }' /proc/uptime cpu_s"""
# Works for a share of the time, in waves, and keeps its CPU time in a file for the meter.
WAVES = """
import os, sys, time
began = time.monotonic()
while (now := time.monotonic() - began) < 2.5:
    with open("next", "w") as file:
        print(time.process_time(), file=file)
    os.rename("next", "cpu_s")
    until = time.monotonic() + 0.005
    while time.monotonic() < until:
        if now % 0.8 > 0.8 * float(sys.argv[1]):
            time.sleep(0.005)
print(time.process_time())
"""


@pytest.mark.usefixtures("counters")
def test_record_align_fit_monitor(tmp_path):
    for name, share in [("light", 0.2), ("medium", 0.5), ("heavy", 0.9)]:
        write_tree(tmp_path, {"cpu_s": 0})
        options = ["--workload", name, "--meter", WALL, "--", sys.executable, "-c", WAVES, share]
        record(f"{name}.h5", *options, sensors="cpu,memory,counters", period="250ms", cwd=tmp_path)
    run("align", *tmp_path.glob("*.h5"), "--out", tmp_path / "train.h5")
    search = ["--generations", 10, "--holdout", 0, "--inputs", "command.perf::TASK-CLOCK"]
    run("fit", tmp_path / "train.h5", "--target", "wall", *search, "--out", tmp_path / "fit")
    assert "TASK-CLOCK" in json.loads((tmp_path / "fit/model.json").read_text())["formula"]

    done = run("monitor", "fit/model.json", "--out", "live.csv", "--", sys.executable, "-c", WAVES, 0.7, cwd=tmp_path)
    energy_j, seconds = energy_of(done)
    print(f"predicted {energy_j} J, metered {(metered_j := 80 * seconds + 200 * float(done.stdout))} J")
    assert energy_j == pytest.approx(metered_j, rel=0.1)
    power = rows_of((tmp_path / "live.csv").read_text())["power"]
    assert len(power) >= 10 and power.notna().all() and np.ptp(power) > 5


def test_energy_is_power_times_the_commands_time_and_its_status_is_ours(tmp_path):
    model = model_of(tmp_path, FAN, "50 + fan/10")
    done = run("monitor", model, "--meter", "fan[RPM]=echo 1500", "--", "sh", "-c", "sleep 0.55; exit 4", status=4)
    rows, (energy_j, seconds) = rows_of(done.stdout), energy_of(done)
    assert done.stdout.startswith("time [s],power [W],energy [J]\n") and np.allclose(rows["power"], 200)
    assert seconds >= 0.55 and energy_j == pytest.approx(200 * seconds, abs=0.2) == rows["energy"].iloc[-1]
    assert np.allclose(np.diff(rows["time"][:-1]), 0.1, atol=0.002)


def test_only_the_sensors_that_the_model_needs_go_on(tmp_path):
    model = model_of(tmp_path, BUSY, "50 + cpu_busy")
    run("monitor", model, "--meter", f"unused=echo >> {tmp_path}/calls; echo 1", "--time", "0.8s")
    assert len((tmp_path / "calls").read_text()) <= 2


def test_a_failing_input_leaves_a_gap_that_the_energy_does_not_cover(tmp_path):
    model = model_of(tmp_path, FAN, "fan")
    write_tree(tmp_path, {"fan": 9000})
    script = "sleep 0.4; mv fan gone; sleep 0.5; mv gone fan; sleep 0.4"
    done = run("monitor", model, "--meter", "fan[RPM]=cat fan", "--", "sh", "-c", script, cwd=tmp_path)
    power, (energy_j, seconds) = rows_of(done.stdout)["power"], energy_of(done)
    assert power.isna().sum() >= 3 and power.iloc[-1] == 9000
    assert energy_j == pytest.approx(9000 * seconds, rel=0.01)
    assert "had no prediction" in done.stderr and "outside the range" in done.stderr


def test_a_lost_gpu_gives_a_gap_and_not_a_smaller_sum(tmp_path):
    inputs = [{"name": "power.draw", "unit": "W", "kind": "gauge"}, {"name": "gpu0.activity.sm", "unit": "%"}]
    model = write_model(tmp_path / "m.json", inputs, [("power_w", "`power.draw` + `gpu0.activity.sm`")])
    done = run("monitor", model, "--period", "200ms", "--time", "1.5s", env=fake_nvml(tmp_path, "lost"))
    power = rows_of(done.stdout)["power"]
    assert power.iloc[0] == 402 and np.allclose(power.dropna(), 402) and np.isnan(power.iloc[-1])


def test_the_prometheus_file_is_live_and_holds_no_stale_power(tmp_path):
    model, out = model_of(tmp_path, BUSY, "75 + 0*cpu_busy"), tmp_path / "w.prom"
    with background(PROGRAM, "monitor", model, "--prometheus", out) as meter:
        wait_until(lambda: out.exists() and "\nevowatt_power_watts 75\n" in out.read_text())
        if shutil.which("promtool"):
            subprocess.run(["promtool", "check", "metrics"], input=out.read_bytes(), check=True)
        meter.send_signal(signal.SIGINT)
        assert meter.wait(timeout=60) == 0
    values = dict(line.split() for line in out.read_text().splitlines() if not line.startswith("#"))
    assert "evowatt_power_watts" not in values
    assert float(values["evowatt_energy_joules_total"]) == pytest.approx(
        75 * float(values["evowatt_covered_seconds_total"])
    )


@pytest.mark.usefixtures("counters")
def test_a_models_counters_are_opened_for_the_command(tmp_path):
    clock = {**BUSY, "name": "command.perf::CPU-CLOCK"}
    model = model_of(tmp_path, clock, "100*`command.perf::CPU-CLOCK`")
    burn = "import time\nwhile time.process_time() < 0.3: pass\ntime.sleep(0.3)"
    assert energy_of(run("monitor", model, "--", sys.executable, "-c", burn))[0] == pytest.approx(30, rel=0.3)
    assert "give one after --" in run("monitor", model, status=2).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"unit": "%"}, "takes 'cpu_busy' in %, and the sensor gives s/s"),
        ({"unit": None}, "takes 'cpu_busy' in no stated unit"),
        ({"kind": "gauge"}, "as a gauge series, and the sensor's is cumulative"),
        ({"name": "cpu_bussy"}, "no series 'cpu_bussy'; did you mean 'cpu_busy'"),
    ],
)
def test_an_input_that_cannot_be_matched_is_refused_before_the_command_runs(tmp_path, change, message):
    entry = {key: value for key, value in (BUSY | change).items() if value is not None}
    model = model_of(tmp_path, entry, entry["name"])
    done = run("monitor", model, "--", "echo", "ran", status=2)
    assert message in done.stderr and done.stdout == ""


def test_a_model_of_something_else_is_refused(tmp_path):
    model = model_of(tmp_path, BUSY, "cpu_busy", unit="kWh")
    assert "in kWh, and a meter needs W" in run("monitor", model, status=2).stderr
    assert "needs W" in run("monitor", model_of(tmp_path, BUSY, "cpu_busy", unit="mW"), status=2).stderr
    assert energy_of(run("monitor", model_of(tmp_path, BUSY, "9 + cpu_busy", unit="Watts"), "--time", "0.3s"))[0] > 0
