"""Writes the module cubesum._declarations from the C headers. Building the package runs this.

usage: generate.py OUTPUT_FILE [C_COMPILER]

The module is for cffi's ABI mode: plain Python, which serves every version of Python and needs no compiler.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cffi  # type: ignore[import-untyped, import-not-found, unused-ignore]

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
HEADERS = ["cubesum/cubesum.h", "cubesum/mpi.h", "read/file.h"]

# cffi cannot parse the system's headers, and knows the standard types without them.
STAND_INS = dict.fromkeys(["stdarg.h", "stdbool.h", "stddef.h", "stdint.h", "stdio.h"], "") | {
    # MPI_Comm is an int or a pointer, and either travels in one register.
    "mpi.h": "typedef uintptr_t MPI_Comm; int MPI_Initialized(int *flag);"
}


def integer_macros() -> list[str]:
    text = "".join(header.read_text() for header in sorted(INCLUDE.glob("cubesum/*.h")))
    return re.findall(r"^#define (CUBESUM_\w+) [\d(]", text, re.MULTILINE)


def preprocess(source: str, compiler: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in STAND_INS.items():
            Path(folder, name).write_text(text)
        command = [
            compiler,
            "-E",
            "-P",
            "-nostdinc",
            f"-I{folder}",
            f"-I{INCLUDE}",
            f"-I{HERE}",
            "-D__attribute__(x)=",
            "-",
        ]
        return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def declarations(compiler: str) -> str:
    # cffi evaluates expressions only in enumerators. The quotes keep a macro's name from being expanded.
    constants = "".join(f'enum {{ "{name}" = {name} }};\n' for name in integer_macros())
    text = preprocess("".join(f"#include <{header}>\n" for header in HEADERS) + constants, compiler)
    return re.sub(r"static inline .*?^}", "", text, flags=re.DOTALL | re.MULTILINE).replace('"', "")


def main(output: str, compiler: str = "cc") -> None:
    builder = cffi.FFI()
    builder.cdef(declarations(compiler))
    builder.set_source("cubesum._declarations", None)
    builder.emit_python_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
