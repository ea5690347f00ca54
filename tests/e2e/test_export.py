"""Each export, run by its real consumer, gives what `predict` gives."""

import ctypes
import itertools
import json
import math
import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import PROGRAM, ROOT, run
from models import AWKWARD, predict, quote, write_model, write_table

NODE = ROOT / "inputs" / "simulated_node.csv"
EDGES = [0.0, 1.0, -1.0, 2.0, -2.5, 0.3, 700.0, -800.0, 1e11, 1e-300, 1e300, math.nan]
FORMULAS = [
    "a - (b - 1) + 1/2",
    "a/(b*3)*(-2)",
    "-a^2 + (-b)^3 + (-2)^2",
    "a^b",
    "(a^2)^0.5 + 2^(b^2) + b^(-1)",
    "a^0 + b",
    "min(a, b)",
    "max(log(a), b) + max(a, sqrt(b))",
    "min(2, a) + 10*max(b, 0.5) + min(max(a, b), a*b)",
    "pdiv(a, b)",
    "pdiv(3, a - b) + pdiv(a + 1, 0) + pdiv(b - 1, 4)*2",
    "rlog(a - 1)*rlog(b)",
    "1/(1 + exp(-(a - 1e-07*b)))",
    "abs(a)*sin(b) + cos(a) + tanh(b)",
    "a + b/(1/0) + exp(2)*pdiv(1, 0)",
    "a + b + (-8)^0.5",
]


def by_gcc(model, frame, folder):
    run("export", model, "--to", "c", "--function", "f", "--out", folder / "f.c")
    flags = ["-std=c99", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["gcc", *flags, "f.c", "-lm", "-o", "f.so"], cwd=folder, check=True)
    library = ctypes.CDLL(str(folder / "f.so"))
    library.f.restype = ctypes.c_double
    listed = ctypes.cast(library.f_inputs, ctypes.POINTER(ctypes.c_char_p))
    names = [name.decode() for name in itertools.takewhile(bool, listed)]
    rows = np.ascontiguousarray(frame[names].to_numpy(float))
    return [library.f(row.ctypes.data_as(ctypes.c_void_p)) for row in rows]


def by_python(model, frame, folder):
    run("export", model, "--to", "python", "--out", folder / "f.py")
    return runpy.run_path(str(folder / "f.py"))["predict"](frame)


def by_library(model, frame, _folder):
    library = ctypes.CDLL(str(Path(PROGRAM).with_name("libevowatt.so")))
    library.evowatt_load.restype = ctypes.c_void_p
    library.evowatt_input_name.restype = ctypes.c_char_p
    library.evowatt_predict.restype = ctypes.c_double
    loaded = ctypes.c_void_p(library.evowatt_load(bytes(model), None, 0))
    count = library.evowatt_input_count(loaded)
    names = [library.evowatt_input_name(loaded, ctypes.c_size_t(i)).decode() for i in range(count)]
    rows = np.ascontiguousarray(frame[names].to_numpy(float))
    return [library.evowatt_predict(loaded, row.ctypes.data_as(ctypes.c_void_p)) for row in rows]


def by_promtool(model, frame, folder, *options):
    """promtool only compares, so it is told to expect nothing, and prints the samples that it got."""
    query = run("export", model, "--to", "promql", *options).stdout
    series = [
        {"series": f'{{__name__={json.dumps(name, ensure_ascii=False)},row="{row}"}}', "values": text}
        for name in frame
        for row, value in enumerate(frame[name])
        for text in ["NaN" if math.isnan(value) else repr(float(value))]
    ]
    test = {"interval": "1m", "input_series": series, "promql_expr_test": [{"expr": query, "eval_time": "0m"}]}
    (folder / "test.yaml").write_text(json.dumps({"tests": [test]}, ensure_ascii=False))
    done = subprocess.run(["promtool", "test", "rules", "test.yaml"], cwd=folder, capture_output=True, text=True)
    output = done.stdout + done.stderr
    assert done.returncode == 0 or "got:" in output, output
    got = dict(re.findall(r'row="(\d+)"\} ([^\s,"]+)', output))
    assert all(math.isfinite(float(value)) for value in got.values())
    return [float(got.get(str(row), "nan")) for row in range(len(frame))]


def compile_latex(model, folder):
    run("export", model, "--to", "latex", "--out", folder / "f.tex")
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-no-shell-escape", "f.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    assert done.returncode == 0, (folder / "f.log").read_text(errors="replace")[-1000:]


