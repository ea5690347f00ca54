"""The source keeps to docs/architecture.md. All of src/ is one include path, so the build cannot tell."""

import re

import pytest
from conftest import ROOT

SOURCES = {path.relative_to(ROOT / "src"): path.read_text() for path in (ROOT / "src").rglob("*.[ch]")}


def test_a_folder_includes_only_those_above_it():
    rows = re.findall(r"^\| (`[^|]+) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    level = {folder: number for number, row in enumerate(rows) for folder in re.findall(r"\w+", row)}
    assert set(level) == {path.parts[0] for path in SOURCES}
    upward = [
        f"{path} includes {folder}"
        for path, text in SOURCES.items()
        for folder in re.findall(r'^#include "([^/"]+)/', text, re.M)
        if folder != path.parts[0] and level[folder] >= level[path.parts[0]]
    ]
    assert upward == []


@pytest.mark.parametrize(
    ("folder", "pattern"),
    [
        ("comm", r"<mpi\.h>|\bMPI_\w+\(|comm/world\.h"),
        ("table", r"<hdf5\.h>|\bH5[A-Z]\w+\(|h5_private\.h"),
        ("cli", r"\b(printf|puts|putchar|perror|g_print|g_printerr|exit)\(|\bstderr\b"),
    ],
)
def test_one_folder_has_mpi_hdf5_and_the_terminal(folder, pattern):
    assert {path.parts[0] for path, text in SOURCES.items() if re.search(pattern, text)} == {folder}
