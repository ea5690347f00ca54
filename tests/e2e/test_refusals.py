"""Bad input to fit, predict and score gets exit 2, with the file, the line and the cause."""

import pytest
from conftest import run

GOOD = "a,b,y\n" + "".join(f"{i % 7},{i % 5},{i % 7 + i % 5}\n" for i in range(40))


def refusal(folder, files, *arguments, ranks=None):
    for name, text in {"t.csv": GOOD, **files}.items():
        (folder / name).write_text(text)
    done = run("fit", *arguments, "--out", "run", "--generations", 1, status=2, cwd=folder, ranks=ranks)
    assert not (folder / "run" / "model.json").exists()
    return done.stderr


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (GOOD, ["--target", "yy"], "did you mean 'y'"),
        (GOOD, ["--inputs", "a,c"], "t.csv"),
        (GOOD, ["--inputs", "a,y"], "'y' is the target"),
        (GOOD, ["--exclude", "a,b"], "no column to use as an input"),
        (GOOD + "1,oops,3\n", [], "t.csv:42:"),
        (GOOD + "1,2\n1,2,3\n", [], "t.csv:42:"),
        ("a,y\n" + "1,5\n2,5\n" * 20, [], "t.csv: the target 'y' is constant"),
        ("a,y\n" + "1,5\n1,6\n" * 20, [], "t.csv: every input is constant"),
        ("a,y\n1,2\n2,3\n", [], "t.csv: too few rows"),
        (GOOD, ["--fitness", "relative"], "t.csv:2: 'y' is 0"),
        (GOOD + "-1,1,1\n", ["--row-weights", "a"], "t.csv:42: 'a' is -1"),
        (GOOD, ["--time", "soon"], "--time: expected a time"),
        (GOOD, ["--holdout", "1"], "--holdout: must be from 0 to 0.9"),
        (GOOD, ["--iland", "3"], "did you mean 'islands'"),
        (GOOD, ["--rising", "a", "--falling", "a"], "both rising and falling"),
        (GOOD, ["--preset", "paper", "--terms", "3"], "one expression"),
        (GOOD, ["--grammar", "absent.bnf"], "absent.bnf: No such file"),
        (GOOD, ["--kernel", "mmx"], "cannot run the kernel 'mmx'"),
    ],
)
def test_bad_tables_and_options(tmp_path, table, options, message):
    assert message in refusal(tmp_path, {"t.csv": table}, "t.csv", "--target", "y", *options)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("table: absent.csv\ntarget: y\n", "absent.csv: No such file"),
        ("table: t.csv\ntraget: y\n", "job.yaml:2:"),
        ("table: t.csv\ntarget: y\nseed: many\n", "job.yaml:3: seed: expected a whole number"),
        ("table: t.csv\ntarget: [y\n", "job.yaml:"),
        ("table: t.csv\n", "job.yaml:1: needs 'target'"),
        ("table: t.csv\nstages:\n- target: a\n- target: y\n  islands: 2\n", "job.yaml:5: 'islands' belongs to"),
        ("table: t.csv\nstages:\n- target: y\n- target: y\n", "job.yaml:4: an earlier stage"),
        ("table: t.csv\nstages:\n- target: a\n- target: y\n  inputs: [z]\n", "'z'"),
        ("table: t.csv\ntarget: y\ngrammar: g.bnf\n", "g.bnf:2: <f> is not defined"),
    ],
)
def test_bad_jobs(tmp_path, job, message):
    assert message in refusal(tmp_path, {"job.yaml": job, "g.bnf": "<e> ::= a\n | <f>\n"}, "job.yaml")


def test_many_ranks_give_one_message(tmp_path):
    assert refusal(tmp_path, {}, "t.csv", "--target", "yy", ranks=3).count("did you mean 'y'") == 1


def test_copies_that_cannot_reach_each_other_do_not_start(tmp_path):
    (tmp_path / "t.csv").write_text(GOOD)
    done = run(
        "fit", "t.csv", "--target", "y", "--out", "run", status=2, cwd=tmp_path, env={"SLURM_STEP_NUM_TASKS": "4"}
    )
    assert "--mpi=pmix" in done.stderr


def test_a_model_refuses_other_columns_and_units(tmp_path):
    (tmp_path / "t.csv").write_text(GOOD.replace("a,", "a [MHz],", 1))
    run("fit", "t.csv", "--target", "y", "--out", "run", "--generations", 5, cwd=tmp_path)
    for header, message in [("a [GHz],", "'a' is in GHz, and the model takes it in MHz"), ("aa,", "did you mean")]:
        (tmp_path / "other.csv").write_text(GOOD.replace("a,", header, 1))
        for command in ["predict", "score"]:
            assert message in run(command, "run/model.json", "other.csv", status=2, cwd=tmp_path).stderr
