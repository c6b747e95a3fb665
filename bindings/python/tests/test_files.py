"""Loading and saving statements, against the program."""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path

import cubesum
import numpy as np
import program
import pytest
from cases import DEGREE, FIELDS, MODULUS, example, single, with_witness, words
from cubesum import Columns, HeightBound, Invalid, Random, Shape, Statement, Table

import support
from manual import snippets
from support import STATEMENT


def document(*sources, field="koalabear", **table):
    table = {"name": "t", "data": list(sources), "sums": [{"of": "1"}], **table}
    return {"version": 1, "field": field, "tables": [table]}


def every_source(field):
    degree, has_montgomery_form = DEGREE[field], field != "goldilocks"
    np.save("a.npy", np.asfortranarray(np.arange(-5, 5, dtype=">i2").reshape(5, 2)))
    np.save("e.npy", words(field, 5, 2, degree))
    words(field, 15).tofile("raw.bin")
    rows = "".join(f'row {n};"{n}";0x{n}f;-{n}\r\n' for n in range(5))
    Path("excel.CSV").write_text(f"\ufeffsep=;\r\nA title\r\nlabel;q;p;r\r\n# a comment\r\n{rows};;;\r\n")
    Path("named.tsv").write_text("\tu\tv\n" + "".join(f"{n}\t{n}\t{n * n}\n" for n in range(5)))
    return [
        {"values": [[n, f"-0X{n}a", f"+0{n}"] for n in range(5)], "columns": ["x", "y[2]"]},
        {"values": [[[n] * degree] for n in range(5)], "columns": ["z"], "type": "ext"},
        {"file": "a.npy", "columns": ["a[1]", "b"]},
        {"file": "e.npy", "columns": ["e[2]"], "type": "ext"},
        {"file": "raw.bin", "columns": ["w[3]"], "layout": "column-major"},
        {
            "file": "raw.bin",
            "columns": ["m", "n[2]"],
            "form": "montgomery" if has_montgomery_form else "canonical",
        },
        {"file": "excel.CSV", "columns": ["p", "q", "r"]},
        {"file": "named.tsv"},
        {"random": str(2**64 - 1), "rows": "5", "columns": ["f", "g[2]", "h"]},
        {"periodic": [[1, "-0x2", 3], [0, 5, 6]], "columns": ["k", "l[2]"], "type": "base"},
        {"random": 3, "rows": 5, "columns": ["i[2]", "j"], "type": "ext"},
    ]


def expect_the_programs_proof(cpu, written):
    """Of the loaded statement, and of the file that it saves."""
    expected, statement = support.prove(written, "--threads", 1), Statement.load(STATEMENT)
    assert bytes(cubesum.prove(statement, context=cpu)) == expected
    statement.save("copy/saved.json")
    assert support.try_prove("--threads", 1, statement="copy/saved.json").status == 0
    assert Path(support.PROOF).read_bytes() == expected
    return statement


@pytest.mark.parametrize("has_witness", [False, True])
@pytest.mark.parametrize("field", FIELDS)
def test_every_source(cpu, field, has_witness):
    sources = every_source(field)
    for source in sources[::2]:
        source["witness"] = has_witness and "periodic" not in source
    expect_the_programs_proof(cpu, document(*sources, field=field, sums=[{"of": "k + l[0] * l[1]' * x"}]))


def test_a_name_beside_an_array_of_that_name(cpu):
    sources = [{"values": [[1, 2]], "columns": ["c[2]"]}, {"values": [[3]], "columns": ["c"]}]
    statement = expect_the_programs_proof(cpu, document(*sources))
    assert list(statement.tables[0].data) == ["c[0]", "c[1]", "c"]


def test_every_key(cpu):
    written = program.document(replace(with_witness(example("goldilocks", "high")), skip=2, hash="poseidon2"))
    written["tables"][2] |= {"min_rows": "0x10", "max_rows": 99}
    statement = expect_the_programs_proof(cpu, written)
    assert statement.tables[2].data["n"].array.tolist() == list(range(70))
    assert (statement.publics["k"], statement.tables[2].min_rows) == (-7, 16)


