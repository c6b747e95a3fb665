#!/usr/bin/env python3
"""Draws performance.svg from performance.csv, both beside this script: product-ext on the GPU."""

import csv
import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

WORKLOAD, OURS, FLOOR = "product-ext", "cubesum", "two reads"
WIDTH, HEIGHT = 720, 420
LEFT, RIGHT, TOP, BOTTOM = 64, 560, 44, 370
LABEL_SPACING = 17

# An image cannot see its page's theme, so each colour has a contrast of over 4 on white and on near black.
GREY, BLUE = "#737b85", "#2f7ae5"
PEER_COLOURS = ["#c4620a", "#1f8f55", "#b455c4", "#d9485f"]

Times = dict[int, float]  # milliseconds, by the number of variables


def read_times(path: Path) -> dict[str, Times]:
    """A line has one field: the first that the file gives for its prover."""
    provers: dict[str, Times] = {}
    fields: dict[str, str] = {}
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file, restval="")
        for row in rows:
            try:
                prover, field = row["prover"], row["field"]
                if row["workload"] != WORKLOAD or row["threads"] or fields.setdefault(prover, field) != field:
                    continue
                variables, ms = int(row["vars"]), float(row["ms"])
                if not 0 < ms < math.inf or variables in provers.setdefault(prover, {}):
                    raise ValueError("a time must be positive, and given once")
                provers[prover][variables] = ms
            except KeyError as column:
                sys.exit(f"{path}: has no column {column}")
            except ValueError as cause:
                sys.exit(f"{path}: line {rows.line_num}: {cause}")
    if len({variables for times in provers.values() for variables in times}) < 2:
        sys.exit(f"{path}: needs GPU times of {WORKLOAD} at two sizes or more")
    return provers


@dataclass
class Axes:
    sizes: range  # of variables
    decades: range  # of milliseconds

    @classmethod
    def around(cls, lines: Iterable[Times]) -> "Axes":
        sizes, times = zip(*(point for line in lines for point in line.items()), strict=True)
        lowest, highest = (math.floor(math.log10(ms)) for ms in (min(times), max(times)))
        return cls(range(min(sizes), max(sizes) + 1), range(lowest, highest + 2))

    def x(self, variables: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * (variables - self.sizes[0]) / (len(self.sizes) - 1), 1)

    def y(self, ms: float) -> float:
        return round(
            BOTTOM - (BOTTOM - TOP) * (math.log10(ms) - self.decades[0]) / (len(self.decades) - 1), 1
        )


def text(x: float, y: float, markup: str, anchor: str = "start", colour: str = GREY) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" fill="{colour}">{markup}</text>'


def grid(axes: Axes) -> Iterator[str]:
    faint = f'stroke="{GREY}" stroke-opacity="0.25"'
    for decade in axes.decades:
        y = axes.y(10.0**decade)
        yield f'<path d="M{LEFT} {y}H{RIGHT}" {faint}/>'
        yield text(LEFT - 10, y + 4, f"{10.0**decade:g}", "end")
    for variables in axes.sizes[:: math.ceil(len(axes.sizes) / 8)]:
        x = axes.x(variables)
        yield f'<path d="M{x} {TOP}V{BOTTOM}" {faint}/>'
        yield text(x, BOTTOM + 22, f'2<tspan dy="-5" font-size="10">{variables}</tspan>', "middle")
    yield text((LEFT + RIGHT) / 2, HEIGHT - 8, "rows", "middle")
    yield text(LEFT, TOP - 18, f"Milliseconds for {WORKLOAD}; lower is better")


def lines(axes: Axes, provers: dict[str, Times]) -> Iterator[str]:
    """From the top down, so that each label can make way for the one above it."""
    peers = sorted(set(provers) - {OURS, FLOOR})
    colours = {OURS: BLUE, FLOOR: GREY} | {
        peer: PEER_COLOURS[i % len(PEER_COLOURS)] for i, peer in enumerate(peers)
    }
    label_y = -math.inf
    for prover, times in sorted(provers.items(), key=lambda line: -line[1][max(line[1])]):
        points = [(axes.x(variables), axes.y(ms)) for variables, ms in sorted(times.items())]
        colour, path = colours[prover], " ".join(f"{x},{y}" for x, y in points)
        style = (
            'stroke-dasharray="6 4"' if prover == FLOOR else f'stroke-width="{3 if prover == OURS else 1.5}"'
        )
        yield f'<polyline points="{path}" fill="none" stroke="{colour}" {style}/>'
        if prover != FLOOR:
            yield from (f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in points)
        end_x, end_y = points[-1]
        label_y = max(end_y + 4, label_y + LABEL_SPACING)
        yield text(end_x + 10, label_y, f"{escape(prover)}, {times[max(times)]:.3g} ms", colour=colour)


def draw(provers: dict[str, Times]) -> str:
    axes = Axes.around(provers.values())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}"',
        f' viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="14" role="img">',
        f"<title>Time against rows for {WORKLOAD}, on logarithmic axes</title>",
        *grid(axes),
        *lines(axes, provers),
        "</svg>\n",
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    figures = Path(__file__).with_name("performance.csv")
    figures.with_suffix(".svg").write_text(draw(read_times(figures)), encoding="utf-8")
