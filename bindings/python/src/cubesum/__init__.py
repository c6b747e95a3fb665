"""Sumcheck proofs of sums, constraints and lookups over arrays, on CPUs and GPUs."""

from ._arithmetic import compute, invert
from ._commitment import Commitment, Evaluations, verify_opening
from ._context import Context, ContextDescription
from ._errors import Error, Failed, Invalid, Rejected
from ._field import Field, Value
from ._key import Key, KeyTable, Verified, create_key
from ._library import core as _core
from ._library import string as _string
from ._multilinear import combine, eq_table, evaluate, fold
from ._polynomials import eq, evaluate_polynomial
from ._proof import Proof
from ._prove import check, prove, verify
from ._session import Session
from ._statement import (
    Columns,
    Constraint,
    Counts,
    HeightBound,
    Lookup,
    Periodic,
    Random,
    Shape,
    Statement,
    Sum,
    Table,
)
from ._transcript import SpongeState, Transcript

__all__ = [
    "Columns",
    "Commitment",
    "Constraint",
    "Context",
    "ContextDescription",
    "Counts",
    "Error",
    "Evaluations",
    "Failed",
    "Field",
    "HeightBound",
    "Invalid",
    "Key",
    "KeyTable",
    "Lookup",
    "Periodic",
    "Proof",
    "Random",
    "Rejected",
    "Session",
    "Shape",
    "SpongeState",
    "Statement",
    "Sum",
    "Table",
    "Transcript",
    "Value",
    "Verified",
    "check",
    "combine",
    "compute",
    "create_key",
    "eq",
    "eq_table",
    "evaluate",
    "evaluate_polynomial",
    "fold",
    "invert",
    "prove",
    "verify",
    "verify_opening",
]

__version__: str = _string(_core.cubesum_version())

# Tracebacks and pickles then name no private module.
for _name in __all__:
    globals()[_name].__module__ = __name__
