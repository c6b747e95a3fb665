//! Safe code cannot make the library read beyond what it lent.

mod common;

use common::*;
use cubesum::ErrorKind::Invalid;
use cubesum::*;

type F = BabyBear;

fn start(table: Table<'_, F>) -> Result<()> {
    Session::builder().table(table).build(&cpu()).map(drop)
}

#[test]
fn columns_of_the_wrong_size_are_refused() {
    let words = [1; 8];
    let strided = |rows, row_stride, column_stride| {
        Columns::strided(&words, Layout { rows, columns: 2, row_stride, column_stride })
    };
    start(Table::new(4).columns(strided(4, 2, 1))).unwrap();
    for (columns, part) in [
        (Columns::column_major(&words, 3), "not whole rows"),
        (Columns::column_major(&words, 0), "not whole rows"),
        (Columns::column_major(&words, 4), "rows"),
        (Columns::column_major(&words, 1), "rows"),
        (Columns::column_major(&[], 1), ""),
        (Columns::row_major(&words, 2).extension(), "rows"),
        (strided(4, 2, 2), "does not fit"),
        (strided(4, usize::MAX, 1), "does not fit"),
        (strided(4, 0, 1), "too short"),
        (strided(4, 1, 0), "too short"),
        (strided(0, 2, 1), ""),
        (Columns::column_major(&[1, 2, 3, u32::MAX], 1), "not below p"),
    ] {
        assert_error(start(Table::new(4).columns(columns)), Invalid, part);
    }
}

#[test]
fn a_trees_leaves_must_match_its_shape() {
    let words = [1; 8];
    for (height, denominators) in [(9, 1), (8, 2)] {
        let tree = Tree::<F>::new(
            height,
            Columns::column_major(&words, 1),
            Columns::column_major(&words, denominators),
        );
        assert_error(Gkr::new().tree(tree).prove(&mut cpu(), &mut Sponge::new()), Invalid, "");
    }
    assert_error(Gkr::<F>::new().tree(Tree::shape(8, 1)).prove(&mut cpu(), &mut Sponge::new()), Invalid, "");
}

#[test]
fn a_claims_arrays_must_have_their_lengths() -> Result<()> {
    let builder = Builder::<F>::new();
    let program = builder.compile(&[builder.column("a") * builder.public("k")])?;
    let whole = Claim::new(&program).publics(&[Value::ONE]);
    for (claim, part) in [
        (Claim::new(&program), "publics must have 1 values, not 0"),
        (whole.clone().weights(&[]), "weights must have 1 values, not 0"),
        (whole.clone().eq_point(&[Value::ONE]), "eq point must have 2 values, not 1"),
    ] {
        assert_error(start(Table::new(4).columns(Columns::random(1, 1)).claim(claim)), Invalid, part);
    }
    assert_error(
        start(Table::new(4).columns(Columns::random(1, 1).extension()).claim(whole)),
        Invalid,
        "column",
    );
    Ok(())
}

#[test]
fn indices_and_rounds_beyond_the_session_are_refused() -> Result<()> {
    let context = cpu();
    let mut session =
        Session::<F>::builder().table(Table::new(2).columns(Columns::random(1, 1))).build(&context)?;
    assert_error(session.sum(0), Invalid, "claim");
    assert_error(session.polynomial(0), Invalid, "claim");
    assert_error(session.evaluations(0), Invalid, "");
    session.bind(Value::ONE)?;
    assert_error(session.evaluations(1), Invalid, "table");
    assert_error(session.next_evaluations(1), Invalid, "table");
    assert_error(session.bind(Value::ONE), Invalid, "");
    Ok(())
}

#[test]
fn a_builder_keeps_its_first_error() {
    let (ours, theirs) = (Builder::<F>::new(), Builder::new());
    assert_error(ours.compile(&[ours.column("a") + theirs.column("a")]), Invalid, "");
    assert_error(theirs.compile(&[theirs.parse("a\0 + b")]), Invalid, "");
    let builder = Builder::<F>::new();
    builder.column("count");
    builder.parse("cuont");
    builder.parse("(");
    assert_error(builder.status(), Invalid, "did you mean");
}

#[test]
fn values_stay_in_range() -> Result<()> {
    assert_eq!(Value::<F>::new(F::MODULUS + 3), Value::from_coefficients(&[3, 0, 0, 0])?);
    assert_error(Value::<F>::from_coefficients(&[F::MODULUS, 0, 0, 0]), Invalid, "not below p");
    assert_error(Value::<Goldilocks>::from_coefficients(&[1, 2, 3, 4]), Invalid, "2 values, not 4");
    assert_error(Value::<F>::ZERO.inverse(), Invalid, "");
    assert_error(Sponge::<F>::new().observe_base(&[F::MODULUS]), Invalid, "");
    Ok(())
}
