"""Tables as h5py, pandas and NumPy save them, and as they read ours."""

import json
import resource
import signal

import h5py
import numpy as np
import pandas as pd
import pytest
from conftest import run
from models import write_model

CLEAN = "workload,load,power\nlud,3,12.5\nlud,4,\nseñal,5,0.25\n"
NUMERIC = "load,power\n3,12.5\n4,\n5,0.25\n"
FRAME = pd.DataFrame({"workload": ["lud", "lud", "señal"], "load": [3, 4, 5], "power": [12.5, np.nan, 0.25]})
NUMBERS = FRAME[["load", "power"]]


def as_text(path, status=0):
    done = run("convert", path, "-", status=status)
    return done.stderr if status else done.stdout


def test_h5py_reads_a_dataset_per_column_in_order(tmp_path):
    run("convert", "-", tmp_path / "t.h5", input=CLEAN.replace("power", "a/power (W)"))
    with h5py.File(tmp_path / "t.h5") as file:
        assert list(file) == ["workload", "load", "a%2Fpower"]
        assert list(file["workload"].asstr()) == list(FRAME.workload)
        np.testing.assert_array_equal(file["a%2Fpower"], FRAME.power)
        assert dict(file["a%2Fpower"].attrs) == {"column": b"a/power", "unit": b"W"}
    with h5py.File(tmp_path / "t.h5", "a") as file:
        file.attrs["evowatt_version"] = 2
    assert "needs a newer evowatt" in as_text(tmp_path / "t.h5", status=2)


def columns(file):
    file.create_dataset("workload", data=list(FRAME.workload), dtype=h5py.string_dtype())
    file.create_dataset("load", data=FRAME.load.astype(">i2"), compression="gzip")
    file["power"] = FRAME.power.to_numpy("f4").reshape(-1, 1)
    file["remark"] = "a scalar is no column"


def compound(file):
    rows = [(name.encode(), load, power) for name, load, power in FRAME.itertuples(index=False)]
    file["run/data"] = np.array(rows, dtype=[("workload", "S6"), ("load", "u8"), ("power", "f8")])


def matrix_with_attribute(file):
    file["data"] = NUMBERS.to_numpy()
    file["data"].attrs["columns"] = list(NUMBERS)


def matrix_with_dataset(file):
    file["data"] = NUMBERS.to_numpy()
    file["names"] = np.array(list(NUMBERS), dtype="S")


@pytest.mark.parametrize(
    "fill, expected",
    [(columns, CLEAN), (compound, CLEAN), (matrix_with_attribute, NUMERIC), (matrix_with_dataset, NUMERIC)],
)
def test_h5py_layouts(tmp_path, fill, expected):
    with h5py.File(tmp_path / "t.dat", "w", track_order=True) as file:
        fill(file)
    assert as_text(tmp_path / "t.dat") == expected


@pytest.mark.parametrize(
    "datasets, cause",
    [
        ({"a": {"data": [1, 2]}, "b": {"data": [1]}}, "'b' has 1 rows, but the columns before it have 2"),
        ({"a/x": {"data": [1]}, "b/x": {"data": [1]}}, "several groups"),
        ({"a": {"data": np.zeros(999), "compression": "lzf"}}, "save it with gzip or none"),
        ({"a": {"shape": (2**45,), "dtype": "f8", "chunks": (8,)}}, "larger than this machine's memory"),
        ({"a": {"data": np.zeros((2, 2, 2))}}, "not a matrix"),
        ({}, "holds no columns"),
    ],
)
def test_unusable_hdf5_names_the_cause(tmp_path, datasets, cause):
    with h5py.File(tmp_path / "t.h5", "w") as file:
        for name, how in datasets.items():
            file.create_dataset(name, **how)
    assert cause in as_text(tmp_path / "t.h5", status=2)


def test_pandas_frames(tmp_path):
    path = tmp_path / "t.h5"
    NUMBERS.assign(on=[True, False, True], n=[7, 8, 9]).to_hdf(path, key="df")
    assert as_text(path) == "load,power,on,n\n3,12.5,1,7\n4,,0,8\n5,0.25,1,9\n"
    FRAME.set_index("workload").to_hdf(path, key="df", mode="w")
    assert as_text(path) == CLEAN
    FRAME.to_hdf(path, key="df", mode="w", format="table", data_columns=True)
    assert as_text(path) == CLEAN


@pytest.mark.parametrize("layout", ["fixed", "table"])
def test_pickled_frames_are_refused_with_a_line_that_works(tmp_path, monkeypatch, layout):
    monkeypatch.chdir(tmp_path)
    FRAME.to_hdf("t.h5", key="runs", format=layout)
    exec(as_text("t.h5", status=2).split("Save it again: ")[1], {"pandas": pd})
    assert as_text("plain.h5") == CLEAN


