"""The runs c[0] to c[k-1] in a list of names, which a statement file declares as "c[k]"."""

from collections.abc import Container
from dataclasses import dataclass

from ._errors import Invalid


@dataclass(frozen=True)
class Run:
    name: str
    first: int  # in the list
    length: int | None  # none for a name by itself

    @property
    def index(self) -> int | slice:
        return self.first if self.length is None else slice(self.first, self.first + self.length)

    @property
    def declaration(self) -> str:
        if self.length is not None:
            return f"{self.name}[{self.length}]"
        if "[" in self.name:
            raise Invalid(f'a file can declare "{self.name}" only in a run from index 0 on; rename it')
        return self.name


def runs_of(names: list[str], taken: Container[str] = ()) -> list[Run]:
    """No run gets a name that is `taken`: its names then stand by themselves."""
    runs: list[Run] = []
    first = 0
    while first < len(names):
        stem, length = names[first].removesuffix("[0]"), 0
        while stem not in taken and names[first + length : first + length + 1] == [f"{stem}[{length}]"]:
            length += 1
        runs.append(Run(stem, first, length) if length else Run(names[first], first, None))
        first += length or 1
    return runs