def test_height_bounds_are_kept(cpu):
    bounds = [{"weights": {"t": "0x10"}, "below": str(2**64 - 1)}, {"weights": {}, "below": 1}]
    written = document({"values": [[1]], "columns": ["a"], "witness": True}) | {"height_bounds": bounds}
    statement = expect_the_programs_proof(cpu, written)  # which has the digest of its key
    assert statement.height_bounds == [HeightBound({"t": 16}, 2**64 - 1), HeightBound({}, 1)]


@pytest.mark.parametrize("text", snippets("docs/statements.md", "json"), ids=lambda _: "")
def test_the_manuals_statements(cpu, text):
    expect_the_programs_proof(cpu, json.loads(text))


def test_empty_sources(cpu):
    Path("t.csv").write_text("b,c\n")
    Path("t.bin").touch()
    np.save("t.npy", np.empty((0, 2, 4), int))
    sources = [
        {"values": [], "columns": ["a"]},
        {"file": "t.csv"},
        {"file": "t.bin", "columns": ["d[2]"]},
        {"file": "t.npy", "columns": ["e[2]"], "type": "ext"},
        {"random": 1, "rows": 0, "columns": ["r"]},
    ]
    written = document(*sources, min_rows=0, sums=[{"of": "a", "eq": []}])
    written["tables"].append(document({"values": [[1]], "columns": ["a"]}, name="u")["tables"][0])
    expect_the_programs_proof(cpu, written)


@pytest.mark.parametrize("heights", [({"rows": 4}, {}), ({}, {"min_rows": 4, "max_rows": "4"})])
def test_counted_weights(cpu, heights):
    uses = [{"bus": "b", "values": ["v"], "count": "w", "free_count": True}]
    weights = {"values": [[[1, 2, 3, 4]], [7]], "columns": ["w"], "type": "ext", "witness": True}
    written = document({"values": [[3], [3]], "columns": ["v"]}, weights, lookups=uses)
    counts = {"counts": True, "columns": ["n[2]"], "type": "ext", "witness": True, **heights[0]}
    lookups = [{"bus": bus, "values": ["row_index"], "count": f"-n[{i}]"} for i, bus in enumerate("ab")]
    written["tables"] += document(counts, name="u", lookups=lookups, **heights[1])["tables"]
    expect_the_programs_proof(cpu, written | {"lookup_pow_bits": 4})
    assert Statement.load(STATEMENT, witness=False).tables[1].data["n"].array.columns == 2


def test_a_verifiers_copy(cpu):
    statement = with_witness(example())
    key, proof = cubesum.create_key(statement, context=cpu), cubesum.prove(statement, context=cpu)
    with_witness(example(), hide=True).save("shapes.json")
    statement.save("whole.json")
    for table in json.loads(Path("whole.json").read_text())["tables"]:
        for source in table["data"]:
            if source.get("witness"):
                os.remove(source["file"])
    for loaded in (Statement.load("shapes.json"), Statement.load(Path("whole.json"), witness=False)):
        assert loaded.tables[0].data["c"].array == Shape(3)
        assert cubesum.create_key(loaded, context=cpu) == key
        cubesum.verify(loaded, proof, context=cpu)
    assert support.run("keygen", "shapes.json", "-o", "out.key", *support.CPU).status == 0
    assert Path("out.key").read_bytes() == bytes(key)
    with pytest.raises(Invalid, match="cannot be read"):
        Statement.load("whole.json")


def test_random_rows_are_never_held():
    support.write(document({"random": 1, "rows": 2**36, "columns": ["a"]}))
    assert Statement.load(STATEMENT).tables[0].data == {"a": Random(1, 2**36)}


