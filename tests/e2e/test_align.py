"""Aligning logs of our own making."""

import itertools
import re

import h5py
import numpy as np
import pytest
from conftest import ROOT, run
from logs import align, inspect, recipe, total
from scipy.interpolate import CubicSpline, PchipInterpolator

T0 = 1710410400  # 2024-03-14 10:00:00 UTC


def write(path, header, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


def meter(path, start, seconds, watts=100, name="power_w"):
    return write(path, f"time,{name}", [(T0 + start + t, watts) for t in range(seconds + 1)])


def local(path, start, seconds):
    stamps = np.datetime64(T0 + start, "s") + np.arange(0, seconds + 1, 10)
    return write(path, "date,load", [(stamp, 1) for stamp in stamps])


def refusal(*arguments, **options):
    return run("align", *arguments, "--out", "-", status=2, **options).stderr


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_files_does_not_matter(tmp_path, seed):
    random = np.random.default_rng(seed)
    paths = []
    for name, column, start in [("a", "p_w", 0), ("b", "p_w", 40), ("c", "p_w", 0), ("d", "energy_j", 0)]:
        times = T0 + start + random.uniform(0.5, 1, 40 if name in "ab" else 100).cumsum()
        paths.append(
            write(tmp_path / f"{name}.csv", f"time,{column}", zip(times, random.random(100).cumsum(), strict=False))
        )
    results = set()
    for order in random.permutation(list(itertools.permutations(paths)))[:5]:
        summary = run("align", *order, "--out", tmp_path / "t.h5").stdout
        results.add((summary, (tmp_path / "t.h5").read_bytes()))
    assert len(results) == 1


def test_the_summary_tells_what_was_amiss(tmp_path):
    rows = [(T0 + t, 100, (900 + 10 * t) % 1000 if t < 50 else t - 50) for t in range(60) if not 30 < t < 40]
    rows[5] = ("17104", "garb")
    rows[20] = (T0 + 20, -1, 100)
    rows.insert(3, rows[3])
    log = write(tmp_path / "log.csv", "time,power_w,energy_j", rows)
    table, summary = align(recipe(tmp_path, logs=[{"file": log, "series": {"energy_j": {"wrap": 1000}}}]))
    assert list(table.time[table.power_w.isna()] - T0) == [4, 5, 19, 20, *range(30, 40)]
    assert list(table.time[table.energy_j.isna()] - T0) == [*range(30, 40), 49]
    assert set(table.energy_j.dropna()) == {10, 1}
    assert "1 line skipped, wholly or in part: 8\n  duplicate stamps merged: 1" in summary
    assert (
        "power_w: coverage 76.27%, 1 gap (10 s), 2 missing readings, energy 4500 J before and 4500 J after" in summary
    )
    assert "1 wrap, 1 reset, energy 399 J before and 399 J after" in summary
    assert inspect(log)["series"]["power_w"]["gaps"] == 1


def test_a_last_number_that_was_cut_short_is_not_used(tmp_path):
    log = meter(tmp_path / "log.csv", 0, 20, watts=123.5)
    log.write_text(log.read_text()[:-4])
    report = inspect(log)
    assert (report["series"]["power_w"]["min"], report["skipped_lines"]) == (123.5, [22])


def test_logs_apart_are_refused_with_the_likely_shift(tmp_path):
    wall = meter(tmp_path / "wall.csv", 0, 600)
    smi = local(tmp_path / "smi.csv", 7200, 600)
    assert re.search(r"likely shift of \S+smi.csv is -2 h", refusal(wall, smi, env={"TZ": "UTC"}))
    assert len(align(wall, smi, "--zone", "+02:00")[0]) == 60
    assert "-200000.0 s" in refusal(wall, meter(tmp_path / "late.csv", 200000, 600, name="other_w"))
    # Long logs overlap even in the wrong zone.
    wall, smi = meter(wall, 0, 12000), local(smi, 3600, 12000)
    assert "better if moved by -1 h" in refusal(wall, smi, env={"TZ": "UTC"})
    assert len(align(wall, smi, env={"TZ": "CET-1"})[0]) == 1200


def test_anchors_and_offsets(tmp_path):
    wall = meter(tmp_path / "wall.csv", 0, 100)
    own = write(tmp_path / "own.csv", "time,x", [(t, t) for t in range(11)])
    bare = tmp_path / "dmon.txt"
    bare.write_text("# gpu pwr\n# Idx W\n" + "0 50\n" * 11)
    assert "cannot be related" in refusal(wall, own)
    assert "no time stamps" in refusal(wall, bare)
    assert "cannot find the offset" in refusal(wall, own, "--offset", "auto")
    for entry, start, end in [
        ({"file": own, "anchor": "start", "offset": "2.5s"}, 2.5, 12.5),
        ({"file": own, "anchor": "2024-03-14 11:00:30", "zone": "+01:00", "offset": "-10s"}, 20, 30),
        ({"file": bare, "anchor": T0 + 7, "period": "2s"}, 7, 27),
    ]:
        table, _ = align(recipe(tmp_path, logs=[wall, entry]))
        assert (table.time.min() - T0, table.time_end.max() - T0) == (start, end)


def test_runs_are_labelled_and_share_a_meter(tmp_path):
    wall = write(tmp_path / "wall.csv", "time,wall_w", [(T0 + t, t) for t in range(200)])
    for name, start in [("lud1", 10), ("nw", 50), ("lud2", 100)]:
        meter(tmp_path / f"{name}.csv", start, 4, watts=start)
    logs = [wall, {"file": "lud*.csv", "workload": "lud"}, {"file": "nw.csv", "workload": "nw"}]
    table, _ = align(recipe(tmp_path, logs=logs, period="2s"))
    assert list(table.workload) == ["lud"] * 4 + ["nw"] * 2
    assert list(table.power_w) == [10, 10, 100, 100, 50, 50]
    assert list(table.wall_w) == [11, 13, 101, 103, 51, 53]


def test_rotated_logs_join_and_simultaneous_ones_stay_apart(tmp_path):
    table, _ = align(meter(tmp_path / "a.1", 0, 9), meter(tmp_path / "a.2", 10, 10))
    assert total(table, "power_w") == 2000
    one, two = meter(tmp_path / "n1/p.csv", 0, 5, watts=1), meter(tmp_path / "n2/p.csv", 0, 5, watts=2)
    assert align(one, two)[0].iloc[0, 2:].to_dict() == {"n1.power_w": 1, "n2.power_w": 2}
    table, _ = align(recipe(tmp_path, logs=[{"file": one, "host": "a"}, {"file": two, "host": "b"}]))
    assert table.iloc[0, 2:].to_dict() == {"a.power_w": 1, "b.power_w": 2, "power_w": 3}


@pytest.mark.parametrize("method, reference", [("spline", CubicSpline), ("monotone", PchipInterpolator)])
def test_curves_equal_scipy(tmp_path, method, reference):
    random = np.random.default_rng(1)
    x, y = random.uniform(0.3, 2, 200).cumsum(), random.exponential(100, 200)
    table, _ = align(
        write(tmp_path / "a.csv", "time,y", zip(x, y, strict=True)), "--period", "130ms", "--resample", method
    )
    np.testing.assert_allclose(table.y, reference(x, y)(table.time), atol=1e-9)


def test_gpu_counters_take_their_times_from_a_trace(tmp_path):
    header = '"Start","Duration","Grid X","Grid Y","Grid Z","Block X","Block Y","Block Z","Device","Name"\ns,s,,,,,,,,'
    launches = [(0, 1, "f"), (1, 0.5, "g"), (3, 1, "f")]
    trace = write(tmp_path / "trace.csv", header, [(s, d, *[1] * 6, '"K (0)"', f'"{k} [{s}]"') for s, d, k in launches])
    counted = [('"K (0)"', 1, 7, *row) for row in [("g", 50, 3), ("f", 10, 1), ("f", 30, 2)]]
    counters = write(tmp_path / "events.csv", '"Device","Context","Stream","Kernel","inst_executed","ipc"', counted)
    table, _ = align(counters, trace, "--period", "2s")
    assert list(table["gpu0.inst_executed"]) == [30, 15]
    assert list(table["gpu0.ipc"]) == pytest.approx([2.5 / 1.5, 2])
    assert "need one trace" in refusal(counters)


def test_slurm_jobs_get_means_and_energy_from_a_profile(tmp_path):
    jobs = tmp_path / "sacct.txt"
    jobs.write_text(
        "JobID|JobName|Start|End\n2|late|2024-03-14T10:01:30|2024-03-14T10:01:41\n"
        "1|lud|2024-03-14T10:00:10|2024-03-14T10:00:46\n1.0|step|2024-03-14T10:00:10|2024-03-14T10:00:46\n"
    )
    with h5py.File(tmp_path / "profile.h5", "w") as file:
        fields = [("ElapsedTime", "u8"), ("EpochTime", "u8"), ("Power", "u8")]
        for node, watts in [("n1", 400), ("n2", 600)]:
            file[f"Steps/0/Nodes/{node}/Energy"] = np.array([(t, T0 + t, watts) for t in range(101)], dtype=fields)
    table, summary = align(jobs, tmp_path / "profile.h5", "--zone", "UTC")
    assert table.loc[0, ["job_id", "workload", "duration", "Power", "Power.kWh"]].tolist() == [1, "lud", 36, 1000, 0.01]
    assert len(table) == 2 and np.isnan(table["Power.kWh"][1])
    assert "1 jobs lack times or are not wholly within" in summary
    assert "+3 h" in refusal(jobs, tmp_path / "profile.h5", "--zone", "+03:00")


def test_the_node_recipe(tmp_path):
    table, summary = align(ROOT / "jobs/align_node.yaml")
    assert float(re.search(r"offset (\S+) s", summary)[1]) == pytest.approx(3, abs=0.05)
    assert table.workload.value_counts().to_dict() == {"lud": 25, "hotspot": 25}
    assert table.other_w.median() == pytest.approx(60, abs=1)
    run("align", ROOT / "jobs/align_node.yaml", "--out", tmp_path / "node.h5")
    with h5py.File(tmp_path / "node.h5") as file:
        assert dict(file["cpu_w"].attrs) == {"unit": b"W", "kind": b"interval amount", "period_s": 1}


def test_the_hadoop_recipe_gives_twelve_features_and_the_energy():
    table, _ = align(ROOT / "jobs/align_hadoop.yaml")
    assert list(table.workload) == ["TeraSort", "WordCount", "Grep"]
    features = [66, 80, 8, 62.5, 1.6, 3.2, 4, 3.2, 3.2, 0.384, 8, 150 / 3600]
    assert table.iloc[0, 4:].tolist() == pytest.approx([*features, 360 * 150 / 3.6e6])


@pytest.mark.parametrize(
    "text, cause",
    [
        ("logs: [a.csv]\nperod: 1s\n", "r.yaml:2: unknown key 'perod'; did you mean 'period'?"),
        ("logs:\n- b.csv\n", "r.yaml:2: no file"),
        ("logs:\n- {file: a.csv, zone: Mars}\n", "r.yaml:2: unknown zone 'Mars'"),
        ("logs:\n- file: a.csv\n  series:\n    powr_w: p\n", "has no series 'powr_w'; did you mean 'power_w'?"),
        ("logs:\n- file: a.csv\n  series:\n    power_w: {kind: rate}\n", "r.yaml:4: 'rate' is not one of gauge"),
        ("logs: [a.csv]\nderived:\n  x: 2 * powr_w\n", "r.yaml:3: 'x': "),
        ("logs: [a.csv]\nworkloads:\n- {name: a, from: 1, to: 5}\n- {name: b, from: 4, to: 6}\n", "'b' overlaps 'a'"),
        ("logs: [a.csv]\nperiod: 1e-9\n", "would pass the limit"),
    ],
)
def test_bad_recipes(tmp_path, text, cause):
    meter(tmp_path / "a.csv", 0, 5)
    (tmp_path / "r.yaml").write_text(text)
    assert cause in refusal(tmp_path / "r.yaml")


def test_a_log_is_not_overwritten(tmp_path):
    log = meter(tmp_path / "a.csv", 0, 5)
    before = log.read_text()
    assert "would replace one of the logs" in run("align", log, "--out", log, status=2).stderr
    assert log.read_text() == before


def test_threads_change_neither_the_table_nor_which_error_is_told(tmp_path):
    random = np.random.default_rng(1)
    paths = []
    for name in "abc":
        times = T0 + random.uniform(0.8, 1.2, 40_000).cumsum()
        readings = zip(times, random.uniform(50, 99, len(times)), strict=True)
        paths.append(write(tmp_path / f"{name}.csv", f"time,{name}_w", readings))
    alone, threaded = (run("align", *paths, "--out", "-", env={"OMP_NUM_THREADS": count}).stdout for count in "13")
    assert alone.count("\n") > 39_000
    assert alone == threaded
    with paths[0].open("a") as slow_to_fail:
        slow_to_fail.write("no reading\n" * 50_000)
    assert "a.csv" in refusal(paths[0], tmp_path / "absent.csv", env={"OMP_NUM_THREADS": "2"})
