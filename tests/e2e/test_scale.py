"""`evowatt scale`, on real runs whose timings are replaced by round numbers."""

import csv
import json
import shutil

import pytest
from conftest import run
from searches import GE, read_json


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    run("fit", *GE, "--generations", 20, "--out", folder / "one")
    run("fit", *GE, "--generations", 20, "--out", folder / "two", ranks=2)
    run("fit", *GE, "--generations", 20, "--islands", 8, "--threads", 2, "--out", folder / "wide")
    return folder


@pytest.fixture
def study(runs, tmp_path):
    return shutil.copytree(runs, tmp_path / "study")


def edit(path, change):
    content = read_json(path)
    change(content)
    path.write_text(json.dumps(content))


def set_times(folder, computing, waiting, io, busiest):
    times = {"computing_s": computing, "waiting_s": waiting, "io_s": io, "busiest_s": busiest}
    times["searching_s"] = computing + waiting + io
    edit(folder / "summary.json", lambda summary: summary["timings"].update(times))


def table(*folders):
    return list(csv.DictReader(run("scale", *folders, "--csv").stdout.splitlines()))


def test_a_real_run_accounts_for_its_time(runs):
    times = read_json(runs / "two" / "summary.json")["timings"]
    assert 0 < times["computing_s"] <= times["busiest_s"] <= times["searching_s"]
    assert times["io_s"] > 0
    assert times["computing_s"] + times["waiting_s"] + times["io_s"] <= times["searching_s"]


def test_strong_scaling(study):
    set_times(study / "one", 80, 0, 0, 80)
    set_times(study / "two", 40, 9, 1, 48)
    one, two = table(study / "two", study / "one")
    assert (one["ranks"], one["speedup"], two["ranks"]) == ("1", "1", "2")
    expected = {"speedup": 1.6, "efficiency": 0.8, "imbalance": 0.2, "computing": 0.8, "waiting": 0.18, "io": 0.02}
    assert {key: float(two[key]) for key in expected} == pytest.approx(expected)
    shown = run("scale", study / "one", study / "two").stdout
    assert "Strong scaling" in shown
    assert "All 2 runs found the same model" in shown


def test_weak_scaling(study):
    set_times(study / "one", 90, 0, 0, 90)
    set_times(study / "wide", 100, 0, 0, 100)
    wide = table(study / "one", study / "wide")[1]
    assert (float(wide["speedup"]), float(wide["efficiency"])) == pytest.approx((1.8, 0.9))
    assert "Weak scaling" in run("scale", study / "one", study / "wide").stdout
    assert "Neither" in run("scale", *study.iterdir()).stdout


def test_different_models_fail_a_strong_study(study):
    shutil.copy(study / "wide" / "model.json", study / "two")
    assert "found different models" in run("scale", study / "one", study / "two", status=1).stdout


def test_a_run_that_went_on_is_pointed_out(study):
    run("fit", *GE, "--generations", 21, "--out", study / "two")
    shown = run("scale", study / "one", study / "two").stdout
    assert "that of 2 starts" in shown
    assert "cannot be compared" in shown


def test_other_searches_are_refused(study):
    run("fit", *GE, "--generations", 2, "--seed", 5, "--out", study / "seed")
    assert "has another --seed than" in run("scale", study / "one", study / "seed", status=2).stderr
    edit(study / "two" / "summary.json", lambda summary: summary.update(data_hash="0"))
    assert "has other data than" in run("scale", study / "one", study / "two", status=2).stderr
    edit(study / "one" / "summary.json", lambda summary: summary.pop("timings"))
    assert "timings" in run("scale", study / "one", status=2).stderr
    assert "summary.json" in run("scale", study, status=2).stderr
