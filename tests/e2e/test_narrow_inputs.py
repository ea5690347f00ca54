"""An input that varies only past float32's last digit."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import run


@pytest.mark.parametrize("method, generations", [("ge", "40"), ("nn", "4"), ("grey", "40,2")])
@pytest.mark.parametrize("offset", [1e9, -1e9])
def test_a_large_offset_costs_nothing(tmp_path, method, generations, offset):
    rng = np.random.default_rng(1)
    a, b = rng.uniform(0, 2, (2, 600))
    table = {"workload": np.arange(600) // 75, "a": offset + a, "b": b, "y": 5 + 3 * a * b + rng.normal(0, 0.1, 600)}
    pd.DataFrame(table).to_csv(tmp_path / "t.csv", index=False)
    options = ["--target", "y", "--method", method, "--generations", generations, "--refit"]
    run("fit", tmp_path / "t.csv", *options, "--out", tmp_path)
    assert json.loads((tmp_path / "summary.json").read_text())["errors"]["held_out"]["rmse"] < 0.15
    done = run("score", tmp_path / "model.json", tmp_path / "t.csv", "--json")
    assert json.loads(done.stdout)["rmse"] < 0.15
    seen = json.loads((tmp_path / "model.json").read_text())["inputs"][0]
    assert (seen["min"] - offset, seen["max"] - offset) == pytest.approx((0, 2), abs=0.1)
