"""Loading libcubesum, calling it, and owning its objects."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from . import _declarations
from ._errors import Error, Failed, Invalid, Rejected

CData: TypeAlias = Any  # a pointer, array or struct of cffi

FOLDER = Path(__file__).parent
ffi = _declarations.ffi


def load(path: Path) -> Any:
    """cffi would unload the library with its last reference, under the threads that it has started."""
    return ffi.dlopen(str(path), os.RTLD_NOW | os.RTLD_NODELETE)


core = load(FOLDER / "libcubesum.so.1")


def _enumerators(enum: str) -> tuple[str, ...]:
    """The last word of each name, at the place of its value: ("low", "high") for cubesum_order."""
    names = ffi.typeof(enum).elements
    return tuple(names[value].rpartition("_")[2].lower() for value in range(len(names)))


BACKENDS = _enumerators("cubesum_backend")
FORMS = _enumerators("cubesum_form")
HASHES = _enumerators("cubesum_hash")
NEXT_RULES = _enumerators("cubesum_next")
ORDERS = _enumerators("cubesum_order")
SPONGES = _enumerators("cubesum_sponge")
TYPES = _enumerators("cubesum_type")

_BY_STATUS: dict[int, type[Error]] = {
    core.CUBESUM_REJECTED: Rejected,
    core.CUBESUM_INVALID: Invalid,
    core.CUBESUM_FAILED: Failed,
}


def status_of(failure: BaseException) -> int:
    statuses = (status for status, kind in _BY_STATUS.items() if isinstance(failure, kind))
    return next(statuses, int(core.CUBESUM_FAILED))


def sized(struct: str, **members: object) -> CData:
    """A struct that begins with its own size. The caller keeps alive what its members point to."""
    return ffi.new(f"{struct} *", {"size": ffi.sizeof(struct), **members})


def string(given: CData) -> str:
    return str(ffi.string(given), errors="replace")


def call(function: Callable[..., int], *arguments: object, error: CData = None) -> None:
    """Calls a function that takes an error last, and raises that error."""
    error = error or ffi.new("cubesum_error *")
    if status := function(*arguments, error):
        failure = _BY_STATUS.get(status, Failed)(string(error.message))
        failure.shared = error.shared
        raise failure


class Handle:
    """Owns one object of the library, which a call creates in `out`."""

    def __init__(self, kind: str, library: Any = core) -> None:
        self.kind = kind
        self.out: CData = ffi.new(f"cubesum_{kind} **")
        # Not in `close`, which the garbage collector may call while cffi is looking up this very function.
        self._destroy = getattr(library, f"cubesum_{kind}_destroy")

    @property
    def is_open(self) -> bool:
        return bool(self.out[0])

    @property
    def pointer(self) -> CData:
        if not self.is_open:
            raise Invalid(f"the {self.kind} is closed")
        return self.out[0]

    def close(self) -> None:
        pointer, self.out[0] = self.out[0], ffi.NULL
        self._destroy(pointer)
