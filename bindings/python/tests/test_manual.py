"""The examples of docs/python.md run. Each may use the names of the first."""

from pathlib import Path

import program
import pytest

from manual import snippets

FIRST, *OTHERS = snippets("docs/python.md", "python")


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(block, id=str(index), marks=[pytest.mark.gpu] if "import torch" in block else [])
        for index, block in enumerate(OTHERS, 1)
    ],
)
def test_example(block):
    if "mpi4py" in block:
        Path("example.py").write_text(block)
        result = program.run_python(2, "-m", "mpi4py", "example.py")
        assert result.status == 0, result.stderr
    else:
        exec(FIRST + block, {})  # noqa: S102 (the project's own manual)
