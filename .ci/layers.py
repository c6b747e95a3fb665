#!/usr/bin/env python3
"""Checks that a folder uses only those before it in LAYERS, and that no folders or files form a cycle.

    usage: .ci/layers.py BUILD_FOLDER

Build first: a use is an #include line, or a symbol that one object of the build needs and another defines.
So a header that many files share hides no cycle of calls. Only a build with CUDA shows that back end's calls.

x.c and x.h count as one file. The files directly in a folder count as one more of its subfolders, so they
cannot both use a subfolder and be used by it.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

ENGINE = "base math air statement verifier runtime trace sumcheck toolkit logup commit prover openvm"
LAYERS = ["include/cubesum", "kernels", "comm", *(f"engine/{name}" for name in ENGINE.split()), "launch"]
BACK_ENDS = ["kernels/cpu", "kernels/cuda"]
SUFFIXES = {".c", ".h", ".cu", ".cuh"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.MULTILINE)


class Use(NamedTuple):
    user: Path
    used: Path
    how: str

    def __str__(self) -> str:
        return f"{self.user} uses {self.used} ({self.how})"


Graph = dict[str, dict[str, Use]]


def find_sources(root: Path) -> set[Path]:
    tops = {Path(layer).parts[0] for layer in LAYERS}
    found = (path for top in tops for path in (root / top).rglob("*"))
    return {path.relative_to(root) for path in found if path.suffix in SUFFIXES}


def uses_by_include(root: Path, sources: set[Path]) -> Iterator[Use]:
    for user in sources:
        for name in INCLUDE.findall((root / user).read_text()):
            places = (Path(os.path.normpath(Path(folder, name))) for folder in (user.parent, ".", "include"))
            if used := next((place for place in places if place in sources), None):
                yield Use(user, used, "#include")


def find_objects(root: Path, build: Path, sources: set[Path]) -> dict[str, Path]:
    """The source of each object, from the compile commands: the build folder may also hold stale objects."""
    by_full_path = {(root / source).resolve(): source for source in sources}
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if source := by_full_path.get(Path(entry["directory"], entry["file"]).resolve()):
            words = shlex.split(entry["command"])
            objects[str(Path(entry["directory"], words[words.index("-o") + 1]))] = source
    if not objects:
        sys.exit(f"{build} is no build of {root}")
    if missing := [name for name in objects if not Path(name).exists()]:
        sys.exit(f"{missing[0]} is not built yet")
    return objects


def uses_by_symbol(objects: dict[str, Path]) -> Iterator[Use]:
    nm = ["nm", "--print-file-name", "--extern-only", "--portability", "--quiet", *objects]
    definers, needs = defaultdict(set), []
    for line in subprocess.check_output(nm, text=True).splitlines():
        name, _, rest = line.rpartition(": ")
        symbol, kind = rest.split()[:2]
        if kind == "U":
            needs.append((objects[name], symbol))
        elif kind in "BCDRTi":  # not the weak ones, which every user of a template defines
            definers[symbol].add(objects[name])
    return (Use(user, used, symbol) for user, symbol in needs for used in definers[symbol])


def place_in(folders: list[str], path: Path) -> int | None:
    return next((place for place, folder in enumerate(folders) if path.is_relative_to(folder)), None)


def broken_rule(use: Use) -> str | None:
    user, used = place_in(LAYERS, use.user), place_in(LAYERS, use.used)
    if user is not None and used is not None and used > user:
        return f"{LAYERS[user]} may not use {LAYERS[used]}"
    if {place_in(BACK_ENDS, use.user), place_in(BACK_ENDS, use.used)} == {0, 1}:
        return "the back ends may not use each other"
    return None


def files_of(use: Use) -> tuple[str, str]:
    return str(use.user.with_suffix("")), str(use.used.with_suffix(""))


def folders_of(use: Use) -> tuple[str, str]:
    """The two parts of the deepest folder that holds both files."""
    common = Path(os.path.commonpath([use.user.parent, use.used.parent]))

    def part(path: Path) -> str:
        return (
            f"{common / '*'}" if path.parent == common else f"{common / path.relative_to(common).parts[0]}/"
        )

    return part(use.user), part(use.used)


def shortest_cycle(graph: Graph, start: str) -> list[str]:
    """From `start` back to it, or empty."""
    paths, seen = [[start]], set()
    for path in paths:
        for node in graph.get(path[-1], {}):
            if node == start:
                return [*path, node]
            if node not in seen:
                seen.add(node)
                paths.append([*path, node])
    return []


def cycles(uses: Iterable[Use], kind: str, nodes_of: Callable[[Use], tuple[str, str]]) -> Iterator[str]:
    """The shortest first. No step is told twice, so mending these may show more."""
    graph: Graph = defaultdict(dict)
    for use in uses:
        user, used = nodes_of(use)
        if user != used:
            graph[user].setdefault(used, use)
    while cycle := min(filter(None, (shortest_cycle(graph, node) for node in graph)), key=len, default=None):
        steps = [f"\n    {graph[user].pop(used)}" for user, used in pairwise(cycle)]
        yield f"a cycle of {kind}: {' -> '.join(cycle)}{''.join(steps)}"


def violations(root: Path, build: Path) -> Iterator[str]:
    sources = find_sources(root)
    yield from (f"{path} is in no layer" for path in sorted(sources) if place_in(LAYERS, path) is None)
    uses = sorted({*uses_by_include(root, sources), *uses_by_symbol(find_objects(root, build, sources))})
    yield from (f"{rule}: {use}" for use in uses if (rule := broken_rule(use)))
    allowed = [use for use in uses if not broken_rule(use)]
    yield from cycles(allowed, "folders", folders_of)
    yield from cycles(allowed, "files", files_of)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    found = list(violations(Path(__file__).resolve().parent.parent, Path(sys.argv[1])))
    print("\n".join(found), end="\n" if found else "")
    sys.exit(bool(found))
