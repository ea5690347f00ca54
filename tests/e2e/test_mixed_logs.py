"""Logs that could be aligned into a wrong table without a word."""

import numpy as np
from conftest import run
from logs import align

T0 = 1710410400  # 2024-03-14 10:00:00 UTC


def write(path, *lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def meter(folder, seconds):
    return write(folder / "meter.csv", "time,wall_w", *(f"{T0 + t},100" for t in seconds))


def test_different_metrics_in_one_column_are_not_averaged(tmp_path):
    rows = [f"{T0 + t},{name},{value}" for t in range(5) for name, value in [("power_w", 200), ("cpu_util", 1)]]
    table, _ = align(write(tmp_path / "long.csv", "time,metric,value", *rows))
    assert list(table.columns) == ["time", "time_end", "power_w.value", "cpu_util.value"]


def test_the_letters_of_another_zone_are_not_ignored(tmp_path):
    polls = [f"Thu Mar 14 11:00:0{t} CET 2024\nPwr | 154 Watts | ok" for t in range(5)]
    logs = write(tmp_path / "bmc.txt", *polls), meter(tmp_path, range(-9000, 9000))
    assert "its times are in CET" in run("align", *logs, "--out", "-", status=2, env={"TZ": "UTC"}).stderr
    assert align(*logs, env={"TZ": "CET-1"})[0].time[0] == T0
    assert align(*logs, "--zone", "+01:00", env={"TZ": "UTC"})[0].time[0] == T0


def test_jobs_that_overlap_get_no_energy(tmp_path):
    jobs = [f"{n}|{T0 + start}|{T0 + end}" for n, (start, end) in enumerate([(0, 9), (1, 2), (8, 12), (12, 15)])]
    table, summary = align(write(tmp_path / "jobs.txt", "JobID|Start|End", *jobs), meter(tmp_path, range(20)))
    np.testing.assert_equal(table.wall_w.values, [np.nan, np.nan, np.nan, 100])
    assert "3 jobs overlap another" in summary


def test_a_metric_that_turns_from_numbers_to_text_becomes_two(tmp_path):
    values = ['VAL="900"'] * 2 + ['VAL="idle" TYPE="string"'] * 2
    polls = [
        f'<GANGLIA_XML ><CLUSTER LOCALTIME="{T0 + 15 * n}"><HOST NAME="n"><METRIC NAME="m" {value}/>'
        "</HOST></CLUSTER></GANGLIA_XML>"
        for n, value in enumerate(values)
    ]
    write(tmp_path / "gmond.xml", *polls)
    table, _ = align(write(tmp_path / "r.yaml", "logs: [gmond.xml]", "columns: {n.m: , n.m_text: }"))
    assert (table["n.m"].iloc[0], table["n.m_text"].iloc[-1]) == (900, "idle")
