"""A file that is compiled twice, as the kernels are for each field."""

import json
from pathlib import Path

import pytest
from tidy import findings

OPTIONS = ["--checks=-*,clang-analyzer-*", "--warnings-as-errors=*"]
SOURCE = """
#include <stdarg.h>
#include <stdio.h>
int print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int count = vprintf(format, arguments);
#ifndef LEAK
    va_end(arguments);
#endif
    return count;
}
"""


def check(root: Path, *definitions: str) -> list[str]:
    source = root / "print.c"
    source.write_text(SOURCE)
    commands = [
        {"directory": str(root), "file": source.name, "command": f"cc -D{name} -o {name}.o -c {source.name}"}
        for name in definitions
    ]
    (root / "compile_commands.json").write_text(json.dumps(commands))
    return findings(root, {source.resolve()}, OPTIONS)


def test_right_code_passes_in_every_compilation(tmp_path: Path) -> None:
    assert check(tmp_path, "FIRST", "SECOND") == []


def test_a_fault_of_the_second_compilation_alone_is_found(tmp_path: Path) -> None:
    (found,) = check(tmp_path, "FIRST", "LEAK")
    assert "valist.Unterminated" in found


def test_a_build_of_other_sources_is_refused(tmp_path: Path) -> None:
    with pytest.raises(SystemExit, match="compiles none"):
        check(tmp_path)
