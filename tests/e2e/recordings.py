"""What the tests of `record` and `monitor` share."""

import contextlib
import io
import os
import signal
import subprocess

import h5py
import pandas as pd
from conftest import PROGRAM, ROOT, run


def record(out, *arguments, sensors="none", period="100ms", **options):
    return run("record", "--out", out, "--sensors", sensors, "--period", period, *arguments, **options)


def raw(path, sensor):
    """One sensor's samples as they are stored, read without evowatt."""
    with h5py.File(path) as file:
        group = file["sensors"][sensor]
        names = zip(group["device"].asstr()[:], group["metric"].asstr()[:], strict=True)
        columns = ["monotonic", "epoch", *(".".join(filter(None, name)) for name in names)]
        return pd.DataFrame(group["samples"][:], columns=columns)


def aligned(*arguments):
    """The table, and align's summary."""
    done = run("align", *arguments, "--out", "-")
    return pd.read_csv(io.StringIO(done.stdout)), done.stderr


def total(table, column):
    return (table[column] * (table["time_end [s]"] - table["time [s]"])).sum()


def write_tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return root


def fake_nvml(folder, fault=None):
    """The environment in which evowatt finds the test library instead of NVIDIA's."""
    source = ROOT / "tests/e2e/fake_nvml.c"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", folder / "libnvidia-ml.so.1"], check=True)
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
    return {"LD_LIBRARY_PATH": path} | ({"FAKE_NVML": fault} if fault else {})


@contextlib.contextmanager
def background(*command, **options):
    """A process in a session of its own, all of which is ended afterwards."""
    with subprocess.Popen(list(map(str, command)), start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def recording(out, *arguments, **options):
    return background(PROGRAM, "record", "--out", out, "--sensors", "cpu", "--period", "50ms", *arguments, **options)