@pytest.mark.parametrize(
    ("text", "content"),
    [
        (json.dumps(document({"file": "t.csv"})), "a,b\n1,2\n3,1.0\n"),
        (json.dumps(document({"file": "t.csv", "columns": ["a", "b"]})), "0,1\n5,6\n"),
        (json.dumps(document({"file": "t.bin", "columns": ["a"]})), "1,2\n3,4\n"),
        (json.dumps(document({"file": "t.bin", "columns": ["a"], "layout": "row-major"})), "\x7f" * 4),
        (json.dumps(document({"file": "t.npy", "columns": ["a"]})), "no array"),
        (json.dumps(document({"file": "gone.csv"})), ""),
        (json.dumps(document({"values": [[MODULUS["koalabear"]]], "columns": ["a"]})), ""),
        (json.dumps(document({"values": [[1]], "columns": ["a"]}, zeros=["a"])), ""),
        (json.dumps(document({"values": [[1]], "columns": ["a"]}, zero=["b"])), ""),
        ('{"version": 1, "version": 1}', ""),
        ('{"tables": [7, {"data": [null]}]}', ""),
    ],
)
def test_the_programs_refusals(text, content):
    for ending in ("csv", "bin", "npy"):
        Path(f"t.{ending}").write_text(content)
    Path(STATEMENT).write_text(text)
    with pytest.raises(Invalid) as caught:
        Statement.load(STATEMENT)
    assert support.try_prove().messages == [f"cubesum: {caught.value}"]


def test_names_stay_text(cpu):
    name = '../"é"\n/x'
    statement = Statement("babybear", [Table(name, {"c[0]": [1], "c[1]": [True]}, sums=["c[1]"])])
    statement.save("a b.json")
    assert sorted(os.listdir()) == ["a b.0.npy", "a b.json"]
    assert cubesum.prove(Statement.load("a b.json"), context=cpu) == cubesum.prove(statement, context=cpu)


def test_nothing_is_replaced_unasked(cpu):
    first, second = single([1], sums=["c"]), single([2], sums=["c"])
    first.save("s.json")
    before = support.folder_contents()
    for path, taken in (("s.json", "s.json"), ("s.txt", "s.0.npy")):
        with pytest.raises(Invalid, match=f"{taken}: exists; give overwrite=True"):
            second.save(path)
        assert support.folder_contents() == before
    second.save("s.json", overwrite=True)
    assert cubesum.prove(Statement.load("s.json"), context=cpu).sums[0] == 2
    assert sorted(os.listdir()) == ["s.0.npy", "s.json"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (Table("u", {"c": [0.5]}), 'table "u": data "c": row 0'),
        (Table("u", {"c": [1]}, sums=["d"]), 'table "u": sums'),
        (Table("u", {"c": Shape()}), 'table "u": data "c": must be an array'),
        (Table("u", {"c": [1]}, rows=2), "has 1 of 2 rows"),
        (Table("u", {"c[1]": [1]}), "only in a run from index 0"),
        (Table("u", {"c": Columns([1], form="montgomery")}), "no Montgomery form"),
    ],
)
def test_a_refusal_leaves_the_old_files(table, message):
    single([1]).save("s.json")
    before = support.folder_contents()
    with pytest.raises(Invalid, match=message):
        Statement("goldilocks", [*single([2]).tables, table]).save("s.json", overwrite=True)
    assert support.folder_contents() == before and len(os.listdir()) == 2


def test_a_late_failure_leaves_the_old_files(monkeypatch):
    single([1]).save("s.json")
    before, touch = support.folder_contents(), Path.touch

    def fail_at_the_statement(path, **options):
        if path.name == "s.json":
            raise OSError("the disk is full")
        touch(path, **options)

    monkeypatch.setattr(Path, "touch", fail_at_the_statement)
    with pytest.raises(OSError, match="full"):
        single([2]).save("s.json", overwrite=True)
    assert support.folder_contents() == before


def test_bad_paths():
    os.mkdir("folder")
    for path in (3, "a\0b", "folder", ""):
        with pytest.raises(Invalid):
            Statement.load(path)
        with pytest.raises(Invalid):
            single([1]).save(path, overwrite=True)


def test_the_package_brings_the_program(cpu):
    (statement := example(kind="zero")).save(STATEMENT)
    line = support.command("prove", STATEMENT, "-o", support.PROOF, *support.CPU, ranks=2)
    line[line.index(support.PROGRAM)] = str(Path(sys.executable).with_name("cubesum"))
    assert support.execute(line).status == 0
    assert Path(support.PROOF).read_bytes() == bytes(cubesum.prove(statement, context=cpu))
