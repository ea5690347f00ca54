"""docs/limits.md, under a cap on memory and processor time: past a limit comes a refusal, and what
users really bring passes."""

import json
import resource

import h5py
import pytest
from conftest import run
from models import write_model

T0 = 1710410400
TABLE = "a,b,y\n" + "".join(f"{i % 7},{i % 5},{i % 7 + i % 5}\n" for i in range(40))
METER = f"time,p_w\n{T0},1\n{T0 + 1},2\n{T0 + 2},1\n"
FIT = "fit t.csv --target y --out run --generations 1 --threads 1"
ALIGN = "align in.yaml --out o.h5"


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def capped(folder, command, status):
    (folder / "t.csv").write_text(TABLE)
    (folder / "meter.csv").write_text(METER)
    return run(*command.split(), status=status, cwd=folder, preexec_fn=cap, env={"OMP_NUM_THREADS": "1"})


def lines(pattern, count):
    return "".join(pattern.replace("#", str(n)) for n in range(count))


def alias_bomb():
    return "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def hadoop_jobs(count, counter):
    counters = [{"counter": [{"name": counter, "totalCounterValue": 1}]}]
    return lines(json.dumps({"jobCounters": {"id": "job_#", "counterGroup": counters}}) + "\n", count)


# The command, the text of its file `in.SUFFIX`, and the refusal.
REFUSALS = [
    ("fit in.yaml", alias_bomb, "more than 100000 values"),
    (ALIGN, alias_bomb, "more than 100000 values"),
    ("fit in.yaml", lambda: "[" * 500_000, "deeper than 32 levels"),
    ("fit in.yaml", lambda: "#" * 2_000_000, "limit of 1048576 bytes"),
    ("fit in.yaml", lambda: lines("%TAG !t#! x\n", 60_000) + "---\n", "%TAG"),
    ("fit in.yaml", lambda: "stages:\n" + lines("- target: y#\n", 65), "1 to 64 stages"),
    (f"{FIT} --islands 65537", None, "from 1 to 65536"),
    (f"{FIT} --islands 65536", None, "must fit in memory"),
    (f"{FIT} --islands 1 --population 100000", None, "at most 10000"),
    (f"{FIT} --preset paper --population 100000 --codons 10000", None, "in 12 GiB"),
    (f"{FIT} --method nn --islands 60000 --population 5000", None, "in 12 GiB"),
    (f"{FIT} --method nn --preset paper --islands 1000", None, "at most 256 --islands"),
    (f"{FIT} --grammar /dev/zero", None, "limit of 1048576 bytes"),
    (f"{FIT} --grammar in.bnf", lambda: lines("<r#> ::= a\n", 2001), "more than 2000 rules"),
    (f"{FIT} --grammar in.bnf", lambda: "<e> ::= " + "GE_RANGE:99999 |" * 1000, "more than 100000 choices"),
    (f"{FIT} --grammar in.bnf", lambda: "<e> ::= " + "(" * 300 + "a" + ")" * 300, "nested more than 200"),
    (
        f"{FIT} --grammar in.bnf",
        lambda: "".join(f"<r{n}> ::= <r{n + 1}>+<r{n + 1}>\n" for n in range(99)) + "<r99> ::= a",
        "over 65536 characters",
    ),
    (f"{FIT} --grammar in.bnf", lambda: f"<e> ::= {'a+' * 9000}<n>\n<n> ::= GE_RANGE:99999", "20000000 characters"),
    ("fit in.csv --target y --out run", lambda: lines("x#,", 2001) + "y\n" + ("1," * 2001 + "1\n") * 9, "2000 inputs"),
    ("convert in.csv o.h5", lambda: TABLE + "1" * (65 << 20), "limit of 67108864 bytes"),
    ("convert in.csv o.h5", lambda: lines("x#,", 100_001) + "y\n" + ",\n" * 100_000, "100000"),
    ("convert in.csv o.h5", lambda: lines("x#,", 50_000) + "y\n" + ",\n" * 300_000, "memory"),
    ("convert in.csv o.h5", lambda: TABLE + '"' + "1,2,3\n" * 400_000, "never closed"),
    ("predict /dev/zero t.csv", None, "limit of 33554432 bytes"),
    ("predict in.json t.csv", lambda: "[" * 1_000_000, "maximum parsing depth"),
    ("inspect in.log", lambda: METER + "1" * (65 << 20), "limit of 67108864 bytes"),
    ("inspect in.log", lambda: '{"metric":' + "[" * 1_000_000, "maximum parsing depth"),
    ("inspect in.log", lambda: "time,host,a,b,c,d\n" + lines("#,h#,1,2,3,4\n", 300_000), "more than 500000 series"),
    ("inspect in.log", lambda: "     1.000000000,5,,cycles,9,50.00\n" * 100_000, "more than 64 times"),
    ("inspect in.log", lambda: hadoop_jobs(30_000, "C#"), "50000000 jobs times counters"),
    ("inspect in.log", lambda: lines('{"metric":{"l#":"x"},"values":[[1,1]]}', 50_000), "more than 100 labels"),
    ("inspect in.log", lambda: '{"metric":{},"values":[[1,1],[1e300,1]]}', "a time of 1e+300 s"),
    (ALIGN, lambda: "logs:\n" + "- meter.csv\n" * 20_001, "limit of 20000"),
    ("align meter.csv --period 1e-9 --out o.h5", None, "limit of 50000000"),
    ("align meter.csv --period 5e-8 --out o.h5", None, "would not fit in memory"),
    ("align in.log --out o.h5", lambda: METER + "9999999999,1\n", "look for a stray time stamp"),
    (ALIGN, lambda: f"logs: [meter.csv]\nderived: {{x: {'p_w+' * 20000}1}}", "longer than 20000 nodes"),
    (ALIGN, lambda: f"logs: [meter.csv]\nderived:\n  x: {'ppow2(' * 90}1{',1)' * 90}", "longer than 20000 nodes"),
]


