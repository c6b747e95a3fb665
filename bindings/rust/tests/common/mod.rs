//! Seeded inputs, and the plain arithmetic that results are compared with.
#![allow(dead_code)] // each test file uses a part

pub mod digits;
pub mod segment;
pub mod team;

use cubesum::*;
use std::fmt::Debug;
use std::process::Command;
use std::{env, fs};

/// Runs a generic test in each field.
#[macro_export]
macro_rules! in_each_field {
    ($test:ident($($argument:expr),*)) => {
        $test::<cubesum::BabyBear>($($argument),*).unwrap();
        $test::<cubesum::KoalaBear>($($argument),*).unwrap();
        $test::<cubesum::Goldilocks>($($argument),*).unwrap();
    };
}

pub fn cpu() -> Context {
    Context::builder().backend(Backend::Cpu).threads(1).build().unwrap()
}

pub fn word<F: Field>(integer: u64) -> F::Word {
    (integer % F::MODULUS).try_into().ok().unwrap()
}

pub fn words<F: Field>(seed: u64, count: usize) -> Vec<F::Word> {
    let mix = |index: u64| (index ^ seed << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    (1..=count as u64).map(|index| word::<F>(mix(index))).collect()
}

pub fn values<F: Field>(seed: u64, count: usize) -> Vec<Value<F>> {
    let mut sponge = Sponge::new();
    sponge.observe(&[Value::new(seed)]);
    (0..count).map(|_| sponge.sample()).collect()
}

pub fn lifted<F: Field>(words: &[F::Word]) -> Vec<Value<F>> {
    words.iter().map(|&word| Value::new(word.into())).collect()
}

pub fn flattened<F: Field>(values: &[Value<F>]) -> Vec<F::Word> {
    values.iter().copied().flat_map(Value::words).collect()
}

pub fn room_for<F: Field>(values: usize) -> Vec<F::Word> {
    vec![F::Word::default(); values * F::DEGREE]
}

pub fn evaluate<F: Field>(coefficients: &[Value<F>], x: Value<F>) -> Value<F> {
    coefficients.iter().rev().fold(Value::ZERO, |value, &coefficient| value * x + coefficient)
}

pub fn eq<F: Field>(point: &[Value<F>], row: usize) -> Value<F> {
    point.iter().enumerate().map(|(bit, &x)| if row >> bit & 1 == 1 { x } else { Value::ONE - x }).product()
}

pub fn multilinear<F: Field>(column: &[Value<F>], point: &[Value<F>]) -> Value<F> {
    column.iter().enumerate().map(|(row, &value)| value * eq(point, row)).sum()
}

pub fn point_of<F: Field>(challenges: &[Value<F>], order: Order) -> Vec<Value<F>> {
    match order {
        Order::High => challenges.iter().rev().copied().collect(),
        _ => challenges.to_vec(),
    }
}

/// Rows (n, n^2).
pub fn squares_in<F: Field>(rows: Rows) -> Vec<F::Word> {
    rows.indices().flat_map(|n| [word::<F>(n), word::<F>(n * n)]).collect()
}

/// A witness of such rows, and the sum of the squares.
pub fn witnessed_squares<F: Field>(order: Order, height: u64) -> Result<Statement<F>> {
    let mut statement = Statement::builder(order);
    statement.set_slabs(4)?;
    let table = statement.add_table(TableSpec::new("squares", height))?;
    let (n, square) = (table.witness_column("n")?, table.witness_column("square")?);
    table.add_zero(n * n - square)?;
    table.add_zero(table.is_transition() * (n.next() - n - 1))?;
    table.add_sum(Sum::new(square))?;
    statement.build()
}

/// What `cubesum prove` or `cubesum keygen` writes for a statement file. Each test has a name of its own.
pub fn made_by_the_program(command: &str, name: &str, statement: &str) -> Vec<u8> {
    let built = concat!(env!("CARGO_MANIFEST_DIR"), "/../../build/cubesum");
    let program = env::var("CUBESUM_PROGRAM").unwrap_or(built.into());
    let [file, output] =
        ["json", command].map(|ending| format!("{}/{name}.{ending}", env!("CARGO_TARGET_TMPDIR")));
    fs::write(&file, statement).unwrap();
    let run =
        Command::new(program).args([command, &file, "-o", &output]).output().expect("the program is built");
    assert!(run.status.success(), "{run:?}");
    fs::read(output).unwrap()
}

#[track_caller]
pub fn assert_error<T: Debug>(outcome: Result<T, Error>, kind: ErrorKind, part: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.message().contains(part), "{error:?}");
}
