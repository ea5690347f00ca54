"""From a table to a model, and back to predictions."""

import csv
import io
import json
import math
import random

import pytest
from conftest import ROOT, run

NODE = ROOT / "inputs" / "simulated_node.csv"
COUNTERS = ["--target", "node_w", "--exclude", "cpu_w,gpu_w"]


def fit(folder, *arguments, generations=40, **options):
    done = run("fit", *arguments, "--out", folder, "--generations", generations, **options)
    return json.loads((folder / "summary.json").read_text()), done


def predictions(model, table, *options):
    return list(csv.DictReader(io.StringIO(run("predict", model, table, *options).stdout)))


def write_table(path, law, rows=400, inputs="abc", noise=0.0, workloads=8):
    """Inputs from 1 to 2, and y = law(inputs) with relative noise."""
    rng = random.Random(5)
    lines = [",".join(["workload", *inputs, "y"])]
    for row in range(rows):
        values = [rng.uniform(1, 2) for _ in inputs]
        target = law(*values) * rng.gauss(1, noise)
        lines.append(",".join(map(str, [f"w{row * workloads // rows}", *values, target])))
    path.write_text("\n".join(lines) + "\n")
    return path


def used_inputs(summary):
    return {entry["name"] for entry in summary["inputs"] if entry["used"]}


def python_function(formula):
    code = compile(formula.replace("^", "**"), "formula", "eval")
    return lambda **values: eval(code, {**vars(math), "min": min, "max": max}, values)


def test_the_papers_example_decodes():
    example = ["decode", ROOT / "grammars" / "figure1.bnf", 21, 64, 17, 62, 38, 254, 2]
    assert run(*example).stdout == "log(z)*y\n"
    assert "<PREOP>: 17 mod 3 = 2 gives log(<EXPR>)<OP><EXPR>" in run(*example, "--trace").stdout
    assert "unfinished" in run(*example, "--wraps", 0, status=1).stderr


@pytest.mark.parametrize("method", ["ge", "nn", "grey"])
def test_a_long_table_is_searched_on_a_draw_and_scored_whole(tmp_path, method):
    table = write_table(tmp_path / "table.csv", lambda a, b, c: 5 + 3 * a * b, rows=4000, noise=0.01)
    options = ["--target", "y", "--method", method, "--holdout", 0, "--max-rows", 800]
    summary, done = fit(tmp_path / "run", table, *options, generations=20)
    assert "learns from 800 of the 4000 training rows" in done.stderr
    scored = json.loads(run("score", tmp_path / "run" / "model.json", table, "--json").stdout)
    assert summary["errors"]["training"]["rows"] == 4000
    assert summary["errors"]["training"]["rmse"] == pytest.approx(scored["rmse"])
    assert scored["mape"] < 2


def test_a_wide_model_has_curves_for_its_most_important_inputs(tmp_path):
    table = write_table(tmp_path / "table.csv", lambda *x: sum(x), rows=100, inputs=[f"x{i}" for i in range(150)])
    summary, _ = fit(tmp_path / "run", table, "--target", "y", "--method", "nn", "--preset", "paper", generations=1)
    ranked = sorted(summary["inputs"], key=lambda entry: -entry["importance"])
    assert len(used_inputs(summary)) > 100
    curves = json.loads((tmp_path / "run" / "plots.json").read_text())["stages"][0]["curves"]
    assert list(curves) == [entry["name"] for entry in ranked[:12]]


def test_an_option_switches_off_a_job_files_flag(tmp_path):
    write_table(tmp_path / "table.csv", lambda a, b, c: 5 + 3 * a * b)
    (tmp_path / "job.YAML").write_text("table: table.csv\ntarget: y\nrefit: true\n")
    assert fit(tmp_path / "on", tmp_path / "job.YAML", generations=2)[0]["settings"]["refit"]
    assert not fit(tmp_path / "off", tmp_path / "job.YAML", "--no-refit", generations=2)[0]["settings"].get("refit")


