mod common;

use common::*;
use cubesum::*;

const FILE: &str = r#"{
  "version": 1, "field": "goldilocks", "order": "high", "skip": SKIP, "lookup_pow_bits": 4, "publics": {"start": 1},
  "tables": [
    {"name": "fib", "next": "repeat",
     "data": [{"values": [[1, 1], [1, 2], [2, 3], [3, 5], [5, 8]], "columns": ["a", "b"]}],
     "let": {"total": "a + b"},
     "sums": [{"of": "a * b", "equals": 64}, {"of": "total", "eq": [1, 1, 0]}],
     "zero": ["is_first * (a - start)", "is_transition * (b' - total)"],
     "lookups": [{"bus": "small", "values": ["a"], "count": "1", "max_count": 1}]},
    {"name": "small", "data": [{"values": [[1, 2], [2, 1], [3, 1], [5, 1]], "columns": ["v", "uses"]}],
     "lookups": [{"bus": "small", "values": ["v"], "count": "-uses"}]}
  ]}"#;

const FIB: [u64; 10] = [1, 1, 1, 2, 2, 3, 3, 5, 5, 8];
const SMALL: [u64; 8] = [1, 2, 2, 1, 3, 1, 5, 1];

/// The same as `FILE`.
fn statement(skip: u32) -> Result<Statement<Goldilocks>> {
    let mut statement = Statement::builder(Order::High);
    statement.set_skip(skip)?;
    statement.set_lookup_pow_bits(4)?;
    statement.add_public("start", Value::ONE)?;

    let fib = statement.add_table(TableSpec::new("fib", 5).next(Next::Repeat))?;
    let (a, b) = (fib.column("a"), fib.column("b"));
    let total = fib.define("total", a + b);
    fib.add_sum(Sum::new(a * b).equals(Value::new(64)))?;
    fib.add_sum(Sum::new(total).eq_point(&[Value::ONE, Value::ONE, Value::ZERO]))?;
    fib.add_zero(fib.parse("is_first * (a - start)"))?;
    fib.add_zero(fib.is_transition() * (b.next() - total))?;
    fib.add_lookup(Lookup::new("small", &[a], fib.constant(1)).max_count(1))?;

    let small = statement.add_table(TableSpec::new("small", 4))?;
    let (value, uses) = (small.column("v"), small.column("uses"));
    small.add_lookup(Lookup::new("small", &[value], -uses))?;
    statement.build()
}

fn data(fib: &[u64]) -> Data<'_, Goldilocks> {
    Data::new().columns(Columns::row_major(fib, 2)).columns(Columns::row_major(&SMALL, 2))
}

#[test]
fn proofs_are_the_programs_byte_for_byte() -> Result<()> {
    for skip in [0, 2] {
        let bytes = made_by_the_program("prove", "statement", &FILE.replace("SKIP", &skip.to_string()));
        let (context, statement) = (cpu(), statement(skip)?);
        assert_eq!(statement.prove(&context, &data(&FIB))?.bytes(), bytes);
        statement.verify(&context, &Proof::decode(&bytes)?, &data(&FIB))?;
    }
    Ok(())
}

#[test]
fn what_is_false_is_rejected() -> Result<()> {
    let (context, statement, mut wrong) = (cpu(), statement(0)?, FIB);
    let proof = statement.prove(&context, &data(&FIB))?;
    assert_eq!(proof.sums(), [Value::new(64), Value::new(8)]);
    assert!(statement.soundness()? > 100.0);

    wrong[8] = 4; // no constraint reads the last a
    assert_error(
        statement.prove(&context, &data(&wrong)),
        ErrorKind::Rejected,
        "bus \"small\" is not balanced",
    );
    assert_error(statement.verify(&context, &proof, &data(&wrong)), ErrorKind::Rejected, "");
    assert_error(Proof::<Goldilocks>::decode(&proof.bytes()[..100]), ErrorKind::Rejected, "");
    assert_error(Proof::<BabyBear>::decode(proof.bytes()), ErrorKind::Rejected, "another field");
    Ok(())
}

#[test]
fn a_verifier_without_tables_gets_the_point_to_open() -> Result<()> {
    for (skip, skipping_rounds) in [(0, 0), (2, 2)] {
        let statement = statement(skip)?;
        let proof = statement.prove(&cpu(), &data(&FIB).commitment(b"root"))?;
        let challenges = statement.verify_rounds(&proof, b"root")?;
        let first_column = lifted(&FIB.into_iter().step_by(2).collect::<Vec<_>>());
        let plain =
            (skip == 0).then(|| multilinear(&first_column, &point_of(&challenges.sumcheck, Order::High)));
        assert_eq!(proof.evaluations().first(), plain.as_ref());
        assert_eq!(challenges.skipping.len(), skipping_rounds);
        assert_eq!(proof.skipping_evaluations().is_empty(), skip == 0);
        assert_error(statement.verify_rounds(&proof, b"other"), ErrorKind::Rejected, "");
    }
    Ok(())
}

#[test]
fn a_weight_and_a_low_floor_must_be_asked_for() -> Result<()> {
    let weighted = |is_free: bool, min_bits: u32| {
        let mut statement = Statement::<Goldilocks>::builder(Order::Low);
        statement.set_min_bits(min_bits)?;
        let table = statement.add_table(TableSpec::new("t", 3))?;
        let lookup = Lookup::new("b", &[], table.column("n"));
        table.add_lookup(if is_free { lookup.free_count() } else { lookup })?;
        let half = u64::MAX / 2 - (1 << 31) + 1; // (p - 1) / 2
        statement.build()?.prove(&cpu(), &Data::new().columns(Columns::row_major(&[half, half, 1], 1)))
    };
    weighted(true, 100)?;
    assert_error(weighted(false, 100), ErrorKind::Invalid, "could wrap");
    assert_error(weighted(true, 128), ErrorKind::Invalid, "below the floor of 128");
    Ok(())
}