def write_input(folder, command, make):
    if make:
        (folder / next(word for word in command.split() if word.startswith("in."))).write_text(make())


@pytest.mark.parametrize(("command", "make", "message"), REFUSALS, ids=[case[2] for case in REFUSALS])
def test_past_a_limit_is_a_short_refusal(tmp_path, command, make, message):
    write_input(tmp_path, command, make)
    said = capped(tmp_path, command, 2).stderr
    assert message in said and len(said) < 4000
    assert not (tmp_path / "run").exists() and not (tmp_path / "o.h5").exists()


def test_a_giant_cell_is_quoted_in_part(tmp_path):
    (tmp_path / "in.csv").write_text(TABLE + "1,1," + "é" * 500_000 + "\n")
    said = capped(tmp_path, "fit in.csv --target y --out run", 2).stderr
    assert "in.csv:42: column 'y' needs numbers" in said and len(said) < 4000


def test_a_small_hdf5_file_that_declares_a_huge_table(tmp_path):
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file.create_dataset("y", shape=(10**11,), dtype="f8", chunks=(1024,))
    assert "memory" in capped(tmp_path, "convert in.h5 o.csv", 2).stderr


@pytest.mark.parametrize(
    ("steps", "command", "message"),
    [
        ([(f"s{n}", "a") for n in range(4096)], "predict m.json t.csv", "more than 4096 inputs and steps"),
        ([("y", "a + " * 20000 + "a")], "predict m.json t.csv", "longer than 20000 nodes"),
        ([(f"s{n + 1}", f"s{n}*s{n}") for n in range(99)], "export m.json --to promql", "100000 nodes"),
        (
            [(f"s{n + 1}", "exp(" * 190 + f"s{n}" + ")" * 190) for n in range(500)],
            "export m.json --to promql",
            "levels",
        ),
    ],
)
def test_models_past_a_limit(tmp_path, steps, command, message):
    write_model(tmp_path / "m.json", ["a"], [("s0", "a"), *steps] if "promql" in command else steps)
    assert message in capped(tmp_path, command, 2).stderr


