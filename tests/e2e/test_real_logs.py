"""Real logs against the check values that come with them, in telemetry/EXPECTED.tsv."""

import csv
import re

import numpy as np
import pandas as pd
import pytest
from conftest import run
from logs import align, inspect, recipe, total

# Formats that are refused, and files that are no logs.
OTHER_FOLDERS = ("companions/", "dcgm/", "generated-rrdtool/", "ncu/")


class Log:
    def __init__(self, path):
        self.path = path
        self.report = inspect(path, "--zone", "+01:00")

    def __call__(self, name, figure="first"):
        return self.report["series"][name][figure]

    def all(self, pattern, figure):
        return [each[figure] for name, each in self.report["series"].items() if re.fullmatch(pattern, name)]

    def samples(self, pattern):
        """Readings, missing ones and those merged for sharing a stamp."""
        return sum(sum(self.all(pattern, figure)) for figure in ("count", "missing", "duplicates"))

    def mean(self, name):
        return self(name, "sum") / self(name, "count")

    def hosts(self):
        listed = re.search(r"of (\d+) hosts", " ".join(self.report["notes"]))  # Some have no metrics.
        return int(listed[1]) if listed else len({name.split(".")[0] for name in self.report["series"]})

    def rows(self, name, **rule):
        """The series on its own intervals, read through a recipe."""
        logs = [{"file": self.path, "series": {name: rule}}]
        return align(recipe(self.scratch, logs=logs, rows=name, columns={"x": name}))[0]

    def lines(self):
        return self.path.read_text().splitlines()


def columns_of_table(log):
    """As a log it loses its text and its unsupported fields; as a table it keeps them."""
    return len(next(csv.reader(run("convert", log.path, "-").stdout.splitlines())))


def history_events(log):
    """Only a job's own events become series. So each is repeated as one that names no job, and is reported."""
    text = log.path.read_text()
    events = text.split("\n", 2)[2].replace('{"type":"', '{"type":"JOB_').replace('"jobid"', '"other"')
    (log.scratch / "twice.jhist").write_text(f"{text}\n{events}")
    return len(inspect(log.scratch / "twice.jhist")["skipped_lines"])


def first_kernel_end(log):
    return log.rows("gpu0.kernels").time_end[0]


def perimeter_instructions(log):
    trace = log.path.parents[1] / "nvprof-trace/rodinia_lud.csv"
    logs = [trace, {"file": log.path, "resample": "mean"}]
    table = align(recipe(log.scratch, logs=logs, rows="gpu0.kernels", columns={"x": "gpu0.inst_executed"}))[0]
    return total(table[1:2], "x")  # The second launch is lud_perimeter's first.


def second_cpu_time(log, name):
    return total(log.rows(name).query("x > 0")[:1], "x")


def sacct_rows(log):
    """Steps are folded into their jobs, so a row is read if it is not skipped."""
    return len(log.lines()) - 1 - len(log.report["skipped_lines"]), log.report["jobs"]


def cells_asleep(log):
    table = align(log.path)[0]
    return (table.loc[table["task-clock"] == 0, ["task-clock", "page-faults"]] == 0).sum().sum()


def unmetered(log):
    zeros = int(log.report["notes"][0].split()[0])
    return log("ConsumedEnergyRaw", "missing") - zeros, zeros


PACKAGE, KEPLER = "power/energy-pkg/", "mode_dynamic.package_0.kepler_node_package_joules_total"

