"""Giving a Statement to the program, and running Python under mpirun."""

import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
from cases import ORDERS, TALL, example, wrapped
from cubesum import Sum

import support

ON_RANKS = Path(__file__).with_name("on_ranks.py")


def in_json(given):
    """Integers become strings, which may have any size."""
    if isinstance(given, dict):
        return {key: in_json(value) for key, value in given.items() if value is not None}
    if isinstance(given, bool):
        return given
    return [in_json(item) for item in given] if isinstance(given, list | tuple) else str(given)


def source(table, name, entry):
    columns, path = wrapped(entry), f"{table}-{name}.npy"
    array = np.asarray(columns.array)
    np.save(path, array)
    has_many = array.ndim == (3 if columns.type == "ext" else 2)
    return {
        "file": path,
        "columns": [f"{name}[{array.shape[1]}]" if has_many else name],
        "type": columns.type,
        "witness": columns.witness,
    }


def document(statement):
    """Also writes the arrays to files."""
    tables = [
        {
            "name": table.name,
            "data": [source(table.name, name, entry) for name, entry in table.data.items()],
            "let": table.let,
            "sums": [in_json(asdict(Sum(s) if isinstance(s, str) else s)) for s in table.sums],
            "zero": table.zero,
            "lookups": [in_json(asdict(lookup)) for lookup in table.lookups],
            "next": table.next,
        }
        for table in statement.tables
    ]
    settings = {
        key: getattr(statement, key) for key in ("field", "order", "skip", "lookup_pow_bits", "hash", "slabs")
    }
    settings = {key: value for key, value in settings.items() if value is not None}
    return {"version": 1, **settings, "publics": in_json(statement.publics), "tables": tables}


def proof(statement):
    return support.prove(document(statement), "--threads", 1)


def run_python(ranks, *arguments):
    line = [*support.MPIRUN, "--oversubscribe", "--bind-to", "none", "-np", str(ranks), sys.executable]
    return support.execute([*line, *map(str, arguments)], env={"OMP_NUM_THREADS": "1"})


def expect_done(ranks, scenario):
    """Runs a scenario of on_ranks.py, which compares its proofs with those written here."""
    for order in ORDERS:
        Path(f"{order}.proof").write_bytes(proof(example(order=order, height=TALL)))
    result = run_python(ranks, "-m", "mpi4py", ON_RANKS, scenario)
    assert (result.status, result.stdout.count("done")) == (0, ranks), result.stderr
