import os
import random
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("agreement", "key_agreement", "sabotage", "support")

from support import CUDA, run  # noqa: E402 (only later imports have their asserts rewritten)


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """No test reads or fills the user's cache of compiled code."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUBESUM_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def gpu(shared_cache: None) -> None:
    result = run("bench", "product-base", "--vars", 1, *CUDA)
    if result.status == 3 and "CUBESUM_REQUIRE_GPU" not in os.environ:
        pytest.skip(result.stderr.strip())
    assert result.status == 0, result.stderr


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test works in an empty folder, so its files have short relative names."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_openmp_settings(monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("OMP_NUM_THREADS", "OMP_PLACES", "OMP_PROC_BIND"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> random.Random:
    """Seeded by the test's name: each case has its own data, the same on every run."""
    return random.Random(request.node.name)
