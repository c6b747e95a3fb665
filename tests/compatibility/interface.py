"""Prints what the public headers promise, a line for each function, constant and member of a struct."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def header_text() -> str:
    text = "".join(path.read_text() for path in sorted(INCLUDE.glob("cubesum/*.h")))
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def without_names(parameters: str) -> str:
    return ", ".join(re.sub(r"(?<=[ *])\w+$", "", each.strip()).strip() for each in parameters.split(","))


def signatures(text: str) -> list[str]:
    text = " ".join(re.sub(r"^#.*", "", text, flags=re.MULTILINE).split())
    functions = re.findall(r"CUBESUM_API ([^(;]*?) ?(\w+)\(([^)]*)\);", text)
    callbacks = re.findall(r"(\w+ ?\*?) ?\(\*(\w+)\)\(([^)]*)\);", text)
    return [
        f"{kind} {name}({without_names(parameters)}) {result.strip()}"
        for kind, found in (("function", functions), ("callback", callbacks))
        for result, name, parameters in found
    ]


def member_names(body: str) -> list[str]:
    body = re.sub(r"\(\*(\w+)\)\([^)]*\)|\[\w+\]", r"\1", body)
    return re.findall(r"(\w+)\s*[,;]", body)


def numbers(text: str) -> list[str]:
    """As the compiler sees them."""
    constants = re.findall(r"(CUBESUM_\w+) =|#define (CUBESUM_(?:MAX|DIGEST|DEFAULT)_\w+) ", text)
    lines = [f'printf("constant {a or b} %ld\\n", (long){a or b});' for a, b in constants]
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\} \1;", text, flags=re.DOTALL):
        lines.append(f'printf("struct {struct} %zu\\n", sizeof({struct}));')
        for name in member_names(body):
            place = f"offsetof({struct}, {name}), sizeof((({struct} *)0)->{name})"
            lines.append(f'printf("member {struct}.{name} %zu %zu\\n", {place});')
    includes = "".join(f"#include <cubesum/{name}.h>\n" for name in ("cubesum", "mpi", "nccl"))
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "probe.c"), Path(folder, "probe")
        source.write_text(f"{includes}int main(void) {{ {' '.join(lines)} }}")
        subprocess.run(
            [os.environ.get("CUBESUM_MPICC", "mpicc"), f"-I{INCLUDE}", source, "-o", program], check=True
        )
        return subprocess.check_output([program], text=True).splitlines()


def interface() -> list[str]:
    text = header_text()
    return signatures(text) + numbers(text)


if __name__ == "__main__":
    print("\n".join(interface()))
