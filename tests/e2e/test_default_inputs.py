"""The columns that `fit` takes when --inputs names none."""

import json
import random

from conftest import ROOT, run

NODE = ROOT / "inputs" / "simulated_node.csv"


def fit(folder, table, *options):
    done = run("fit", table, *options, "--generations", 1, "--out", folder / "run", "--overwrite")
    summary = json.loads((folder / "run" / "summary.json").read_text())
    return [entry["name"] for entry in summary["inputs"]], done.stderr


def test_other_meters_are_inputs_only_by_name(tmp_path):
    inputs, notes = fit(tmp_path, NODE, "--target", "node_w")
    assert "cpu_util" in inputs
    assert not {"cpu_w", "gpu_w"} & set(inputs)
    assert "cpu_w (power or energy), gpu_w (power or energy)" in notes
    assert fit(tmp_path, NODE, "--target", "node_w", "--inputs", "cpu_w,gpu_util")[0] == ["cpu_w", "gpu_util"]
    assert "cpu_w" in fit(tmp_path, NODE, "--target", "cpu_temp")[0]


def test_a_meter_is_known_by_its_name_where_the_header_has_no_units(tmp_path):
    rows = "".join(f"{r % 7},{r % 5},{r % 9},{r % 9 + r % 7}\n" for r in range(50))
    (tmp_path / "t.csv").write_text("load,dram_joules,package_w,node_W\n" + rows)
    assert fit(tmp_path, tmp_path / "t.csv", "--target", "node_W")[0] == ["load"]


def test_a_table_of_nothing_but_meters_says_how_to_use_them(tmp_path):
    (tmp_path / "t.csv").write_text("rapl [mW],wall [W]\n" + "".join(f"{r % 9},{r % 9 + r % 2}\n" for r in range(50)))
    done = run("fit", "t.csv", "--target", "wall", "--out", "run", cwd=tmp_path, status=2)
    assert "unless --inputs names them: rapl (power or energy)" in done.stderr


def test_columns_with_gaps_do_not_take_most_of_the_rows(tmp_path):
    present = {"rare": range(20), "full": range(200), "early": range(140), "late": range(70, 200)}
    rng = random.Random(1)
    rows = [[rng.random() if row in where else "" for where in present.values()] + [row % 7] for row in range(200)]
    (tmp_path / "t.csv").write_text("\n".join(",".join(map(str, row)) for row in [[*present, "y"], *rows]))
    inputs, notes = fit(tmp_path, tmp_path / "t.csv", "--target", "y")
    assert inputs == ["full", "early"]
    assert "rare (too many gaps), late (too many gaps)" in notes
    assert "Left out 60 of 200 rows" in notes
    assert "name it with --group" in notes
