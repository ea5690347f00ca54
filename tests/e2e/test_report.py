"""report.html, as Chromium shows it, and the records behind it."""

import html
import re
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from browser import view
from conftest import ROOT, run
from models import AWKWARD, write_table
from searches import read_json

JOB = ROOT / "jobs" / "simulated_node.yaml"
KINDS = {
    "ge": [JOB, "--generations", 20, "--seed", 7, "--floor", 150],
    "staged": [ROOT / "jobs" / "simulated_node_staged.yaml", "--generations", "12,13,14"],
    "nn": [JOB, "--method", "nn", "--preset", "paper", "--generations", 12],
    "grey": [JOB, "--method", "grey", "--terms", 1, "--generations", 5, "--pick", 3],
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    made = {kind: tmp_path_factory.mktemp(kind) for kind in KINDS}
    for kind, folder in made.items():
        run("fit", *KINDS[kind], "--threads", 1, "--out", folder)
    return made


@pytest.mark.parametrize(
    ("kind", "titles"),
    [
        ("ge", ["Held-out workloads", "Terms, by workload", "Importance", "Accuracy against size", "Convergence"]),
        ("staged", ["Devices, by workload", "cpu_util", "Distribution of residuals"]),
        ("nn", ["Fittest individual", "Size of each species", "Species in generation 1", "Species in generation 12"]),
        ("grey", ["Best of each species", "Terms, over all workloads"]),
    ],
)
def test_the_page_shows_the_answer_and_its_plots(kind, titles, folders):
    seen = view(folders[kind] / "report.html")
    summary = read_json(folders[kind] / "summary.json")
    assert set(titles) <= set(seen["plots"])
    assert not seen["cut_off"]
    assert f"{summary['errors']['held_out']['rmse']:.4g} W\nheld-out RMSE" in seen["text"]
    assert f"{summary['linear_errors']['held_out']['rmse']:.4g} W\nRMSE of a linear model" in seen["text"]
    for name, errors in summary["errors"]["held_out"]["workloads"].items():
        labels = list(seen["plots"][f"{name}: RMSE {errors['rmse']:.4g} W"].itertext())
        assert {"time (s)", "node_w (W)", "measured", "predicted", "90% interval"} <= set(labels)
    nodes = sum(step["formula"].startswith("1/(1 + exp") for step in read_json(folders[kind] / "model.json")["steps"])
    assert any(f" {nodes} hidden node" in title for title in seen["plots"]) == (kind in ("nn", "grey"))


def test_dark_mode_changes_the_page_and_not_the_saved_plot(folders):
    seen = view(folders["ge"] / "report.html", dark=True)
    assert seen["ink"] == "rgb(230, 233, 237)"
    assert seen["plots"]["Importance"].get("fill") == "#1c2128"


@pytest.mark.parametrize("kind", KINDS)
def test_the_printed_job_finds_the_same_model(kind, folders, tmp_path):
    job = re.search(r"<pre>(.*?)</pre>", (folders[kind] / "report.html").read_text(), re.S)[1]
    (tmp_path / "again.yaml").write_text(html.unescape(job))
    run("fit", "again.yaml", "--out", "again", cwd=tmp_path)
    assert (tmp_path / "again" / "model.json").read_bytes() == (folders[kind] / "model.json").read_bytes()


def test_the_folder_alone_gives_the_same_page(tmp_path):
    shutil.copy(ROOT / "inputs" / "simulated_node.csv", tmp_path / "table.csv")
    run("fit", "table.csv", "--target", "cpu_w", "--generations", 3, "--out", "first", cwd=tmp_path)
    (tmp_path / "table.csv").unlink()
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    page = (moved / "report.html").rename(tmp_path / "page.html")
    run("report", moved)
    assert (moved / "report.html").read_text() == page.read_text()


def test_terms_add_up_and_the_baseline_is_linear(folders):
    frame = pd.read_csv(ROOT / "inputs" / "simulated_node.csv")
    last = read_json(folders["staged"] / "plots.json")["stages"][-1]
    predicted = run("predict", folders["staged"] / "model.json", ROOT / "inputs" / "simulated_node.csv").stdout
    means = pd.Series(map(float, predicted.split()[1:])).groupby(frame["workload"]).mean()
    added = np.sum([term["means"] for term in last["terms"]], axis=0)
    np.testing.assert_allclose(added, [means[panel["name"]] for panel in last["panels"]], rtol=1e-5)

    errors = read_json(folders["staged"] / "summary.json")["earlier_stages"][1]["linear_errors"]["training"]
    rows = frame[frame["workload"].isin(errors["workloads"])]
    inputs = np.c_[np.ones(len(rows)), rows[["gpu_util", "gpu_mhz [MHz]", "gpu_mem_util"]]]
    least = np.sqrt(np.linalg.lstsq(inputs, rows["gpu_w [W]"], rcond=None)[1][0] / len(rows))
    assert least <= errors["rmse"] < 1.2 * least  # The penalty costs a little.


def test_names_stay_text(tmp_path):
    random = np.random.default_rng(1)
    rows = 20 * len(AWKWARD)
    columns = {name: random.random(rows).tolist() for name in AWKWARD}
    target = "<b>&amp;\x01"
    columns[target] = np.sum(list(columns.values()), axis=0).tolist()
    columns["workload"] = np.repeat(AWKWARD, 20).tolist()
    table = write_table(tmp_path / "<u>.csv", columns)
    run("fit", table, "--target", target, "--require", AWKWARD[10], "--generations", 10, "--out", tmp_path)
    seen = view(tmp_path / "report.html")
    assert not {"img", "u"} & set(seen["tags"])
    assert all(name in seen["text"] for name in [*AWKWARD, "Model of <b>&amp;"])


@pytest.mark.parametrize("workloads", [1, 5000])
def test_a_million_rows_make_a_small_page_with_their_peaks(workloads, tmp_path):
    random = np.random.default_rng(1)
    load = random.random(1_000_000)
    power = 100 + 50 * load + random.normal(size=load.size)
    power[123_457], power[876_543] = 987, 3
    with h5py.File(tmp_path / "table.h5", "w") as file:
        file["load"], file["power"] = load, power
        file["workload"] = np.arange(load.size) * workloads // load.size
    run("fit", tmp_path / "table.h5", "--target", "power", "--generations", 2, "--out", tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 3_000_000
    drawn = [
        value for trace in read_json(tmp_path / "plots.json")["stages"][0]["traces"] for value in trace["measured"]
    ]
    assert (min(drawn), max(drawn)) == (3, 987)


def test_without_held_out_rows_the_error_is_called_a_training_error(tmp_path):
    run("fit", JOB, "--holdout", 0, "--generations", 2, "--out", tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "training RMSE" in page
    assert "held-out RMSE" not in page


def test_several_folders_are_compared(folders, tmp_path):
    run("report", *folders.values(), cwd=tmp_path)
    seen = view(tmp_path / "comparison.html")
    assert set(seen["plots"]) == {"Error in node_w", "Accuracy against size", "Convergence"}
    assert all(str(folder) in seen["text"] for folder in folders.values())


def test_a_scaling_study_is_drawn_against_the_ideal(folders, tmp_path):
    run("fit", *KINDS["ge"], "--threads", 2, "--out", tmp_path / "two")
    run("report", folders["ge"], tmp_path / "two", "--out", tmp_path / "study.html")
    seen = view(tmp_path / "study.html")
    assert "Strong scaling" in seen["text"]
    assert {"ideal", "measured", "cores"} <= set(seen["plots"]["Speed-up"].itertext())


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("plots.json", '"version":1', '"version":2', "plots.json: has format version 2"),
        ("history.csv", "best_error", "best", "history.csv"),
        ("summary.json", '"formula": "', '"formula": "1 + ', "describes another model"),
    ],
)
def test_damaged_records_are_refused(name, old, new, message, folders, tmp_path):
    folder = shutil.copytree(folders["ge"], tmp_path / "copy", ignore=shutil.ignore_patterns("profile"))
    (folder / name).write_text((folder / name).read_text().replace(old, new))
    assert message in run("report", folder, status=2).stderr


def test_align_draws_raw_and_aligned_series(tmp_path):
    lines = [f"{1700000000 + t / 4},{100 + 50 * (t % 40 > 20)}" for t in range(400)]
    (tmp_path / "meter.csv").write_text("\n".join(["timestamp,<b>power [W]", *lines, ""]))
    run("align", "meter.csv", "--period", "2s", "--out", "table.csv", "--plot", "aligned.html", cwd=tmp_path)
    plots = view(tmp_path / "aligned.html")["plots"]
    assert set(plots) == {"<b>power", "<b>power, close up"}
    assert {"raw", "aligned", "time (s)", "<b>power (W)"} <= set(plots["<b>power"].itertext())
    assert max(path.get("d", "").count("h0") for path in plots["<b>power"].iter()) >= 399
