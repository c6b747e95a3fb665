"""Sumcheck proofs of sums, constraints and lookups over arrays, on CPUs and GPUs."""

from ._commitment import Commitment, Evaluations, verify_opening
from ._context import Context, ContextDescription
from ._errors import Error, Failed, Invalid, Rejected
from ._key import Key, KeyTable, Verified, create_key
from ._library import core as _core
from ._library import string as _string
from ._proof import Proof
from ._prove import prove, verify
from ._session import Session
from ._statement import Columns, Lookup, Shape, Statement, Sum, Table

__all__ = [
    "Columns",
    "Commitment",
    "Context",
    "ContextDescription",
    "Error",
    "Evaluations",
    "Failed",
    "Invalid",
    "Key",
    "KeyTable",
    "Lookup",
    "Proof",
    "Rejected",
    "Session",
    "Shape",
    "Statement",
    "Sum",
    "Table",
    "Verified",
    "create_key",
    "prove",
    "verify",
    "verify_opening",
]

__version__: str = _string(_core.cubesum_version())

# Tracebacks and pickles then name no private module.
for _name in __all__:
    globals()[_name].__module__ = __name__
