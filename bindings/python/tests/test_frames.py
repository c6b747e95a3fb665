"""Data frames and Boolean arrays."""

import io

import cubesum
import numpy as np
import pandas as pd
import pytest
from cases import single
from cubesum import Columns, Invalid, Statement, Table


def proof(cpu, data, field="goldilocks"):
    return cubesum.prove(Statement(field, [Table("t", data, sums=["1"])]), context=cpu)


def test_a_frame_is_its_columns(cpu):
    plain = {"small": [-1, 2], "large": [2**63 + 1, 0], "flag": [1, 0], "kind": [7, 7]}
    for dtypes in (("int8", "uint64", "bool", "category"), ("Int64", "UInt64", "boolean", "object")):
        columns = {
            name: pd.array(np.array(plain[name], object), dtype)
            for name, dtype in zip(plain, dtypes, strict=True)
        }
        frame = pd.DataFrame(columns, index=["z", "a"])
        assert proof(cpu, frame) == proof(cpu, {**frame}) == proof(cpu, plain)
    witness = {name: Columns(column, witness=True) for name, column in plain.items()}
    assert proof(cpu, Columns(frame, witness=True)) == proof(cpu, witness)
    assert proof(cpu, {"c": frame[["small", "flag"]]}) == proof(cpu, {"c": [[-1, 1], [2, 0]]})


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        *(
            (
                pd.DataFrame({"a": pd.array([1, None], dtype)}),
                'data "a": row 1, column a: is masked or missing',
            )
            for dtype in ("Int64", "UInt8", "boolean", "float64", "object", "category")
        ),
        (pd.DataFrame({"a": pd.array([1, pd.NA], object)}), "row 1, column a: is masked or missing"),
        (pd.read_csv(io.StringIO("a,b\n1,2\n3,\n")), "row 1, column b: is masked or missing"),
        (pd.DataFrame({"a": [1.5]}), "holds float64"),
        (pd.DataFrame({"a": ["x"]}), "row 0, column a: must be an integer, not 'x'"),
        (pd.DataFrame({"a": pd.to_datetime(["2020-01-01"])}), "holds datetime64"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), 'has two columns named "a"'),
        (pd.DataFrame([[1, 2]]), 'data "0": must be a string'),
    ],
)
def test_bad_frames(cpu, frame, message):
    with pytest.raises(Invalid, match=message):
        proof(cpu, frame)


def test_booleans_are_0_and_1(cpu):
    flags = np.array([[True, False], [False, True], [True, True]])
    arrays = (flags, flags.tolist(), flags.astype(object), np.asfortranarray(flags), flags.astype(int))
    assert len({cubesum.prove(single(array), context=cpu) for array in arrays}) == 1
