"""Writing several files of one folder, all or none."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from ._errors import Invalid


class Staging:
    """Files wait in a hidden folder beside their places. The last one to be created refers to the others."""

    def __init__(self, cleanup: ExitStack, folder: Path, overwrite: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._overwrite = folder, overwrite
        self._hidden = Path(
            cleanup.enter_context(tempfile.TemporaryDirectory(prefix=".cubesum-", dir=folder))
        )
        self._names: list[str] = []

    def check(self, name: str) -> None:
        place = self._folder / name
        if place.exists() and not place.is_file():
            raise Invalid(f"{place}: is not a regular file")
        if os.path.lexists(place) and not self._overwrite:
            raise Invalid(f"{place}: exists; give overwrite=True to replace it")

    @contextmanager
    def create(self, name: str) -> Iterator[BinaryIO]:
        self.check(name)
        with (self._hidden / name).open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        self._names.append(name)

    def publish(self) -> None:
        """The last file goes first and comes last, so not even a crash leaves it beside another's tables."""
        replaced = Path(tempfile.mkdtemp(dir=self._hidden))
        with ExitStack() as undo:
            for name in reversed(self._names):
                if self._overwrite and os.path.lexists(place := self._folder / name):
                    undo.callback(place.rename(replaced / name).replace, place)
            for name in self._names:
                (place := self._folder / name).touch(exist_ok=False)  # renaming would replace a newcomer
                undo.callback(place.unlink)
                (self._hidden / name).replace(place)
            undo.pop_all()