def test_the_reported_error_is_that_of_the_printed_formula(tmp_path):
    summary, done = fit(tmp_path, NODE, *COUNTERS, generations=150)
    held_out = summary["errors"]["held_out"]
    assert len(held_out["workloads"]) == 3
    assert not set(held_out["workloads"]) & set(summary["errors"]["training"]["workloads"])
    assert f"held out: RMSE {held_out['rmse']:.4g} W" in done.stdout
    assert held_out["mape"] < 3

    formula = python_function(summary["formula"])
    rows = [{name.split(" [")[0]: cell for name, cell in row.items()} for row in csv.DictReader(NODE.open())]
    squares = []
    for row, predicted in zip(rows, predictions(tmp_path / "model.json", NODE), strict=True):
        value = formula(**{name: float(cell) for name, cell in row.items() if name != "workload"})
        assert float(predicted["prediction"]) == pytest.approx(value, rel=1e-12)
        if row["workload"] in held_out["workloads"]:
            squares.append((value - float(row["node_w"])) ** 2)
    assert math.sqrt(sum(squares) / len(squares)) == pytest.approx(held_out["rmse"])
    scored = json.loads(run("score", tmp_path / "model.json", NODE, "--json").stdout)["workloads"]
    assert all(scored[name] == errors for name, errors in held_out["workloads"].items())


def test_held_out_rows_have_no_part_in_the_formula(tmp_path):
    summary, _ = fit(tmp_path / "a", NODE, *COUNTERS, generations=15)
    held_out = summary["errors"]["held_out"]["workloads"]
    lines = NODE.read_text().splitlines()
    spoilt = [line.rsplit(",", 1)[0] + ",1" if line.split(",")[1] in held_out else line for line in lines]
    (tmp_path / "spoilt.csv").write_text("\n".join(spoilt))
    again, _ = fit(tmp_path / "b", tmp_path / "spoilt.csv", *COUNTERS, generations=15)
    assert again["formula"] == summary["formula"]
    assert again["errors"]["held_out"]["rmse"] > 50


@pytest.mark.parametrize("kind", ["--preset=default", "--preset=paper", "--fitness=mae"])
def test_every_layout_gives_the_same_model(tmp_path, kind):
    models = set()
    for ranks, threads in [(None, 1), (None, 2), (2, 1), (3, 1), (8, 1)]:
        folder = tmp_path / f"{ranks}x{threads}"
        options = [kind, "--islands", 8, "--threads", threads, "--migration-interval", 4]
        summary, done = fit(folder, NODE, *COUNTERS, *options, generations=20, ranks=ranks)
        assert f"{ranks or 1} rank{'s' * bool(ranks)} x {threads} thread" in done.stderr
        assert summary["search"]["migrants"] == 8 * 3  # Sent after 4, 8 and 12; taken in an exchange later.
        assert summary["search"]["migrant_children"] > 0
        models.add((folder / "model.json").read_bytes())
    assert len(models) == 1


@pytest.mark.parametrize("fitness", ["rmse", "mae"])
def test_a_timed_search_is_replayed_by_its_generations(tmp_path, fitness):
    run("fit", NODE, *COUNTERS, "--fitness", fitness, "--time", "300ms", "--out", tmp_path / "timed")
    generations = json.loads((tmp_path / "timed" / "summary.json").read_text())["generations"]
    fit(tmp_path / "counted", NODE, *COUNTERS, "--fitness", fitness, generations=generations)
    assert (tmp_path / "timed" / "model.json").read_bytes() == (tmp_path / "counted" / "model.json").read_bytes()


def test_patience_ends_a_search_that_has_settled(tmp_path):
    table = write_table(tmp_path / "t.csv", lambda a, b, c: a + b, noise=0.01)
    run("fit", table, "--target", "y", "--time", "1h", "--patience", "200ms", "--out", tmp_path / "run")
    assert (tmp_path / "run" / "model.json").exists()


def test_csv_and_hdf5_give_the_same_model(tmp_path):
    for name in ["csv", "h5"]:
        fit(tmp_path / name, NODE.with_suffix(f".{name}"), *COUNTERS, generations=5)
    assert (tmp_path / "csv" / "model.json").read_bytes() == (tmp_path / "h5" / "model.json").read_bytes()


def test_a_law_is_found_among_irrelevant_inputs(tmp_path):
    table = write_table(tmp_path / "t.csv", lambda a, b, c, *_: 5 + 3 * a * b * c**2, 800, "abcdefghij", 0.01)
    summary, _ = fit(tmp_path / "run", table, "--target", "y", generations=90)
    assert used_inputs(summary) == {"a", "b", "c"}
    assert summary["errors"]["held_out"]["mape"] < 1
    by_name = {entry["name"]: entry for entry in summary["inputs"]}
    assert by_name["c"]["importance"] > by_name["a"]["importance"] > by_name["d"]["importance"] == 0
    assert by_name["c"]["agreement"] > 0.9 > by_name["d"]["agreement"]


