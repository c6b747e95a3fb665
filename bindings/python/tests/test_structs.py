"""The ctypes structs and constants, against the C headers."""

import ctypes
import re
import subprocess
from pathlib import Path

from cubesum import _structs

import support

OWNED_BY_THE_LIBRARY = ("FieldInfo", "ContextInfo", "Proof")
ENUMS = {"BACKENDS": "BACKEND_", "FORMS": "", "NEXT_RULES": "NEXT_", "ORDERS": "", "TYPES": ""}


def struct_facts(name, struct):
    c_name = "cubesum" + re.sub("([A-Z])", r"_\1", name).lower()
    yield f"sizeof({c_name}) {'>=' if name in OWNED_BY_THE_LIBRARY else '=='} {ctypes.sizeof(struct)}"
    for member, _ in struct._fields_:
        yield f"offsetof({c_name}, {member}) == {getattr(struct, member).offset}"
        yield f"sizeof((({c_name} *)0)->{member}) == {getattr(struct, member).size}"


def facts():
    yield f"sizeof(cubesum_expr) == {ctypes.sizeof(_structs.Expr)}"
    for name, item in vars(_structs).items():
        if hasattr(item, "_fields_"):
            yield from struct_facts(name, item)
        elif isinstance(item, int):
            yield f"CUBESUM_{name} == {item}"
        elif isinstance(item, tuple):
            yield from (f"CUBESUM_{ENUMS[name]}{word.upper()} == {i}" for i, word in enumerate(item))


def test_against_the_headers():
    checks = [f'_Static_assert({fact}, "{fact}");' for fact in facts()]
    assert len(checks) > 150
    Path("check.c").write_text(
        "\n".join(["#include <cubesum/cubesum.h>", "#include <cubesum/mpi.h>", *checks])
    )
    Path("mpi.h").write_text("typedef void *MPI_Comm;\n")  # no struct depends on it
    subprocess.run(["cc", "-fsyntax-only", "-I.", f"-I{support.ROOT}/include", "check.c"], check=True)