def test_a_trace_of_a_runaway_derivation_ends(tmp_path):
    (tmp_path / "in.bnf").write_text(f"<e> ::= <e>{'a' * 900_000} | a")
    assert "unfinished" in capped(tmp_path, "decode in.bnf 0 --wraps 4000 --trace", 1).stderr


PASSES = [
    ("inspect in.log", lambda: hadoop_jobs(100_000, "C"), "100000 jobs"),
    ("inspect in.log", lambda: lines("T# | 1 Watts | ok\n", 60_000), "60000 series"),
    ("inspect in.log", lambda: "# gpu pwr\n# Idx W\n0 1\n" + "0 " * 20_000_000 + "\n0 2\n", "1 line skipped"),
]


@pytest.mark.parametrize(("command", "make", "message"), PASSES, ids=[case[2] for case in PASSES])
def test_large_logs_are_read_in_time(tmp_path, command, make, message):
    write_input(tmp_path, command, make)
    assert message in capped(tmp_path, command, 0).stdout


def test_many_workloads_label_many_rows(tmp_path):
    (tmp_path / "in.log").write_text(f"time,p_w\n{T0},1\n{T0 + 20_000},1\n")
    phases = "".join(f"- {{name: w{n}, from: {T0 + n}, to: {T0 + n + 1}}}\n" for n in reversed(range(20_000)))
    (tmp_path / "in.yaml").write_text(f"logs: [in.log]\nperiod: 20ms\nworkloads:\n{phases}")
    capped(tmp_path, ALIGN, 0)
    with h5py.File(tmp_path / "o.h5") as file:
        assert list(file["workload"].asstr()[::50]) == [f"w{n}" for n in range(20_000)]


@pytest.mark.parametrize("meter", ["{}", "{kind: cumulative}", "{kind: mean}", "{resample: spline}"])
def test_many_workloads_share_a_long_log(tmp_path, meter):
    (tmp_path / "in.log").write_text("time,p_w\n" + "".join(f"{T0 + t},5\n" for t in range(2_000_000)))
    recipe = f"logs:\n- {{file: in.log, series: {{p_w: {meter}}}}}\n"
    for n in range(1000):
        (tmp_path / f"{n}.csv").write_text("time,load\n" + "".join(f"{T0 + 2000 * n + t},1\n" for t in range(3)))
        recipe += f"- {{file: {n}.csv, workload: w{n}}}\n"
    (tmp_path / "in.yaml").write_text(recipe)
    assert "2000 rows, 5 columns" in capped(tmp_path, ALIGN, 0).stdout


def test_the_logs_of_many_hosts_are_named_apart(tmp_path):
    for n in range(4000):
        (tmp_path / f"node{n}.log").write_text(METER)
    (tmp_path / "in.yaml").write_text("logs: [node*.log]\n")
    assert "node3999.p_w" in capped(tmp_path, "align in.yaml --out -", 0).stdout


def test_a_formula_finds_one_series_among_very_many(tmp_path):
    (tmp_path / "in.log").write_text("time,host,p_w\n" + lines(f"{T0},h#,#\n{T0 + 1},h#,#\n", 70_000))
    (tmp_path / "in.yaml").write_text("logs: [in.log]\ncolumns: {x: 2 * `h69999.p_w`}\n")
    assert capped(tmp_path, "align in.yaml --out -", 0).stdout.split()[-1].endswith(",139998")


def test_a_model_of_2000_inputs_loads_in_time(tmp_path):
    names = [f"input_{n}" for n in range(2000)]
    steps = [(f"node_{n}", " + ".join(names)) for n in range(200)]
    write_model(tmp_path / "m.json", names, steps)
    assert "node_199" in capped(tmp_path, "export m.json --to python", 0).stdout