# For each folder, how each quantity is measured.
MEASURES = {
    "nvidia-smi-units": {
        "columns": columns_of_table,
        "power.draw.instant": lambda log: log("gpu0.power.draw.instant"),
        "utilization.gpu": lambda log: log("gpu0.utilization.gpu"),
        "rows": lambda log: log("column7", "count"),
        "row 1 column 7": lambda log: log("column7"),
        "row 1 column 5": lambda log: log("column5"),
    },
    "nvidia-smi-nounits": {
        "rows": lambda log: log("power.draw", "count"),
        "row 1 time with zone +01:00": lambda log: log("power.draw", "start"),
        "row 1 clocks.current.sm": lambda log: log("clocks.current.sm") * 1e6,
        "GPUs": Log.hosts,
        "sum of power.draw.instant": lambda log: sum(log.all(r".*power\.draw\.instant", "first")),
        "last stamp minus first": lambda log: max(log.all(".*", "end")) - min(log.all(".*", "start")),
    },
    "nvidia-smi-dmon": {
        "rows": lambda log: log.samples("gpu0.sm"),
        "max pwr": lambda log: log("gpu0.pwr", "max"),
        "row 1 sm": lambda log: log("gpu0.sm"),
        "max fb": lambda log: log("gpu0.fb", "max") / 2**20,
    },
    "nvprof-trace": {
        "activity rows": lambda log: log.samples(r".*\.(busy_time|page_faults)"),
        "kernel rows": lambda log: log("gpu0.kernels", "count"),
        "first kernel end (Start+Duration)": first_kernel_end,
    },
    "nvprof-metrics": {
        "kernel rows": lambda log: log.samples("gpu1.inst_executed"),
        "run 1 inst_executed": lambda log: log("gpu1.inst_executed"),
        "<OVERFLOW> cells": lambda log: sum(log.all(".*", "missing")),
        "rows": lambda log: sum(log.all(".*", "count")),
        "lud_perimeter inst_executed Avg": perimeter_instructions,
    },
    "perf-stat-csv": {
        "intervals": lambda log: log(PACKAGE, "count"),
        f"total {PACKAGE}": lambda log: log(PACKAGE, "sum"),
        "last interval pkg power (J / real dt)": lambda log: align(log.path)[0][PACKAGE].iloc[-1],
    },
    "perf-stat-human": {
        "cycles": lambda log: log("cycles"),
        "pkg mean power": lambda log: align(log.path)[0][PACKAGE].item(),
        "runs": lambda log: log("cycles", "count"),
        "run 1 cycles": lambda log: log("cycles"),
        f"run 1 {PACKAGE}": lambda log: log(PACKAGE),
    },
    "generated-perf": {
        "intervals": lambda log: log.samples(".*page-faults"),
        "<not counted> cells": cells_asleep,
        "<not supported> cells": lambda log: log("cycles", "missing"),
        "first task-clock": lambda log: log("task-clock"),
        "S0 first page-faults": lambda log: log("S0.page-faults"),
        "intervals (summary excluded)": lambda log: log.samples("CPU0.page-faults"),
        "CPU0 total page-faults": lambda log: log("CPU0.page-faults", "sum"),
    },
    "turbostat": {
        "summary rows": lambda log: log("Avg_MHz", "count"),
        "per-CPU rows": lambda log: log.samples(r"cpu\d+\.Avg_MHz"),
        "first summary PkgWatt": lambda log: log("PkgWatt"),
        "first summary RAMWatt": lambda log: log("RAMWatt"),
    },
    "likwid": {
        "samples": lambda log: log("cpu0.Power PKG", "count"),
        "sample 2 Power PKG, list position 64 (second socket)": lambda log: log.rows("cpu32.Power PKG").x[1],
        "total Energy PKG, all threads": lambda log: total(align(log.path)[0], "Energy PKG"),
    },
    "rapl-sysfs": {
        "rows": lambda log: log("energy_uj", "count"),
        "last minus first": lambda log: total(align(log.path)[0], "energy_uj"),
        "row 1 time": lambda log: log("energy_uj", "start"),
    },
    "lm-sensors": {
        "*_input values": lambda log: log.samples(".*(?<! average)"),
        "first k10temp Tctl": lambda log: log("k10temp-pci-00c3.Tctl"),
    },
    "ipmitool": {
        "polls": lambda log: max(log.all(".*", "count")),
        "first Pwr Consumption": lambda log: log("Pwr Consumption"),
        "mean Pwr Consumption": lambda log: log.mean("Pwr Consumption"),
        "first CPU Temp": lambda log: log("CPU Temp"),
        "sensors in Watts": lambda log: log.all(".*", "unit").count("W"),
    },
    "wall-meter": {
        "rows (trailer excluded)": lambda log: log("P", "count"),
        "mean P": lambda log: log.mean("P"),
        "trapezoid energy, rounded to 0.01": lambda log: total(align(log.path, "--period", "7s")[0], "P"),
        "rows": lambda log: log.samples("Watts|column2"),
        "rows with Watts = -1 (missing)": lambda log: log("Watts", "missing"),
        "mean of valid Watts": lambda log: log.mean("Watts"),
        "max column 2": lambda log: log("column2", "max"),
        "#d records": lambda log: log("watts", "count"),
        "record 1 volts": lambda log: log("volts"),
        "max watts": lambda log: log("watts", "max"),
    },
    "raritan-snmp": {
        "inlet 1 activePower": lambda log: log("inlet1.activePower"),
        "inlet 1 rmsCurrent": lambda log: log("inlet1.rmsCurrent"),
        "inlet 1 activeEnergy": lambda log: log("inlet1.activeEnergy") / 3.6e6,
    },
    "ganglia": {
        "hosts": Log.hosts,
        "METRIC elements": lambda log: log.samples(".*"),
        "node1 mem_free (KB x 1024)": lambda log: log("node1.mem_free"),
        "rows": lambda log: log.samples("Offered Load"),
        "row 1 time": lambda log: align(log.path)[0].time_end[0],
        "step": lambda log: log("Offered Load", "period"),
    },
    "hadoop-jhist": {
        "events": history_events,
        "finishTime - launchTime": lambda log: log("duration"),
        "total REDUCE_SHUFFLE_BYTES": lambda log: log("REDUCE_SHUFFLE_BYTES"),
        "finish time": lambda log: log("duration", "end"),
    },
    "hadoop-rest": {
        "counters": lambda log: log.samples("[A-Z].*"),
        "total FILE_BYTES_READ": lambda log: log("FILE_BYTES_READ"),
    },
    "hadoop-client": {
        "counters": lambda log: log.samples("[A-Z].*"),
        "Reduce shuffle bytes": lambda log: log("REDUCE_SHUFFLE_BYTES"),
        "CPU time spent": lambda log: log("CPU_MILLISECONDS"),
    },
    "slurm-sacct": {
        "rows": lambda log: log.report["jobs"],
        "energy cells empty / zero": unmetered,
        "row 3 energy": lambda log: align(log.path)[0].ConsumedEnergyRaw[2] / 3.6e6,
        "rows / jobs": sacct_rows,
        "job End - Start": lambda log: log("duration"),
        "job 43974388 ConsumedEnergyRaw": lambda log: log("ConsumedEnergyRaw"),
        "job 43977780 End": lambda log: align(log.path)[0].set_index("job_id").time_end[43977780],
        "job 2658300 energy": lambda log: log("ConsumedEnergy", "sum"),
        "job 2658300 Elapsed": lambda log: log("Elapsed"),
    },
    "slurm-hdf5": {
        "Energy rows": lambda log: log.samples("node1.NodePower"),
        "distinct EpochTime": lambda log: log("node1.NodePower", "count"),
        "max NodePower": lambda log: log("node1.NodePower", "max"),
        "step 0 task 0 rows": lambda log: log.samples("node1.step_0.task0.CPUTime"),
        "row 2 CPUTime": lambda log: second_cpu_time(log, "node1.step_0.task0.CPUTime"),
    },
    "generated-sh5util": {
        "rows": lambda log: log.samples(".*(NodePower|CPUTime)"),
        "distinct EpochTime": lambda log: log("node1.NodePower", "count"),
        "max NodePower": lambda log: log("node1.NodePower", "max"),
        "row 2 CPUTime": lambda log: second_cpu_time(log, "node1.step_batch.task0.CPUTime"),
        "row 2 GPUUtilization": lambda log: log.rows("node1.step_batch.task0.GPUUtilization").x[0],
    },
    "prometheus": {
        "series": lambda log: len(log.report["series"]),
        "package 0 dynamic, last minus first": lambda log: log(KEPLER, "last") - log(KEPLER),
        "same series, time span": lambda log: log(KEPLER, "end") - log(KEPLER, "start"),
    },
}


