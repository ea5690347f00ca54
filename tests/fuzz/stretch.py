#!/usr/bin/env python3
"""Looks for time or memory that grows faster than the input, which a fuzzer's small inputs hide.

Each line and each word of each seed is repeated, as it is and with a running number, until the
input is large. Usage: tests/fuzz/stretch.py HARNESS..., after a normal build in build/.
Inputs that fail are left in build/stretched/.
"""

import itertools
import os
import re
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
SIZE = 250_000  # Within what the recognition of a log's format looks at.
MOST_SECONDS = 1
MOST_BYTES = 1 << 30
PIECES = [rb".*\n", rb"\w+[^\w\n]*"]


def repeats(piece: bytes) -> Iterator[bytes]:
    count = SIZE // len(piece)
    yield piece * count
    for word in itertools.islice(re.finditer(rb"\w+", piece), 6):
        yield b"".join(b"%s%d%s" % (piece[: word.end()], n, piece[word.end() :]) for n in range(count // 2))


def stretched(seed: bytes) -> Iterator[bytes]:
    seen = set()
    for pattern in PIECES:
        for piece in re.finditer(pattern, seed):
            shape = re.sub(rb"\d+", b"0", piece[0])
            if shape not in seen:
                seen.add(shape)
                yield from (seed[: piece.start()] + middle + seed[piece.start() :] for middle in repeats(piece[0]))


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))


def count_failures(harness: str) -> int:
    failures = tried = 0
    (BUILD / "stretched").mkdir(exist_ok=True)
    for seed in sorted((HERE / "seeds" / harness).iterdir()):
        text = seed.read_bytes()
        for number, data in enumerate(stretched(text[text.index(b"\n") :] if harness == "log" else text)):
            path = BUILD / "stretched" / f"{harness}-{seed.name}-{number}"
            path.write_bytes(data)
            command = [BUILD / "tests" / "fuzz" / f"fuzz_{harness}", path]
            environment = {**os.environ, "TMPDIR": "/dev/shm"}
            status = subprocess.run(command, capture_output=True, preexec_fn=cap, env=environment).returncode
            tried += 1
            if status:
                failures += 1
                print(f"{path}: exit {status}", flush=True)
            else:
                path.unlink()
    print(f"{harness}: {failures} of {tried} failed")
    return failures


if __name__ == "__main__":
    sys.exit(sum(map(count_failures, sys.argv[1:])) > 0)
