#!/usr/bin/env python3
"""Time the network kernel beside float32 NumPy, on one thread.

Both compute the mean squared error of the same twenty networks, of 1 to 20 hidden nodes. NumPy works in
place, in whichever of its two memory layouts is faster. Times are the best of several, by CPU time.
"""

import argparse
import ctypes
import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from numpy.typing import NDArray  # noqa: E402

Floats = NDArray[np.float32]
SIZES = range(1, 21)


def load(build: Path) -> ctypes.CDLL:
    subprocess.run(["cmake", "--build", build, "--target", "network_passes"], check=True, stdout=subprocess.DEVNULL)
    library = ctypes.CDLL(str(build.resolve() / "src/nn/libnetwork_passes.so"))
    size, pointer = ctypes.c_size_t, ctypes.c_void_p
    library.bench_stride.argtypes, library.bench_stride.restype = [size], size
    library.bench_peak.argtypes, library.bench_peak.restype = [size], ctypes.c_double
    library.bench_pass.argtypes = [pointer, size, size, pointer, size, pointer]
    library.bench_pass.restype = ctypes.c_double
    return library


def best_seconds(calls: list[Callable[[], float]], repeats: int) -> float:
    times = []
    for _ in range(7):
        start = time.process_time()
        for call in calls * repeats:
            call()
        times.append((time.process_time() - start) / repeats)
    return min(times)


def numpy_pass(columns: Floats, target: Floats, negated: Floats, output: Floats, hidden: Floats) -> float:
    """`columns` ends with a row of ones, for the bias."""
    np.matmul(negated, columns, out=hidden)
    np.exp(hidden, out=hidden)
    hidden += 1
    np.reciprocal(hidden, out=hidden)
    miss = output @ hidden
    miss -= target
    return float(miss @ miss) / len(target)


def compare(library: ctypes.CDLL, inputs: int, rows: int, peak: float) -> None:
    rng = np.random.default_rng(1)
    stride = library.bench_stride(rows)
    memory = np.zeros((inputs + 2) * stride + 16, np.float32)
    matrix = memory[-memory.ctypes.data % 64 // 4 :][: (inputs + 2) * stride].reshape(inputs + 2, stride)
    matrix[:-1, :rows] = rng.random((inputs + 1, rows))
    matrix[-1, :rows] = 1
    target, columns = matrix[inputs, :rows].copy(), np.delete(matrix[:, :rows], inputs, axis=0)
    layouts = [np.ascontiguousarray(columns), np.asfortranarray(columns)]
    genes = [np.append(rng.uniform(-1, 1, (inputs + 2) * nodes), 0).astype(np.float32) for nodes in SIZES]
    gradient = np.empty_like(genes[-1])

    forward: list[Callable[[], float]] = []
    backward: list[Callable[[], float]] = []
    peers: list[list[Callable[[], float]]] = [[], []]
    for nodes, own in zip(SIZES, genes, strict=True):
        ours = partial(library.bench_pass, own.ctypes.data, inputs, nodes, matrix.ctypes.data, rows)
        forward.append(partial(ours, None))
        backward.append(partial(ours, gradient.ctypes.data))
        weights = own[:-1].reshape(inputs + 2, nodes)
        for calls, laid_out in zip(peers, layouts, strict=True):
            hidden = np.empty_like(laid_out, shape=(nodes, rows))
            calls.append(partial(numpy_pass, laid_out, target, -weights[:-1].T.copy(), weights[-1], hidden))
            assert abs(calls[-1]() / forward[-1]() - 1) < 1e-3

    repeats = max(1, 100_000 // rows)
    ours_s, backward_s = best_seconds(forward, repeats), best_seconds(backward, repeats)
    numpy_s = min(best_seconds(calls, repeats) for calls in peers)
    # Only the two layers' multiply-adds count, not the sigmoid's.
    operations = 2 * rows * sum(SIZES) * (inputs + 1)
    each = 1e6 / len(SIZES)
    print(
        f"{inputs:6}{rows:8}{ours_s * each:11.1f}{numpy_s * each:11.1f}{numpy_s / ours_s:7.1f}"
        f"{operations / ours_s / peak:9.0%}{backward_s * each:18.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="the build folder")
    library = load(parser.parse_args().build)
    run_at_peak = partial(library.bench_peak, 10_000_000)
    peak = run_at_peak() / best_seconds([run_at_peak], 1)
    print(f"NumPy {np.__version__}; the core's peak is {peak / 1e9:.1f} GFLOP/s; microseconds a network:")
    print(f"{'inputs':6}{'rows':>8}{'evowatt':>11}{'NumPy':>11}{'ratio':>7}{'of peak':>9}{'with gradient':>18}")
    for inputs in (12, 30):
        for rows in (1000, 100_000):
            compare(library, inputs, rows, peak)


if __name__ == "__main__":
    main()
