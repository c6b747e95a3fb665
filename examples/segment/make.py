#!/usr/bin/env python3
"""Turns the table shapes of one zkVM segment into a true statement with generated constraints and lookups.

SHAPES has a segment on each line, as in the profiles that the OpenVM authors publish with stark-backend
(https://github.com/openvm-org/stark-backend, MIT licence). Beside this script, shapes.jsonl has a small,
invented segment 0. Each table keeps its height, its total width, and the number and highest degree of its
constraints. Each interaction becomes a lookup of its length on its bus. Their counts take a column or two
from the constraints, and every table balances by itself: see lookups.py.
"""

import argparse
import json
import struct
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from constraints import PERIOD, Air, Cells
from lookups import Interaction, Lookups, count_width, repeating_period

MODULI = {"babybear": 2**31 - 2**27 + 1, "koalabear": 2**31 - 2**24 + 1, "goldilocks": 2**64 - 2**32 + 1}
MAX_NAME_BYTES = 255
MAX_DEGREE = 32
MAX_LOOKUP_EXPRESSIONS = 2**20
NPY_TEXT_BYTES = 118


class BadInput(Exception):
    pass


@dataclass(frozen=True)
class Shape:
    position: int
    name: str
    height: int
    width: int
    constraints: int
    degree: int
    interactions: list[Interaction]


def whole_number(value: object, name: str, least: int, most: int = 2**40) -> int:
    if type(value) is not int or not least <= value <= most:
        raise BadInput(f"{name} is {json.dumps(value)}, not a whole number from {least} to {most}")
    return value


def whole_numbers(air: Any, key: str) -> list[int]:
    if type(air[key]) is not list:
        raise BadInput(f"{key} is {json.dumps(air[key])}, not a list")
    return [whole_number(entry, f"an entry of {key}", 0) for entry in air[key]]


def parse_interactions(air: Any) -> list[Interaction]:
    keys = ("buses", "interaction_message_lens", "interaction_count_weights")
    lists = [whole_numbers(air, key) for key in keys]
    count = whole_number(air.get("num_interactions", len(lists[0])), "num_interactions", 0)
    for key, entries in zip(keys, lists, strict=True):
        if len(entries) != count:
            name = json.dumps(air["air_name"])
            raise BadInput(f"{name} has {count} interactions, but {key} has length {len(entries)}")
    interactions = [Interaction(*entries) for entries in zip(*lists, strict=True)]
    expressions = sum(interaction.length + 1 for interaction in interactions)
    whole_number(expressions, "the number of a table's values and counts", 0, MAX_LOOKUP_EXPRESSIONS)
    return interactions


def parse_shape(position: int, air: Any, with_lookups: bool) -> Shape:
    parts = air["width"]
    widths = [parts["preprocessed"] or 0, *parts["cached_mains"], parts["common_main"]]
    width = sum(whole_number(part, "a width", 0) for part in widths + parts["after_challenge"])
    constraints = whole_number(air["num_constraints"], "num_constraints", 0)
    return Shape(
        position,
        f"{position} {air['air_name']}".encode()[:MAX_NAME_BYTES].decode(errors="ignore"),  # names repeat
        whole_number(air["height"], "height", 1),
        whole_number(width, "the total width", 1),
        constraints,
        whole_number(air["max_constraint_degree"], "max_constraint_degree", min(constraints, 1), MAX_DEGREE),
        parse_interactions(air) if with_lookups else [],
    )


def read_segment(path: Path, wanted: int, with_lookups: bool) -> list[Shape]:
    seen = []
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                segment = json.loads(line)
                seen.append(whole_number(segment["segment_idx"], "segment_idx", 0))
                if seen[-1] == wanted:
                    return [parse_shape(i, air, with_lookups) for i, air in enumerate(segment["airs"])]
            except KeyError as key:
                raise BadInput(f"{path}, line {number}: the key {key} is missing") from None
            except (TypeError, ValueError) as cause:
                raise BadInput(f"{path}, line {number}: not a segment's shapes: {cause}") from None
            except BadInput as cause:
                raise BadInput(f"{path}, line {number}: {cause}") from None
    others = f"its segments run from {min(seen)} to {max(seen)}" if seen else "it is empty"
    raise BadInput(f"{path} has no segment {wanted}: {others}")


