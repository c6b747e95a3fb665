import functools
import importlib.util
import os

import cubesum
import pytest


@functools.cache
def missing_for_gpu() -> str | None:
    with cubesum.Context() as context:
        if context.description.backend != "cuda":
            return f"no GPU: {context.description.fallback}"
    return next((f"no {name}" for name in ("torch", "cupy") if not importlib.util.find_spec(name)), None)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and (reason := missing_for_gpu()):
        (pytest.fail if os.environ.get("CUBESUM_REQUIRE_GPU") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUBESUM_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def cpu():
    with cubesum.Context(backend="cpu", threads=1) as context:
        yield context
