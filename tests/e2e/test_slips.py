"""The usual slips at the command line lose nothing, and get an answer that helps."""

import json
import os
import pty
import shutil
import subprocess

import pytest
from conftest import PROGRAM, run
from searches import GE, TABLE, read_json


@pytest.fixture(scope="module")
def grey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grey")
    search = ["fit", TABLE, "--target", "gpu_w", "--method", "grey", "--generations", 2, "--out", folder]
    return folder, search, run(*search).stdout


def test_a_searchs_folder_stands_for_its_model(grey):
    folder, _, _ = grey
    for command, *rest in [["predict", TABLE], ["score", TABLE], ["export", "--to", "c"]]:
        assert run(command, folder, *rest).stdout == run(command, folder / "model.json", *rest).stdout
    assert "not the folder of a search" in run("report", folder / "model.json", status=2).stderr


def test_a_grey_boxs_formula_can_be_scored_and_its_candidates_count(grey):
    folder, _, printed = grey
    summary = read_json(folder / "summary.json")
    formula = summary["earlier_stages"][0]
    scored = json.loads(run("score", folder / "stage1.json", TABLE, "--json").stdout)["workloads"]
    assert formula["errors"]["held_out"]["workloads"].items() < scored.items()
    assert f"Tried {formula['search']['evaluations'] + summary['search']['evaluations']} candidates" in printed


def test_a_wrong_pick_leaves_a_finished_search_finished(grey):
    folder, search, _ = grey
    assert "the front has" in run(*search, "--pick", 99, status=2).stderr
    assert json.loads(run("status", folder, "--json").stdout)["state"] == "finished"


def test_overwrite_spares_the_table(tmp_path):
    table = shutil.copy(TABLE, tmp_path / "history.csv")
    done = run("fit", table, *GE[1:], "--out", tmp_path, "--overwrite", status=2)
    assert "would replace this table" in done.stderr
    assert table.read_bytes() == TABLE.read_bytes()


@pytest.mark.parametrize("language", ["c", "python", "latex", "promql"])
def test_an_export_replaces_only_an_export(grey, tmp_path, language):
    export = ["export", grey[0], "--to", language, "--out", tmp_path / "out"]
    run(*export)
    run(*export)
    (tmp_path / "out").write_text("int main(void) {}")
    assert "not an earlier export" in run(*export, status=2).stderr
    assert (tmp_path / "out").read_text() == "int main(void) {}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", TABLE, "--inputs", "a", "b"], "unexpected 'b'"),
        (["train"], "--help' lists them"),
        (["record", "--out", "r.h5", "echo", "--time", "5"], "then -- and the command"),
        (["record", "--out", "r.h5", "ls", "-l"], "put -- before the command"),
        (["record", "--out", "r.csv", "--", "true"], "a recording is HDF5"),
        (["monitor", "MODEL", "echo", "--time", "5"], "then -- and the command"),
        (["monitor", "MODEL", "--prometheus", "table.csv"], "must name a .prom file"),
    ],
)
def test_a_wrong_command_line_says_what_to_do(grey, tmp_path, arguments, message):
    words = [grey[0] if word == "MODEL" else word for word in arguments]
    assert message in run(*words, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_help_takes_a_command():
    assert run("help", "fit").stdout == run("fit", "--help").stdout != run("help", "help").stdout


def test_the_bar_does_not_wrap_on_a_terminal(tmp_path):
    ours, theirs = pty.openpty()
    command = [PROGRAM, "fit", *map(str, GE), "--generations", "2", "--out", tmp_path]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        bar = terminal.read(65536).decode().split("\r\x1b[K")[-1]
    assert bar.startswith("\x1b[?7l[####################] 100%")
    assert bar.endswith("\x1b[?7h\r\n")
