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
fn the_toolkit_refuses_columns_of_the_wrong_size() -> Result<()> {
    let builder = Builder::<F>::new();
    let program = builder.compile(&[builder.column("a").pow(2)])?;
    let (context, ones, order) = (cpu(), [Value::ONE; 2], Order::Low);
    let all_calls = |columns: Columns<'_, F>| {
        let (matrix, mut room) = (Matrix::new(4).columns(columns), [0; 64]);
        let (sum, whole) = (Reduction::sum(&matrix), Columns::column_major(&[1; 4], 1));
        [
            Ntt::forward(2).apply(&context, columns, Target::host(&mut room)),
            context.invert(4, columns, Target::host(&mut room)),
            context.evaluate(order, &matrix, &ones).map(drop),
            context.fold(order, &matrix, &[], Target::host(&mut room)),
            context.fold(order, &matrix, &ones, Target::host(&mut room)),
            context.combine_columns(order, &matrix, &ones[..1], Target::host(&mut room)),
            context.count_multiplicities(order, &[Uses::new(4, columns)], &mut [0; 2]),
            context.count_multiplicities(order, &[Uses::new(4, whole).enabled(columns)], &mut [0; 2]),
            sum.total(&context).map(drop),
            sum.clone().program(&program).total(&context).map(drop),
            sum.each_column(&context).map(drop),
            sum.each_row(&context, Target::host(&mut room)),
            sum.each_segment(&context, &[0, 4]).map(drop),
        ]
    };
    all_calls(Columns::column_major(&[1; 4], 1)).into_iter().collect::<Result<()>>()?;
    for columns in [
        Columns::column_major(&[1; 3], 1),
        Columns::column_major(&[1; 5], 1),
        Columns::column_major(&[], 1),
        Columns::column_major(&[1; 4], 1).extension(),
        Columns::column_major(&[1, 1, 1, u32::MAX], 1),
        Columns::strided(&[1; 4], Layout { rows: 4, columns: 1, row_stride: 2, column_stride: 0 }),
        Columns::shape(1),
        Columns::random(1, 0),
        Columns::random(1, usize::MAX).extension(),
    ] {
        for (call, outcome) in all_calls(columns).into_iter().enumerate() {
            assert_eq!(outcome.map_err(|error| error.kind()), Err(Invalid), "call {call} on {columns:?}");
        }
    }
    Ok(())
}

#[test]
fn the_toolkit_refuses_short_targets() {
    let (context, order, ones) = (cpu(), Order::High, [Value::ONE; 2]);
    let columns = Columns::<F>::random(1, 2);
    let matrix = Matrix::new(3).columns(columns);
    let needs = |words: usize, call: &dyn Fn(Target<'_, F>) -> Result<()>| {
        let mut room = [u32::MAX; 40];
        assert_error(call(Target::host(&mut room[..words - 1])), Invalid, &format!("needs {words}"));
        call(Target::host(&mut room)).unwrap();
        call(Target::host(&mut room).row_major()).unwrap();
        assert_eq!(room.iter().rposition(|&word| word != u32::MAX), Some(words - 1));
    };
    needs(8, &|target| Ntt::forward(2).apply(&context, columns, target));
    needs(32, &|target| Ntt::forward(2).apply(&context, columns.extension(), target));
    needs(6, &|target| context.invert(3, columns, target));
    needs(16, &|target| context.fold(order, &matrix, &ones[..1], target));
    needs(12, &|target| context.combine_columns(order, &matrix, &ones, target));
    needs(12, &|target| Reduction::sum(&matrix).each_row(&context, target));
    needs(16, &|target| context.eq_table(order, &ones, target));
}

#[test]
fn the_toolkit_refuses_bad_arguments() -> Result<()> {
    let builder = Builder::<F>::new();
    let program = builder.compile(&[builder.column("a") * builder.column("b") * builder.public("k")])?;
    let (context, order, one) = (cpu(), Order::Low, [Value::<F>::ONE]);
    let (matrix, mut words) = (Matrix::new(4).columns(Columns::random(1, 1)), [1; 4]);
    let sum = Reduction::sum(&matrix).program(&program);
    assert_error(sum.total(&context), Invalid, "publics must have 1 values, not 0");
    assert_error(sum.publics(&one).each_column(&context), Invalid, "reads column 1");
    assert_error(Reduction::sum(&matrix).each_segment(&context, &[2, 1]), Invalid, "before its start");
    assert_error(Reduction::sum(&matrix).each_segment(&context, &[0, 5]), Invalid, "the height is 4");
    assert_error(context.evaluate(order, &matrix, &one), Invalid, "point must have 2 values, not 1");
    assert_error(context.combine_columns(order, &matrix, &[], Target::host(&mut words)), Invalid, "weights");
    assert_error(context.eq_table(order, &[one[0]; 64], Target::host(&mut words)), Invalid, "at most 40");
    let uses = Uses::<F>::new(2, Columns::column_major(&[0, 2], 1));
    assert_error(context.count_multiplicities(order, &[uses], &mut [0; 2]), Invalid, "row 1, column 0");

    for (ntt, part) in [
        (Ntt::forward(3), "4 rows"),
        (Ntt::forward(1), "4 rows"),
        (Ntt::forward(u32::MAX), "2^"),
        (Ntt::forward(2).coset(0), "shift"),
        (Ntt::forward(2).coset(F::MODULUS), "shift"),
    ] {
        assert_error(
            ntt.apply_in_place(&context, ColumnsMut::<F>::column_major(&mut words, 1)),
            Invalid,
            part,
        );
    }
    assert_error(
        Ntt::forward(64).apply(&context, Columns::<F>::random(1, 1), Target::host(&mut words)),
        Invalid,
        "2^64",
    );
    let overlapping = Layout { rows: 2, columns: 2, row_stride: 1, column_stride: 1 };
    assert_error(
        context.invert_in_place(2, ColumnsMut::<F>::strided(&mut words, overlapping)),
        Invalid,
        "overlap",
    );
    assert_error(context.invert_in_place(2, ColumnsMut::<F>::column_major(&mut [], 1)), Invalid, "NULL");
    assert_eq!(words, [1; 4]);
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
    assert_error(Value::<F>::from_words(&[1, 2, 3]), Invalid, "4 values, not 3");
    assert_error(Value::<F>::subgroup_generator(28), Invalid, "babybear has no subgroup of size 2^28");
    assert_error(Value::<F>::ZERO.inverse(), Invalid, "");
    assert_error(Sponge::<F>::new().observe_base(&[F::MODULUS]), Invalid, "");
    Ok(())
}
