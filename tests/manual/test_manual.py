"""The manual's statements and commands run, its quoted output is the program's, and its links lead somewhere.

The C, CMake, Rust and Python snippets have their own tests.
"""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from manual import page, snippets
from support import (
    MPIRUN,
    PROGRAM,
    ROOT,
    Result,
    command_names,
    execute,
    prove,
    run,
    try_prove,
    verify,
    write,
)

PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
STATEMENTS = snippets("docs/statements.md", "json") + snippets("docs/keys.md", "json")


@pytest.fixture(autouse=True)
def like_a_checkout(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")


def run_line(line: str) -> Result:
    ranks, arguments = re.fullmatch(r"(?:mpirun -np (\d+) )?build/cubesum (.*)", line).groups()
    result = run(*shlex.split(arguments, comments=True), ranks=ranks and int(ranks))
    assert result.status == 0, result.stderr
    return result


def run_in_bash(line: str) -> Result:
    path = {"PATH": f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"}
    line = re.sub("^mpirun", shlex.join([*MPIRUN, "--oversubscribe"]), line)
    return execute(["bash", "-o", "pipefail", "-c", line], env=path)


def run_script(script: str) -> Result:
    """Gives its last line's result."""
    Path("build").mkdir()
    Path("build/cubesum").symlink_to(PROGRAM)
    for line in script.splitlines():
        result = run_in_bash(line)
        assert result.status == 0, result.stderr
    return result


@pytest.mark.parametrize("script", snippets("README.md", "sh")[1:], ids=["with a key", "with the tables"])
def test_the_readmes_proofs(script: str) -> None:
    result = run_script(script)
    assert result.stdout.splitlines()[-1].startswith("verified ") and not list(Path("build").rglob("*.bin"))


def test_the_commands_for_openvm() -> None:
    (script,) = snippets("docs/openvm.md", "sh")
    run_script(f"{sys.executable} {script}")  # which has NumPy
    assert "gkr_proof" in json.loads(Path("build/messages.json").read_text())


def without_times(text: str) -> list[str]:
    return re.sub(r" in [\d.]+ m?s$", "", text, flags=re.MULTILINE).splitlines()


def test_the_tutorial() -> None:
    (statement,) = snippets("docs/tutorial.md", "json")
    Path("orders.json").write_text(statement)
    steps = re.split(r"^\$ ", "".join(snippets("docs/tutorial.md", "console")), flags=re.MULTILINE)[1:]
    for step in steps:
        line, _, shown = step.partition("\n")
        result = run_in_bash(line)
        assert without_times(result.stdout) + result.messages == without_times(shown), result.stderr
        assert result.status == (1 if result.messages else 0)


@pytest.mark.parametrize("text", STATEMENTS, ids=range(len(STATEMENTS)))
def test_statements(text: str) -> None:
    assert verify(json.loads(text), prove(json.loads(text))).status == 0


@pytest.mark.parametrize(
    ("true", "false"),
    [("[5, 8]", "[5, 9]"), ("[[2], [0], [2]", "[[3], [0], [2]"), ("[0], [9], [2]", "[0], [12], [2]")],
)
def test_diagnoses(true: str, false: str) -> None:
    (text,) = (text for text in STATEMENTS if true in text)
    write(json.loads(text.replace(true, false)))
    assert f"\n    {try_prove().messages[0]}\n" in page("docs/statements.md")


def test_the_plan() -> None:
    line, *output = re.search(r"    \$ (.*?)\n\n", page("docs/scaling.md"), re.DOTALL)[1].split("\n    ")
    printed = run_line(line).stdout.splitlines()
    if "assumed" not in printed[0]:
        pytest.skip("the plan is for this machine's GPU")
    assert printed == output


def test_every_command_and_option_is_described() -> None:
    commands = command_names(run("--help").stdout)
    usage = "".join(run("help", *name.split()).stdout for name in ("help", *commands))
    words = commands + re.findall(r"--[a-z-]+", usage)
    assert [word for word in words if word not in page("docs/command-line.md")] == []


def anchors(text: str) -> set[str]:
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links(name: str) -> None:
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page(name)):
        path = (ROOT / name).parent / target if target else ROOT / name
        assert path.exists() and (not anchor or anchor in anchors(path.read_text())), f"{target}#{anchor}"
    assert name == "README.md" or f"({name})" in page("README.md")
