"""The last commit, cloned, built, installed and packaged, works once its source and build are gone."""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT, run
from models import write_model


def sh(script, folder, **env):
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env={**os.environ, **env}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    folder = tmp_path_factory.mktemp("installed")
    # Without optimisation, which would take most of the time and changes nothing here.
    script = """
        git clone -q "$URL" source
        cmake -S source -B build -G Ninja -DCMAKE_BUILD_TYPE=None -DEVOWATT_TESTS=OFF
        cmake --build build
        cmake --install build --prefix prefix
        cpack --config build/CPackConfig.cmake -B build
        mv build/evowatt_*.deb evowatt.deb
        dpkg-deb --extract evowatt.deb .
    """
    sh(script, folder, URL=ROOT.as_uri())
    shutil.rmtree(folder / "source")
    shutil.rmtree(folder / "build")
    return folder


@pytest.fixture(params=["prefix", "usr"], ids=["cmake", "deb"])
def prefix(installed, request):
    return installed / request.param


@pytest.mark.parametrize("options", ["--grammar power", "--preset paper"])
def test_fit_runs_with_the_built_in_grammars(options, prefix, tmp_path):
    job = '"$P"/share/evowatt/jobs/simulated_node.yaml'
    sh(f'"$P"/bin/evowatt fit {job} {options} --generations 2 --out run', tmp_path, P=str(prefix))
    assert json.loads((tmp_path / "run" / "model.json").read_text())["target"]["name"] == "node_w"
    assert "<svg" in (tmp_path / "run" / "report.html").read_text()


@pytest.mark.parametrize(
    "build",
    [
        'cmake -S "$P"/share/evowatt/examples -B . -DCMAKE_PREFIX_PATH="$P" && cmake --build .',
        'cc -std=c99 -Wpedantic -Werror "$P"/share/evowatt/examples/pick_clock.c -o pick_clock'
        " $(pkg-config --cflags --libs evowatt) -Wl,-rpath,$(pkg-config --variable=libdir evowatt)",
    ],
    ids=["find_package", "pkg-config"],
)
def test_a_c_program_links_and_picks_the_clock(build, prefix, tmp_path):
    sh(build, tmp_path, P=str(prefix), PKG_CONFIG_PATH=str(next(prefix.rglob("pkgconfig"))))
    # The energy goes as 100/mhz + 0.0001*mhz, which is least at 1000.
    write_model(tmp_path / "model.json", ["mhz", "load"], [("power_w", "100 + 0.0002*load*mhz^2")])
    assert sh("./pick_clock model.json mhz 600,900,1000,1100,1400 1 load=0.5", tmp_path).endswith("mhz = 1000\n")
    libraries = sh("ldd pick_clock", tmp_path)
    assert str(prefix) in libraries
    assert not re.search("libmpi|libhdf5|libgsl|libgomp|libyaml", libraries)


def test_the_package_depends_on_each_library_that_it_loads(installed):
    depends = sh("dpkg-deb --field evowatt.deb Depends", installed)
    needed = re.findall(r"NEEDED +(\S+)", sh("objdump -p usr/bin/evowatt $(find usr -name libevowatt.so)", installed))
    assert any("libmpi" in library for library in needed)
    for library in needed:
        owners = {line.split(":")[0] for line in sh(f"dpkg-query --search '*/{library}'", installed).splitlines()}
        assert owners & set(re.split(r"[\s,]+", depends)), library


def test_the_man_page_has_every_setting(prefix):
    page = sh("groff -man -ww -Tascii -P-cbou share/man/man1/evowatt.1 2>&1", prefix)
    options = re.findall(r"^  (--[a-z-]+)", run("fit", "--help").stdout, re.M)
    assert "--target" in options
    assert [option for option in options if option not in page] == []
    assert "troff:" not in page


def test_the_version_names_what_is_in_use():
    lines = r"evowatt [\d.]+\nMPI: .*MPI.*\d\nHDF5: [\d.]+\nOpenMP: (yes|no)\nInstruction set: (baseline|avx2|avx512)\n"
    assert re.fullmatch(lines, run("--version").stdout)