def check(model, frame, folder, consumers=(by_gcc, by_python, by_library, by_promtool)):
    expected = predict(model, write_table(folder / "table.csv", frame.to_dict("list")))
    for consumer in consumers:
        np.testing.assert_allclose(consumer(model, frame, folder), expected, rtol=1e-9, err_msg=consumer.__name__)
    return expected


@pytest.mark.parametrize("formula", FORMULAS)
def test_operators_agree_on_edge_values(formula, tmp_path):
    model = write_model(tmp_path / "model.json", ["a", "b"], [("power_w", formula)])
    expected = check(model, pd.DataFrame(itertools.product(EDGES, EDGES), columns=["a", "b"]), tmp_path)
    assert np.isfinite(expected).any() == (formula != FORMULAS[-1])


def test_latex_compiles_every_operator(tmp_path):
    steps = [(f"s{number}", formula) for number, formula in enumerate(FORMULAS)]
    compile_latex(write_model(tmp_path / "model.json", ["a", "b"], steps), tmp_path)


def test_awkward_names_stay_names(tmp_path):
    total = " + ".join(f"{weight}*{quote(name)}" for weight, name in enumerate(AWKWARD, 2))
    inputs = [{"name": name, "unit": '*/ """ \\\n%'} for name in AWKWARD]
    steps = [("int x;\n", total), ("result", "2*`int x;\n`")]
    model = write_model(tmp_path / "model.json", inputs, steps, target='*/ """\n\\end{align*}')
    frame = pd.DataFrame(np.random.default_rng(1).random((3, len(AWKWARD))), columns=AWKWARD)
    assert np.isfinite(check(model, frame, tmp_path)).all()
    compile_latex(model, tmp_path)


def test_a_constant_step_divides_by_zero_quietly(tmp_path):
    model = write_model(tmp_path / "model.json", ["a"], [("k", "2"), ("power_w", "a + min(1/(k - 2), 5)")])
    assert check(model, pd.DataFrame({"a": [1.0]}), tmp_path) == [6]


@pytest.mark.parametrize("kind", ["staged", "ge", "paper", "nn", "grey"])
def test_fitted_models_agree(kind, tmp_path):
    job = ROOT / "jobs" / ("simulated_node_staged.yaml" if kind == "staged" else "simulated_node.yaml")
    options = {
        "staged": [],
        "paper": ["--preset", "paper"],
        "grey": ["--method", "grey", "--terms", 1, "--pick", 3],
    }.get(kind, ["--method", kind])
    run("fit", job, *options, "--generations", 5, "--out", tmp_path)
    frame = pd.read_csv(NODE).iloc[::100].drop(columns="workload")
    model = tmp_path / "model.json"
    expected = check(model, frame.rename(columns=lambda name: name.split(" [")[0]), tmp_path)
    np.testing.assert_allclose(by_python(model, frame, tmp_path), expected, rtol=1e-9)  # With units in the header.
    compile_latex(model, tmp_path)


def test_python_reads_text_columns_and_single_rows(tmp_path):
    inputs = ["a", {"name": "host=big", "column": "host", "label": "big"}]
    model = write_model(tmp_path / "model.json", inputs, [("power_w", "a + 10*`host=big`")])
    frame = pd.DataFrame({"a": [1.0, 2.0, 3.0], "host": ["big", "small", ""]})
    np.testing.assert_equal(check(model, frame, tmp_path, [by_python]), [11, 2, math.nan])
    assert by_python(model, {"a": 5, "host": "big"}, tmp_path) == 15


def test_promql_takes_a_query_for_an_input(tmp_path):
    model = write_model(tmp_path / "model.json", ["a"], [("power_w", "2*a")])
    frame = pd.DataFrame({"load_percent": [50.0]})
    assert by_promtool(model, frame, tmp_path, "--query", "a=load_percent/100 + 1") == [3]


def test_a_query_that_would_explode_is_refused(tmp_path):
    steps = [("s0", "a")] + [(f"s{n + 1}", f"s{n}*s{n}") for n in range(100)]
    model = write_model(tmp_path / "model.json", ["a"], steps)
    assert "more than 100000 nodes" in run("export", model, "--to", "promql", status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--to", "rust"], "--to must be"),
        (["--to", "c", "--function", "a b"], "C identifier"),
        (["--to", "promql", "--query", "laod=x"], "did you mean 'load'"),
        (["--to", "c", "--out", "model.json"], "would replace"),
    ],
)
def test_bad_options_are_refused(options, message, tmp_path):
    model = write_model(tmp_path / "model.json", ["load"], [("power_w", "load")])
    assert message in run("export", model, *options, status=2, cwd=tmp_path).stderr