def check_bus_bounds(shapes: Sequence[Shape], field: str) -> None:
    """The program would refuse such a bus, as its counts could wrap."""
    totals: Counter[int] = Counter()
    for shape in shapes:
        for interaction in shape.interactions:
            totals[interaction.bus] += interaction.weight * shape.height
    for bus, total in totals.items():
        if total >= MODULI[field]:
            raise BadInput(f"bus {bus}: its weights times heights add up to {total}, too much for {field}")


def npy_header(word_bytes: int, rows: int, columns: int) -> bytes:
    """Of a matrix that is stored column by column. The format pads it to a multiple of 64 bytes."""
    text = repr({"descr": f"<u{word_bytes}", "fortran_order": True, "shape": (rows, columns)})
    return (
        b"\x93NUMPY\x01\x00" + struct.pack("<H", NPY_TEXT_BYTES) + f"{text:{NPY_TEXT_BYTES - 1}}\n".encode()
    )


def write_trace(path: Path, air: Air, counts: Sequence[Cells]) -> None:
    """Column by column, so that no whole table is ever in memory."""
    word = struct.Struct("<I" if air.modulus < 2**32 else "<Q")
    with path.open("wb") as file:
        file.write(npy_header(word.size, air.height, air.width + len(counts)))
        for column in air.columns:
            period = b"".join(map(word.pack, column.cells))
            repeats, rest = divmod(air.height, air.period)
            file.writelines([period * repeats, period[: rest * word.size]])
        for cells in counts:
            repeats, rest = divmod(air.height, len(cells))
            file.writelines([b"".join(map(word.pack, cells)) * repeats, bytes(rest * word.size)])


def make_table(shape: Shape, field: str, seed: int, folder: Path) -> dict[str, object]:
    own_seed = f"{seed} {shape.position}"  # a table is the same whichever others are left out
    counts, period = 0, min(shape.height, PERIOD)
    if shape.interactions:
        counts, period = count_width(shape.width), repeating_period(shape.height, shape.width)
    width = shape.width - counts
    air = Air(MODULI[field], shape.height, period, width, shape.constraints, shape.degree, own_seed)
    lookups = Lookups(air, counts, shape.interactions)
    file = f"table{shape.position}.npy"
    write_trace(folder / file, air, lookups.two_periods)
    table = {
        "name": shape.name,
        "data": [{"file": file, "columns": [f"c[{width}]", *([f"m[{counts}]"] if counts else [])]}],
        "let": air.lets,
        "zero": [constraint.text for constraint in air.constraints],
        "lookups": lookups.entries,
    }
    return {key: value for key, value in table.items() if value}


def make(options: argparse.Namespace) -> None:
    shapes = [
        replace(shape, height=min(shape.height, options.max_rows or shape.height))
        for shape in read_segment(options.shapes, options.segment, not options.no_lookups)
        if shape.height >= options.min_rows
    ]
    constraints = sum(shape.constraints for shape in shapes)
    lookups = sum(len(shape.interactions) for shape in shapes)
    if constraints + lookups == 0:
        claims = "constraints" if options.no_lookups else "constraints or lookups"
        raise BadInput(f"segment {options.segment} has no {claims} on {options.min_rows} rows or more")
    check_bus_bounds(shapes, options.field)
    options.out_dir.mkdir(parents=True, exist_ok=True)
    tables = [make_table(shape, options.field, options.seed, options.out_dir) for shape in shapes]
    path = options.out_dir / "statement.json"
    path.write_text(json.dumps({"version": 1, "field": options.field, "tables": tables}, indent=1) + "\n")
    cells = sum(shape.height * shape.width for shape in shapes)
    print(f"{path}: {len(tables)} tables, {cells} cells, {constraints} constraints, {lookups} lookups")


def rows(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive whole number")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", metavar="SHAPES", type=Path, help="a .jsonl file")
    parser.add_argument("segment", metavar="SEGMENT", type=int, help="the segment_idx of one of its lines")
    parser.add_argument("out_dir", metavar="OUT_DIR", type=Path, help="gets statement.json and the traces")
    parser.add_argument("--field", choices=MODULI, default="babybear", help="default: babybear")
    parser.add_argument("--min-rows", metavar="H", type=rows, default=1, help="leave out shorter tables")
    parser.add_argument("--max-rows", metavar="H", type=rows, help="then cut taller tables to this height")
    parser.add_argument("--seed", metavar="S", type=int, default=0, help="default: 0")
    parser.add_argument("--no-lookups", action="store_true", help="leave out the interactions")
    try:
        make(parser.parse_args())
    except (BadInput, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
