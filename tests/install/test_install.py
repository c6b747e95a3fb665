"""Installing, packaging, and building another project against the result."""

import os
import re
import shutil
from pathlib import Path

import pytest

from manual import snippets
from support import CPU, PROGRAM, ROOT, command, command_names, execute

BUILD = Path(PROGRAM).parent
EXAMPLE = ROOT / "examples/session/inner_product.c"
FIND_PACKAGE, FETCH_CONTENT = snippets("docs/install.md", "cmake")
ANSWER = "the inner product is 333333000,"


def output(*line: object, **variables: str) -> str:
    result = execute([str(word) for word in line], variables)
    assert result.status == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Moved after it was installed, so that no path in it can be absolute."""
    folder = tmp_path_factory.mktemp("installation")
    output("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def build_consumer(folder: Path, snippet: str, *options: str) -> None:
    shutil.copytree(Path(__file__).with_name("consumer"), folder)
    shutil.copy(EXAMPLE, folder / "prover.c")
    (folder / "snippet.cmake").write_text(snippet)
    output("cmake", "-S", folder, "-B", folder / "build", *options)
    output("cmake", "--build", folder / "build", "--parallel", os.cpu_count())
    assert ANSWER in output(folder / "build/prover")
    assert output(*command(ranks=2)[:-1], folder / "build/ranks") == "joined\n" * 2


def test_the_installed_parts_find_each_other(prefix: Path, tmp_path: Path) -> None:
    program = prefix / "bin/cubesum"
    assert f"libcubesum.so.1 => {prefix}" in output("ldd", next(prefix.rglob("libcubesum_mpi.so.1")))
    output(program, "prove", ROOT / "examples/inner_product/statement.json", "-o", tmp_path / "proof", *CPU)


def test_find_package(prefix: Path, tmp_path: Path) -> None:
    build_consumer(tmp_path / "consumer", FIND_PACKAGE, f"-DCMAKE_PREFIX_PATH={prefix}")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_fetch_content(tmp_path: Path) -> None:
    """From a repository of the sources as they are, committed or not."""
    repository = tmp_path / "repository"
    for folder in ("cmake", "comm", "engine", "include", "kernels"):
        shutil.copytree(ROOT / folder, repository / folder)
    shutil.copy(ROOT / "CMakeLists.txt", repository)
    git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost")
    for step in (("init", "-b", "main"), ("add", "."), ("commit", "-m", "Sources")):
        output(*git, *step)
    quickly = ("-DCUBESUM_CUDA=OFF", "-DCMAKE_BUILD_TYPE=Debug")
    build_consumer(
        tmp_path / "consumer", FETCH_CONTENT.replace("REPOSITORY_URL", repository.as_uri()), *quickly
    )


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="needs pkg-config")
def test_pkg_config(prefix: Path, tmp_path: Path) -> None:
    folder = next(prefix.rglob("cubesum.pc")).parent
    (line,) = snippets("docs/install.md", "sh")
    shutil.copy(EXAMPLE, tmp_path / "prover.c")
    output("env", "-C", tmp_path, "sh", "-c", line, PKG_CONFIG_PATH=str(folder))
    assert ANSWER in output(tmp_path / "prover", LD_LIBRARY_PATH=str(folder.parent))


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="needs pkg-config")
def test_the_verifier_stands_alone(prefix: Path) -> None:
    library = next(prefix.rglob("libcubesum_verify.so.1"))
    needed = re.findall(r"NEEDED +lib([a-z]+)", output("objdump", "-p", library))
    assert set(needed) - {"asan", "ubsan"} == {"c", "m", "crypto"}
    folder = str(library.parent / "pkgconfig")
    flags = output("pkg-config", "--libs", "cubesum-verify", PKG_CONFIG_PATH=folder)
    assert "-lcubesum_verify" in flags.split()


@pytest.mark.parametrize("compiler", [("mpicc", "-xc", "-std=c11"), ("mpicc", "-xc++", "-DOMPI_SKIP_MPICXX")])
def test_each_header_stands_alone(prefix: Path, compiler: tuple[str, ...]) -> None:
    if "-xc++" in compiler and not shutil.which("g++"):
        pytest.skip("needs g++")
    headers = sorted((prefix / "include/cubesum").iterdir())
    assert [path.name for path in headers] == sorted(os.listdir(ROOT / "include/cubesum"))
    output(*compiler, "-fsyntax-only", "-Wall", "-Wextra", "-Werror", *headers)


@pytest.mark.skipif(not all(map(shutil.which, ("dpkg-shlibdeps", "file"))), reason="needs dpkg-dev and file")
def test_debian_package(tmp_path: Path) -> None:
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("cubesum_*.deb")
    assert "libjansson" in output("dpkg-deb", "--field", package, "Depends")
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    version = output("dpkg-deb", "--field", package, "Version")
    assert output(tmp_path / "root/usr/bin/cubesum", "--version") == f"cubesum {version}"
    assert (tmp_path / "root/usr/include/cubesum/cubesum.h").exists()


def completions(prefix: Path, *words: str) -> set[str]:
    script = (
        'source "$0"; COMP_WORDS=(cubesum "$@"); COMP_CWORD=$#; _cubesum; printf "%s\\n" "${COMPREPLY[@]}"'
    )
    return set(
        output("bash", "-c", script, prefix / "share/bash-completion/completions/cubesum", *words).split()
    )


def test_the_man_page_and_completion_know_all_that_help_does(prefix: Path) -> None:
    commands = [name.split() for name in command_names(output(PROGRAM, "--help"))]
    page = (prefix / "share/man/man1/cubesum.1").read_text().replace("\\-", "-")
    assert completions(prefix, "") == {words[0] for words in commands}
    assert completions(prefix, "openvm", "") == {words[1] for words in commands if words[0] == "openvm"}
    for words in ([], ["openvm"], *commands):
        options = set(
            re.findall(r"^  (?:-\w,|   ) (--[a-z-]+)", output(PROGRAM, *words, "--help"), re.MULTILINE)
        )
        assert [word for word in (*words, *options) if word not in page] == []
        assert completions(prefix, *words, "--") == options


def test_completion(prefix: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("proof.json").touch()
    assert completions(prefix, "--json", "p") == {"prove", "plan"}
    assert completions(prefix, "prove", "p") == completions(prefix, "openvm", "bench", "p") == {"proof.json"}
    assert completions(prefix, "bench", "pro") == {
        "proof.json",
        "product-ext",
        "product-mixed",
        "product-base",
    }
    assert completions(prefix, "bench", "--backend", "c") == {"cuda", "cpu"}
    assert completions(prefix, "bench", "--backend", "=", "cu") == {"cuda"}
    assert completions(prefix, "prove", "--threads", "") == set()
