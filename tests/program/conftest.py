import random
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support", "jobs")


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test works in an empty folder, so its files have short relative names."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> random.Random:
    """Seeded by the test's name: each case has its own data, the same on every run."""
    return random.Random(request.node.name)