def test_text_from_pandas_and_numpy(tmp_path):
    path = tmp_path / "t.txt"
    FRAME.to_csv(path, sep=";", decimal=",", na_rep="NA", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    assert as_text(path) == CLEAN
    FRAME.assign(on=[True, False, True]).to_csv(path)
    assert as_text(path).splitlines()[:2] == ["Unnamed: 0,workload,load,power,on", "0,lud,3,12.5,1"]
    np.savetxt(path, NUMBERS, header="load power")
    assert as_text(path) == NUMERIC
    FRAME.to_csv(path, encoding="utf-16")
    assert "save it as CSV in UTF-8" in as_text(path, status=2)


@pytest.mark.parametrize("name", ["t.h5", "t.csv"])
def test_a_failed_write_keeps_the_old_table(tmp_path, name):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    run("convert", "-", tmp_path / name, input=CLEAN)
    big = "a\n" + "12345\n" * 9999
    assert (
        "cannot write" in run("convert", "-", tmp_path / name, input=big, preexec_fn=limit_file_size, status=1).stderr
    )
    assert as_text(tmp_path / name) == CLEAN
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["t.h5", "t.csv"])
def test_columns_that_a_model_does_not_need_change_nothing(tmp_path, name):
    text = "n,a/s,spare,b [V],other,Workload,power_w\n1,1,9,2,,7,5\n2,3,9,4,8,7,12\n3,5,9,6,8,8,17\n"
    run("convert", "-", tmp_path / "t.h5", input=text)
    (tmp_path / "t.csv").write_text(text.replace("\n2,", "\n ,").replace(",12\n", ",12,\n"))
    model = write_model(tmp_path / "m.json", ["a/s", "b"], [("power_w", "`a/s` + 2*b")])
    assert run("predict", model, tmp_path / name).stdout == "prediction\n5\n11\n17\n"
    scores = json.loads(run("score", model, tmp_path / name, "--json").stdout)
    assert {key: each["max_error"] for key, each in scores["workloads"].items()} == {"7": 1, "8": 0}
    assert "did you mean 'spare'" in run("score", model, tmp_path / name, "--group", "spar", status=2).stderr


def test_a_column_that_is_not_needed_still_shows_the_decimal_mark(tmp_path):
    model = write_model(tmp_path / "m.json", ["a"], [("power_w", "a")])
    assert run("predict", model, "-", input="n\ta\tb\n1\t1,234\t0,5\n").stdout == "prediction\n1.234\n"


def test_a_unit_may_be_spelt_otherwise_but_not_scaled(tmp_path):
    model = write_model(tmp_path / "m.json", [{"name": "a", "unit": "W"}], [("power_w", "a")])
    assert run("predict", model, "-", input="a [Watts]\n1\n").stdout == "prediction\n1\n"
    assert "is in kW" in run("predict", model, "-", input="a [kW]\n1\n", status=2).stderr
    assert "--interval must be" in run("predict", model, "-", "--interval", "nan", status=2).stderr


def test_a_slip_of_the_output_name_replaces_no_other_file(tmp_path):
    log = "time,power_w\n" + "".join(f"{1700000000 + i},{i}\n" for i in range(9))
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text(log)
    with h5py.File(tmp_path / "own.h5", "w") as file:
        file["x"] = [1]
    for out in (tmp_path / "b.csv", tmp_path / "own.h5"):
        before = out.read_bytes()
        assert "exists, and is" in run("convert", tmp_path / "a.csv", out, status=2).stderr
        assert "exists, and is" in run("align", "--out", out, tmp_path / "a.csv", status=2).stderr
        assert out.read_bytes() == before
    for _ in range(2):
        run("convert", tmp_path / "a.csv", tmp_path / "new.h5")
        run("convert", tmp_path / "new.h5", tmp_path / "new.csv")
        for out in ("aligned.csv", "aligned.h5"):
            run("align", "--out", tmp_path / out, tmp_path / "a.csv")


def test_a_small_file_that_would_fill_memory_is_refused_at_once(tmp_path):
    def refusal(name):
        def limit_memory():
            resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

        return run("convert", tmp_path / name, "-", preexec_fn=limit_memory, status=2, timeout=20).stderr

    header = ",".join(f"c{i}" for i in range(20_000))
    (tmp_path / "padded.csv").write_text(header + "\n" + ",".join(["1"] * 20_000) + "\n" + ",\n" * 100_000)
    assert "larger than this machine's memory" in refusal("padded.csv")
    (tmp_path / "wide.csv").write_text("a," * 100_000 + "a\n" + "1," * 100_000 + "1\n")
    assert "100001 columns are more than the limit" in refusal("wide.csv")
    with h5py.File(tmp_path / "unwritten.h5", "w") as file:
        for i in range(100):
            file.create_dataset(f"c{i}", shape=(10**8,), dtype="f8", chunks=(1000,))
    assert "100000000 x 100 needs 80 GB" in refusal("unwritten.h5")
