"""Loading libcubesum, calling it, and owning its objects."""

from collections.abc import Callable
from ctypes import CDLL, POINTER, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

from . import _structs as c
from ._errors import BY_STATUS, Failed, Invalid

FOLDER = Path(__file__).parent

_OUT, _VALUES, _SIZES = POINTER(c_void_p), POINTER(c.Value), POINTER(c_size_t)

# Each of these also takes an error, and returns a status.
_FALLIBLE: dict[str, list[type]] = {
    "builder_status": [c_void_p],
    "comm_agree": [c_void_p, c_int],
    "context_create": [_OUT, POINTER(c.ContextOptions)],
    "context_rows": [c_void_p, POINTER(c.Rows), c_int, c_uint64],
    "proof_decode": [_OUT, c_char_p, c_size_t],
    "prove": [c_void_p, _OUT, c_void_p, POINTER(c.Data)],
    "session_bind": [c_void_p, _VALUES],
    "session_evaluations": [c_void_p, _VALUES, c_size_t],
    "session_from_statement": [c_void_p, _OUT, c_void_p, POINTER(c.Data)],
    "session_next_evaluations": [c_void_p, _VALUES, _SIZES, _SIZES, c_size_t],
    "session_polynomial": [c_void_p, _VALUES, _SIZES, c_size_t],
    "session_sum": [c_void_p, _VALUES, c_size_t],
    "statement_add_lookup": [c_void_p, POINTER(c.LookupSpec)],
    "statement_add_public": [c_void_p, c_char_p, _VALUES],
    "statement_add_sum": [c_void_p, POINTER(c.SumSpec)],
    "statement_add_table": [c_void_p, _OUT, POINTER(c.TableSpec)],
    "statement_add_zero": [c_void_p, c.Expr],
    "statement_create": [_OUT, c_int, c_int],
    "statement_finish": [c_void_p],
    "statement_prepare": [c_void_p, c_void_p],
    "statement_set_lookup_pow_bits": [c_void_p, c_uint],
    "statement_set_min_bits": [c_void_p, c_uint],
    "statement_set_skip": [c_void_p, c_uint],
    "verify": [c_void_p, c_void_p, c_void_p, POINTER(c.Data)],
}

_OTHERS: dict[str, tuple[type | None, list[type]]] = {
    "comm_destroy": (None, [c_void_p]),
    "context_describe": (POINTER(c.ContextInfo), [c_void_p]),
    "context_destroy": (None, [c_void_p]),
    "expr_column": (c.Expr, [c_void_p, c_char_p, c_int]),
    "expr_define": (c.Expr, [c_void_p, c.Expr, c.Expr]),
    "expr_let": (c.Expr, [c_void_p, c_char_p]),
    "expr_parse": (c.Expr, [c_void_p, c_char_p]),
    "field_describe": (POINTER(c.FieldInfo), [c_int]),
    "proof_destroy": (None, [c_void_p]),
    "session_destroy": (None, [c_void_p]),
    "session_rounds": (c_uint, [c_void_p]),
    "statement_destroy": (None, [c_void_p]),
    "version": (c_char_p, []),
}


def _load() -> CDLL:
    library = CDLL(str(FOLDER / "libcubesum.so.1"))
    fallible = {name: (c_int, [*arguments, POINTER(c.Error)]) for name, arguments in _FALLIBLE.items()}
    for name, (result, arguments) in (fallible | _OTHERS).items():
        function = getattr(library, f"cubesum_{name}")
        function.restype, function.argtypes = result, arguments
    return library


core = _load()


def call(function: Callable[..., int], *arguments: object, error: c.Error | None = None) -> None:
    """Calls a function that takes an error last, and raises that error."""
    error = error or c.Error()
    if status := function(*arguments, error):
        failure = BY_STATUS.get(status, Failed)(error.message.decode(errors="replace"))
        failure.shared = error.shared
        raise failure


class Handle:
    """Owns one object of the library, which a call creates in `out`."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.out = c_void_p()

    @property
    def pointer(self) -> c_void_p:
        if not self.out:
            raise Invalid(f"the {self.kind} is closed")
        return self.out

    def close(self) -> None:
        pointer, self.out = self.out, c_void_p()
        getattr(core, f"cubesum_{self.kind}_destroy")(pointer)
