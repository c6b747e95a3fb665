"""The structs and constants of include/cubesum. A class has its struct's name without `cubesum_`."""

from ctypes import (
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint,
    c_uint8,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)

MAX_COEFFICIENTS = 8
MAX_COLUMNS = 1 << 20
MAX_ROUND_COEFFICIENTS = 34
DIGEST_BYTES = 32
DEFAULT_MIN_BITS = 100
HOST, DEVICE = 0, 1

# An enumerator's value is its place in the tuple.
BACKENDS = ("auto", "cpu", "cuda")
FORMS = ("canonical", "montgomery")
NEXT_RULES = ("wrap", "repeat")
ORDERS = ("low", "high")
TYPES = ("base", "ext")

Expr = c_uint32


class Sized(Structure):
    """A struct that the caller fills, and that begins with its own size."""

    def __init__(self, **members: object) -> None:
        super().__init__(size=sizeof(self), **members)


class Error(Structure):
    _fields_ = (("status", c_int), ("shared", c_bool), ("message", c_char * 1024))


class Value(Structure):
    _fields_ = (("coefficients", c_uint64 * MAX_COEFFICIENTS),)


class Rows(Structure):
    _fields_ = (("first", c_uint64), ("run", c_uint64), ("stride", c_uint64), ("count", c_uint64))


class ContextOptions(Sized):
    _fields_ = (
        ("size", c_size_t),
        ("comm", c_void_p),
        ("backend", c_int),
        ("device", c_int),
        ("threads", c_int),
        ("stream", c_void_p),
        ("allocate", c_void_p),
        ("release", c_void_p),
        ("user", c_void_p),
        ("memory_limit", c_size_t),
        ("progress", c_void_p),
    )


class MpiOptions(Sized):
    _fields_ = (
        ("size", c_size_t),
        ("backend", c_int),
        ("transport", c_int),
        ("timeout_seconds", c_double),
        ("may_bind", c_bool),
        ("on_failure", c_void_p),
        ("user", c_void_p),
    )


class TableSpec(Sized):
    _fields_ = (("size", c_size_t), ("name", c_char_p), ("height", c_uint64), ("next", c_int))


class SumSpec(Sized):
    _fields_ = (("size", c_size_t), ("of", Expr), ("eq", POINTER(Value)), ("equals", POINTER(Value)))


class LookupSpec(Sized):
    _fields_ = (
        ("size", c_size_t),
        ("bus", c_char_p),
        ("values", POINTER(Expr)),
        ("value_count", c_size_t),
        ("count", Expr),
        ("max_count", POINTER(c_uint64)),
        ("free_count", c_bool),
    )


class Source(Sized):
    _fields_ = (
        ("size", c_size_t),
        ("origin", c_int),
        ("type", c_int),
        ("form", c_int),
        ("columns", c_size_t),
        ("data", c_void_p),
        ("row_stride", c_size_t),
        ("column_stride", c_size_t),
        ("seed", c_uint64),
        ("fill", c_void_p),
        ("user", c_void_p),
        ("rows", c_uint64),
    )


class Data(Sized):
    _fields_ = (
        ("size", c_size_t),
        ("sources", POINTER(Source)),
        ("source_count", c_size_t),
        ("commitment", c_char_p),
        ("commitment_bytes", c_size_t),
    )


# The library owns the structs from here on, so each stops after the last member that is read.


class FieldInfo(Structure):
    _fields_ = (("name", c_char_p), ("modulus", c_uint64), ("degree", c_uint), ("word_bytes", c_uint))


class ContextInfo(Structure):
    _fields_ = (
        ("backend", c_int),
        ("device", c_int),
        ("device_name", c_char_p),
        ("fallback", c_char_p),
        ("comm", c_char_p),
        ("rank", c_int),
        ("ranks", c_int),
        ("threads", c_int),
        ("cache_failure", c_char_p),
    )


class Proof(Structure):
    _fields_ = (
        ("bytes", POINTER(c_char)),
        ("byte_count", c_size_t),
        ("version", c_uint),
        ("field", c_int),
        ("order", c_int),
        ("statement_digest", c_uint8 * DIGEST_BYTES),
        ("binding", c_uint8 * DIGEST_BYTES),
        ("sums", POINTER(Value)),
        ("sum_count", c_size_t),
    )
