#!/usr/bin/env python3
"""Writes a Fibonacci trace, and the statement that it leads from two public numbers to a public result.

The trace is the witness, so one key serves for all heights, and a verifier needs only that and publics.json.
"""

import argparse
import json
import struct
from pathlib import Path

MODULI = {"babybear": 2**31 - 2**27 + 1, "koalabear": 2**31 - 2**24 + 1, "goldilocks": 2**64 - 2**32 + 1}
START = (0, 1)


def write_trace(path: Path, modulus: int, rows: int, wrong_row: int | None) -> int:
    """Raw words, row by row. Returns the last row's true b."""
    layout = struct.Struct("<2I" if modulus < 2**32 else "<2Q")
    a, b = START
    with path.open("wb") as file:
        for row in range(rows):
            file.write(layout.pack(a, (b + 1) % modulus if row == wrong_row else b))
            a, b = b, (a + b) % modulus
    return a


def statement(field: str, result: int) -> dict[str, object]:
    table = {
        "name": "fibonacci",
        "data": [{"file": "trace.bin", "columns": ["a", "b"], "witness": True}],
        "zero": [
            "is_first * (a - first)",
            "is_first * (b - second)",
            "is_transition * (a' - b)",
            "is_transition * (b' - (a + b))",
            "is_last * (b - result)",
        ],
    }
    publics = {"first": START[0], "second": START[1], "result": str(result)}  # from 2^63 on, only as a string
    return {"version": 1, "field": field, "publics": publics, "tables": [table]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", metavar="OUT_DIR", type=Path, help="gets the JSON files and trace.bin")
    parser.add_argument("--field", choices=MODULI, default="koalabear", help="default: koalabear")
    parser.add_argument("--rows", metavar="H", type=int, default=1000, help="default: 1000")
    parser.add_argument("--wrong-row", metavar="R", type=int, help="add 1 to b there, to see a diagnosis")
    options = parser.parse_args()
    if options.rows < 1:
        parser.error("--rows must be at least 1")
    if not 0 <= (options.wrong_row or 0) < options.rows:
        parser.error(f"--wrong-row must be from 0 to {options.rows - 1}")
    folder = options.out_dir
    try:
        folder.mkdir(parents=True, exist_ok=True)
        result = write_trace(folder / "trace.bin", MODULI[options.field], options.rows, options.wrong_row)
        claimed = statement(options.field, result)
        for name, document in (("statement.json", claimed), ("publics.json", claimed["publics"])):
            (folder / name).write_text(json.dumps(document, indent=2) + "\n")
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