@pytest.fixture
def logs(shared):
    return shared / "telemetry"


def agrees(found, text):
    """To the last digit given, or to what a double holds of an epoch time."""
    if text.startswith("missing"):
        return pd.isna(found)
    if "/" in text:
        return found == tuple(map(int, text.split("/")))
    decimals = len(text.partition(".")[2])
    return found is not None and abs(found - float(text)) <= (max(0.51 * 10**-decimals, 3e-7) if decimals else 1e-6)


def test_every_check_value(logs, tmp_path):
    wrong, opened = [], {}
    with (logs / "EXPECTED.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if not row["file"].startswith(OTHER_FOLDERS)]
    for row in rows:
        file, quantity = row["file"], row["quantity"]
        if file not in opened:
            opened[file] = Log(logs / file)
            opened[file].scratch = tmp_path
        found = MEASURES[file.split("/")[0]][quantity](opened[file])
        wrong += [] if agrees(found, row["value"]) else [f"{file}: {quantity} is {found}, not {row['value']}"]
    assert rows
    assert not wrong, "\n".join(wrong)


def test_other_formats_are_refused(logs):
    for path in (path for folder in OTHER_FOLDERS[1:] for path in (logs / folder).iterdir()):
        assert path.name in run("inspect", path, status=2).stderr
    assert "==ERROR==" in run("inspect", logs / "ncu/failed_run.csv", status=2).stderr


def test_milan0_aligns_as_the_reference(logs, tmp_path):
    meter, bmc = logs / "wall-meter/milan0_yokogawa_yokotool.csv", logs / "ipmitool/milan0_sdr_loop.txt"
    turbostat = logs / "turbostat/milan0.txt"
    expected = pd.read_csv(logs / "companions/milan0_aligned.csv")
    names = ["time", "time_end", "P", "PkgWatt", "Busy%", "Pwr Consumption"]
    plain, summary = align(meter, bmc, turbostat)
    np.testing.assert_allclose(plain[names[:-1]], expected.iloc[:, :-1], rtol=0, atol=5.1e-5)
    assert "1 line skipped, wholly or in part: 122" in summary
    held, _ = align(recipe(tmp_path, logs=[meter, {"file": bmc, "resample": "last"}, turbostat]))
    np.testing.assert_allclose(held[names], expected, rtol=0, atol=5.1e-5)


@pytest.mark.parametrize("period", ["1s", "70ms", "5s"])
def test_stream_offset_is_found_and_energy_kept(logs, period):
    pair = logs / "perf-stat-csv/stream_rapl_100ms.csv", logs / "wall-meter/stream_wattsup.csv"
    table, summary = align(*pair, "--offset", "auto", "--period", period)
    assert float(re.search(r"offset (\S+) s", summary)[1]) == pytest.approx(2.3, abs=0.2)
    assert total(table, PACKAGE) == pytest.approx(250.305239, abs=1e-6)
    assert total(table, "instructions") == pytest.approx(24_838_578_500, rel=1e-12)


def test_the_spline_goes_negative_on_a_real_trace_and_the_default_does_not(logs):
    trace = logs / "nvprof-trace/rodinia_lud.csv"
    spline = align(trace, "--period", "0.00001", "--resample", "spline")[0]["gpu0.threads"].dropna()
    assert (spline < 0).mean() > 0.3
    shared_out = align(trace, "--period", "0.00001")[0]
    assert shared_out["gpu0.threads"].min() == 0
    assert total(shared_out, "gpu0.threads") == pytest.approx(321_536)
