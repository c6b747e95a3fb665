#!/usr/bin/env python3
"""Runs clang-tidy on each compilation of a committed C file in a build.

    usage: .ci/tidy.py BUILD_FOLDER [CLANG_TIDY_OPTION ...]

A file that is compiled once for each field gets a process for each. The analyzer of clang-tidy 14 knows
va_start and va_end by their addresses in the first compilation of a process, so in later ones it misses
them, or takes other functions for them.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def findings(build: Path, sources: set[Path], options: list[str]) -> list[str]:
    """What clang-tidy prints for each compilation of `sources` that it rejects."""

    def check(entry: dict[str, str]) -> subprocess.CompletedProcess[str]:
        flags = shlex.split(entry["command"])[1:]
        flags.remove(entry["file"])
        command = ["clang-tidy", "--quiet", *options, entry["file"], "--", *flags]
        return subprocess.run(command, cwd=entry["directory"], capture_output=True, text=True, check=False)

    database = json.loads((build / "compile_commands.json").read_text())
    entries = [entry for entry in database if Path(entry["directory"], entry["file"]).resolve() in sources]
    if not entries:
        sys.exit(f"{build} compiles none of the sources")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return [run.stdout + run.stderr for run in pool.map(check, entries) if run.returncode != 0]


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    names = subprocess.check_output(["git", "ls-files", "*.c"], text=True).splitlines()
    found = findings(Path(sys.argv[1]), {Path(name).resolve() for name in names}, sys.argv[2:])
    sys.exit("\n".join(found) or None)