def test_a_users_grammar_is_obeyed_and_its_constants_are_tuned(tmp_path):
    table = write_table(tmp_path / "t.csv", lambda a, b, c: 7 + 2 * math.exp(-1.2345 * b))
    (tmp_path / "g.bnf").write_text("<e> ::= np.exp(c[0]*x[:, <i>])\n<i> ::= GE_RANGE:dataset_n_vars\n")
    summary, _ = fit(tmp_path / "run", table, "--target", "y", "--grammar", tmp_path / "g.bnf")
    assert summary["formula"] == "7 + 2*exp(-1.2345*b)"


def test_without_weights_the_model_is_just_what_the_grammar_derives(tmp_path):
    table = write_table(tmp_path / "t.csv", lambda a, b, c: a * c + 2)
    (tmp_path / "g.bnf").write_text("<e> ::= <v>*<v> + <n>\n<v> ::= GE_INPUTS\n<n> ::= 1 | 2 | 3\n")
    for options in [["--weights", "none"], ["--preset", "paper"]]:
        folder = tmp_path / options[1]
        summary, _ = fit(folder, table, "--target", "y", "--grammar", tmp_path / "g.bnf", *options, generations=5)
        assert summary["formula"] in ["a*c + 2", "c*a + 2"]


def test_another_point_of_the_front_can_be_picked(tmp_path):
    first, _ = fit(tmp_path, NODE, *COUNTERS)
    front = list(csv.DictReader((tmp_path / "front.csv").open()))
    sizes, errors = [int(point["nodes"]) for point in front], [float(point["training_error"]) for point in front]
    assert len(front) > 3
    assert sizes == sorted(sizes)
    assert errors == sorted(errors, reverse=True)
    picked, _ = fit(tmp_path, NODE, *COUNTERS, "--pick", 2)
    assert picked["formula"] == front[1]["formula"].lstrip("'") != first["formula"]
    assert picked["search"] == first["search"]


def test_the_number_of_inputs_can_be_limited_and_some_required(tmp_path):
    summary, _ = fit(tmp_path, NODE, *COUNTERS, "--max-inputs", 3, "--require", "net_bytes")
    assert len(used_inputs(summary)) == 3
    assert {"net_bytes", "gpu_util"} < used_inputs(summary)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_directions_and_the_floor_hold_even_against_the_data(tmp_path, preset):
    table = write_table(tmp_path / "t.csv", lambda a, b, c: 10 + 8 * (a - 1.6) ** 2 - 3 * b + 2 * c)
    knowledge = ["--rising", "a", "--falling", "b,c", "--floor", 8.5, "--preset", preset]
    summary, _ = fit(tmp_path / "run", table, "--target", "y", *knowledge)
    formula = python_function(summary["formula"].replace("ln(", "log("))
    grid = [1.01 + step * 0.98 / 6 for step in range(7)]
    for a, b, c in [(a, b, c) for a in grid[:-1] for b in grid[:-1] for c in grid[:-1]]:
        here = formula(a=a, b=b, c=c)
        assert formula(a=a + 0.16, b=b, c=c) >= here >= 8.5
        assert max(formula(a=a, b=b + 0.16, c=c), formula(a=a, b=b, c=c + 0.16)) <= here
    assert "b" in used_inputs(summary)


def test_intervals_cover_new_rows(tmp_path):
    fit(tmp_path / "run", write_table(tmp_path / "t.csv", lambda a, b, c: a * b**3, 600, noise=0.05), "--target", "y")
    fresh = write_table(tmp_path / "new.csv", lambda a, b, c: a * b**3, 3000, noise=0.05)
    bounds = predictions(tmp_path / "run" / "model.json", fresh, "--interval", 0.9)
    rows = list(zip(bounds, csv.DictReader(fresh.open()), strict=True))[600:]
    for half in [lambda y: y < 5, lambda y: y >= 5]:  # The noise grows with y, and so must the width.
        hits = [float(b["lower"]) <= float(r["y"]) <= float(b["upper"]) for b, r in rows if half(float(r["y"]))]
        assert 0.85 < sum(hits) / len(hits) < 0.95


def test_intervals_allow_for_having_seen_few_workloads(tmp_path):
    """Four workloads lie 0.1 or 0.3 off one law. The misses on them alone would give 0.4 each way."""
    rows = iter(range(400))
    table = write_table(tmp_path / "t.csv", lambda a: 5 * a + 0.2 * (next(rows) // 100), inputs="a", workloads=4)
    fit(tmp_path / "run", table, "--target", "y", "--holdout", 0)
    first = predictions(tmp_path / "run" / "model.json", table, "--interval", 0.9)[0]
    assert 0.55 < float(first["upper"]) - float(first["prediction"]) < 0.8


def test_refit_changes_the_weights_and_not_the_reported_error(tmp_path):
    plain, _ = fit(tmp_path / "plain", NODE, *COUNTERS)
    refitted, done = fit(tmp_path / "refit", NODE, *COUNTERS, "--refit")
    assert "from before that" in done.stdout
    assert refitted["errors"] == plain["errors"]
    overall = [json.loads(run("score", tmp_path / n / "model.json", NODE, "--json").stdout) for n in ["plain", "refit"]]
    assert overall[1]["rmse"] < overall[0]["rmse"]


def test_a_staged_model_predicts_from_counters_alone(tmp_path):
    summary, _ = fit(tmp_path / "run", ROOT / "jobs" / "simulated_node_staged.yaml", generations="50,30,40")
    assert summary["generations"] == [50, 30, 40]
    assert {"cpu_w", "gpu_w"} <= used_inputs(summary)
    held_out = [set(stage["errors"]["held_out"]["workloads"]) for stage in [*summary["earlier_stages"], summary]]
    assert held_out[0] == held_out[1] == held_out[2]
    counters = tmp_path / "counters.csv"
    counters.write_text("".join(line.rsplit(",", 3)[0] + "\n" for line in NODE.read_text().splitlines()))
    parts = predictions(tmp_path / "run" / "model.json", counters, "--parts")
    for name, column in [("prediction", "node_w [W]"), ("cpu_w", "cpu_w [W]"), ("gpu_w", "gpu_w [W]")]:
        pairs = zip(parts, csv.DictReader(NODE.open()), strict=True)
        assert sum(abs(float(part[name]) / float(row[column]) - 1) for part, row in pairs) / len(parts) < 0.02


def test_absolute_error_ignores_outliers(tmp_path):
    rng = random.Random(1)
    table = write_table(tmp_path / "t.csv", lambda a, b, c: 10 * a + 200 * (rng.random() < 0.1), noise=0.002)
    summary, _ = fit(tmp_path / "run", table, "--target", "y", "--fitness", "mae")
    assert python_function(summary["formula"])(a=1.5, b=1.5, c=1.5) == pytest.approx(15, rel=0.03)


def test_relative_error_serves_small_targets(tmp_path):
    table = write_table(tmp_path / "t.csv", lambda a, b, c: math.exp(7 * a), noise=0.1)
    summary, _ = fit(tmp_path / "run", table, "--target", "y", "--fitness", "relative")
    assert summary["errors"]["held_out"]["mape"] < 11


def test_rows_count_by_their_weight(tmp_path):
    rows = [f"{x % 17},{3 * (x % 17) + (100 if x % 2 else 0)},{1e-6 if x % 2 else 1}" for x in range(200)]
    (tmp_path / "t.csv").write_text("x,y,trust\n" + "\n".join(rows))
    summary, done = fit(tmp_path / "run", tmp_path / "t.csv", "--target", "y", "--row-weights", "trust")
    assert python_function(summary["formula"])(x=10) == pytest.approx(30, rel=0.01)
    assert "blocks of neighbouring rows" in done.stderr


def test_text_inputs_and_awkward_names(tmp_path):
    rows = [f"{x % 13},{'ab'[x % 2]} host,{x},{2 * (x % 13) + 40 * (x % 2) + 5}" for x in range(120)]
    table = tmp_path / "t.csv"
    table.write_text("cpu-load; %,server,time,y\n" + "\n".join(rows))
    summary, _ = fit(tmp_path / "run", table, "--target", "y", "--inputs", "cpu-load; %,server")
    assert "`cpu-load; %`" in summary["formula"]
    assert "`server=" in summary["formula"]
    assert float(predictions(tmp_path / "run" / "model.json", table)[1]["prediction"]) == pytest.approx(47, rel=0.01)
    summary, done = fit(tmp_path / "plain", table, "--target", "y", generations=1)
    assert [entry["name"] for entry in summary["inputs"]] == ["cpu-load; %"]
    assert "server (text), time (time)" in done.stderr


def test_a_near_copy_of_the_target_is_pointed_out(tmp_path):
    table = write_table(tmp_path / "t.csv", lambda a, b, c: 2 * b, noise=0.001)
    assert (
        "'b' is nearly a copy of the target" in fit(tmp_path / "run", table, "--target", "y", generations=1)[1].stderr
    )


def test_missing_values_are_counted_and_keep_their_place(tmp_path):
    table = write_table(tmp_path / "t.csv", lambda a, b, c: a + b)
    lines = table.read_text().splitlines()
    lines[3], lines[7] = "w0,,1,1,2", "w0,1,9,1,NA"
    table.write_text("\n".join(lines))
    _, done = fit(tmp_path / "run", table, "--target", "y", generations=10)
    assert "Left out 2 of 400 rows for missing values in y (1), a (1)" in done.stderr
    done = run("predict", tmp_path / "run" / "model.json", table)
    cells = [row["prediction"] for row in csv.DictReader(io.StringIO(done.stdout))]
    assert len(cells) == 400
    assert [row for row, cell in enumerate(cells) if not cell] == [2]
    assert "rows lie outside the training range" in done.stderr


def test_real_measurements(tmp_path, shared):
    folder = shared / "data" / "xu3_cbench"
    fit(tmp_path, folder / "train.csv", "--target", "cpu_w", ranks=2)
    assert json.loads(run("score", tmp_path / "model.json", folder / "test.csv", "--json").stdout)["r2"] > 0.95


def test_exact_data_gives_just_its_law(tmp_path):
    summary, _ = fit(tmp_path / "run", write_table(tmp_path / "t.csv", lambda a, b, c: 1 + 2 * a), "--target", "y")
    assert summary["formula"] == "1 + 2*a"


def test_the_workload_column_is_found_in_any_case(tmp_path):
    table = write_table(tmp_path / "t.csv", lambda a, b, c: a + b)
    table.write_text(table.read_text().replace("workload", "Workload"))
    summary, _ = fit(tmp_path / "run", table, "--target", "y", generations=1)
    assert len(summary["errors"]["held_out"]["workloads"]) == 2


@pytest.mark.parametrize("method", ["ge", "grey"])
def test_a_column_may_be_named_with_its_unit(tmp_path, method):
    plain = [*COUNTERS, "--rising", "cpu_mhz"]
    as_in_the_file = ["--target", "node_w [W]", "--exclude", "cpu_w [W],gpu_w [W]", "--rising", "cpu_mhz [MHz]"]
    for name, options in [("plain", plain), ("units", as_in_the_file)]:
        fit(tmp_path / name, NODE, *options, "--method", method, generations=3)
    assert (tmp_path / "plain" / "model.json").read_bytes() == (tmp_path / "units" / "model.json").read_bytes()


def test_repeated_lists_add_up_and_names_may_hold_commas(tmp_path):
    names = ["a", '"cpu/event=60,umask=0/"', '"clock, mean (GHz)"', "d", "e"]
    table = write_table(tmp_path / "t.csv", lambda a, *_: a, inputs=names)
    options = ["--exclude", "cpu/event=60,umask=0/,d", "--exclude", "clock, mean (GHz)"]
    summary, _ = fit(tmp_path / "run", table, "--target", "y", *options, generations=1)
    assert [entry["name"] for entry in summary["inputs"]] == ["a", "e"]


def test_a_meters_wild_reading_does_not_decide_the_model(tmp_path):
    table = write_table(tmp_path / "t.csv", lambda a, b, c: 100 * a)
    table.write_text(table.read_text() + "w3,1,1,1,65535\nw5,1,1,1,65535\n")
    done = run("fit", table, "--target", "y", "--out", tmp_path / "run", status=2)
    assert "t.csv:402: 'y' is 65535" in done.stderr
    assert "all but 2 rows" in done.stderr
    summary, _ = fit(tmp_path / "run", table, "--target", "y", "--fitness", "mae", generations=10)
    assert python_function(summary["formula"])(a=1.5, b=1.5, c=1.5) == pytest.approx(150, rel=0.01)
