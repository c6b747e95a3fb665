mod common;

use common::team::on_ranks;
use common::*;
use cubesum::*;

/// Each of three ranks has some of these rows, and of 5 rows two ranks have none.
const HEIGHT: u64 = 300;

type Column<F> = Vec<Value<F>>;

/// On one rank and on three, in both orders. A check asserts only after its last collective call, so that a
/// failure leaves no rank waiting.
fn everywhere(check: impl Fn(&Context, Order, u64) -> Result<()> + Sync) -> Result<()> {
    for (ranks, order, height) in [
        (1, Order::Low, 1),
        (1, Order::High, HEIGHT),
        (3, Order::Low, HEIGHT),
        (3, Order::High, HEIGHT),
        (3, Order::Low, 5),
    ] {
        on_ranks(ranks, |context| check(context, order, height)).into_iter().collect::<Result<()>>()?;
    }
    Ok(())
}

/// The values at some rows.
fn pick<T: Copy>(column: &[T], rows: Rows) -> Vec<T> {
    rows.indices().map(|row| column[row as usize]).collect()
}

/// A base column and an extension column, and this rank's words of each.
struct Sample<F: Field> {
    whole: [Column<F>; 2],
    own: [Vec<F::Word>; 2],
    rows: Rows,
}

impl<F: Field> Sample<F> {
    fn new(context: &Context, order: Order, height: u64) -> Result<Self> {
        let (base, extension) = (words::<F>(1, height as usize), values(2, height as usize));
        let rows = context.rows(order, height)?;
        let own = [pick(&base, rows), flattened(&pick(&extension, rows))];
        Ok(Self { whole: [lifted(&base), extension], own, rows })
    }

    fn matrix(&self) -> Matrix<'_, F> {
        Matrix::new(self.whole[0].len() as u64)
            .columns(Columns::column_major(&self.own[0], 1))
            .columns(Columns::column_major(&self.own[1], 1).extension())
    }
}

fn written<F: Field>(count: u64, write: impl FnOnce(Target<'_, F>) -> Result<()>) -> Result<Column<F>> {
    let mut words = room_for::<F>(count as usize);
    write(Target::host(&mut words))?;
    words.chunks(F::DEGREE).map(Value::from_words).collect()
}

fn variables_of(height: u64) -> usize {
    height.next_power_of_two().ilog2() as usize
}

/// In the extension by x^degree = `constant`.
fn multiplies_as_on_paper<F: Field>(constant: u128) -> Result<()> {
    let (a, b, p) = (values::<F>(1, 1)[0], values::<F>(2, 1)[0], u128::from(F::MODULUS));
    let mut product = vec![0; F::DEGREE];
    for (i, &x) in a.coefficients().iter().enumerate() {
        for (k, &y) in b.coefficients().iter().enumerate() {
            let term = u128::from(x) * u128::from(y) % p * if i + k < F::DEGREE { 1 } else { constant };
            let place = &mut product[(i + k) % F::DEGREE];
            *place = ((u128::from(*place) + term) % p) as u64;
        }
    }
    assert_eq!((a * b).coefficients(), product);
    assert_eq!(
        [a.pow(0), a.pow(5), Value::new(3).pow(F::MODULUS - 1)],
        [Value::ONE, a * a * a * a * a, Value::ONE]
    );
    let bits = F::two_adicity();
    assert_eq!(Value::<F>::subgroup_generator(bits)?.pow(1 << (bits - 1)), -Value::ONE);
    assert_eq!(Value::<F>::subgroup_generator(0)?, Value::ONE);
    Ok(())
}

#[test]
fn the_fields_are_as_documented() -> Result<()> {
    fn parameters<F: Field>() -> (String, u32, bool) {
        (F::name(), F::two_adicity(), F::has_montgomery_form())
    }
    assert_eq!(parameters::<BabyBear>(), ("babybear".into(), 27, true));
    assert_eq!(parameters::<KoalaBear>(), ("koalabear".into(), 24, true));
    assert_eq!(parameters::<Goldilocks>(), ("goldilocks".into(), 32, false));
    multiplies_as_on_paper::<BabyBear>(11)?;
    multiplies_as_on_paper::<KoalaBear>(3)?;
    multiplies_as_on_paper::<Goldilocks>(7)
}

fn transforms<F: Field>() -> Result<()> {
    let (context, coefficients, generator) = (cpu(), values::<F>(1, 16), Value::subgroup_generator(3)?);
    let on_coset = |shift, exponents: [u64; 8], polynomials: &[Value<F>]| -> Column<F> {
        let points = exponents.map(|exponent| Value::new(shift) * generator.pow(exponent));
        polynomials.chunks(8).flat_map(|polynomial| points.map(|x| evaluate(polynomial, x))).collect()
    };
    let mut words = flattened(&coefficients);
    let columns = Columns::column_major(&words, 2).extension();
    let natural = written(16, |target| Ntt::forward(3).apply(&context, columns, target))?;
    assert_eq!(natural, on_coset(1, [0, 1, 2, 3, 4, 5, 6, 7], &coefficients));

    let forward = Ntt::forward(3).coset(31).reversed_output();
    forward.apply_in_place(&context, ColumnsMut::<F>::column_major(&mut words, 2).extension())?;
    assert_eq!(words, flattened(&on_coset(31, [0, 4, 2, 6, 1, 5, 3, 7], &coefficients)));
    let inverse = Ntt::inverse(3).coset(31).reversed_input();
    inverse.apply_in_place(&context, ColumnsMut::<F>::column_major(&mut words, 2).extension())?;
    assert_eq!(words, flattened(&coefficients));
    Ok(())
}

#[test]
fn a_transform_evaluates_polynomials() {
    in_each_field!(transforms());
}

#[test]
fn results_have_the_layout_and_form_that_are_asked_for() -> Result<()> {
    type F = KoalaBear;
    let (context, ntt, mut out) = (cpu(), Ntt::forward(1), [0; 4]);
    let montgomery = |integers: [u64; 4]| integers.map(|integer| word::<F>(integer << 32));
    let columns = Columns::<F>::column_major(&[5, 3, 20, 10], 2);
    ntt.apply(&context, columns, Target::host(&mut out))?;
    assert_eq!(out, [8, 2, 30, 10]);
    ntt.apply(&context, columns, Target::host(&mut out).row_major().montgomery())?;
    assert_eq!(out, montgomery([8, 30, 2, 10]));
    Ntt::inverse(1).apply_in_place(&context, ColumnsMut::<F>::row_major(&mut out, 2).montgomery())?;
    assert_eq!(out, montgomery([5, 20, 3, 10]));

    let mut wide = [5, 20, 77, 3, 10, 77];
    let layout = Layout { rows: 2, columns: 2, row_stride: 3, column_stride: 1 };
    ntt.apply_in_place(&context, ColumnsMut::<F>::strided(&mut wide, layout))?;
    assert_eq!(wide, [8, 30, 77, 2, 10, 77]);
    Ok(())
}

fn inverts<F: Field>() -> Result<()> {
    let (context, extension) = (cpu(), values::<F>(1, 100));
    let words = flattened(&extension);
    let columns = Columns::column_major(&words, 2).extension();
    let inverses = written(100, |target| context.invert(50, columns, target))?;
    assert!(inverses.into_iter().zip(extension).all(|(inverse, value)| inverse * value == Value::ONE));

    let mut base = [1, 2, 0, F::MODULUS - 1].map(word::<F>);
    let outcome = context.invert_in_place(2, ColumnsMut::<F>::row_major(&mut base, 2));
    assert_error(outcome, ErrorKind::Invalid, "row 1, column 0: 0 has no inverse");
    assert_eq!(base, [1, F::MODULUS / 2 + 1, 0, F::MODULUS - 1].map(word::<F>));
    context.invert(0, Columns::<F>::column_major(&[], 1), Target::host(&mut []))
}

#[test]
fn all_but_zeros_are_inverted() {
    in_each_field!(inverts());
}

fn reduces<F: Field>(multiplies: bool, has_program: bool) -> Result<()> {
    let builder = Builder::<F>::new();
    let (a, e, k) = (builder.column("a"), builder.extension_column("e"), builder.public("k"));
    let (program, constants) = (builder.compile(&[a * e, a.next() + k, e])?, values::<F>(3, 2));
    let (public, start) = (constants[0], constants[1]);
    let reduce =
        |cells: &[Value<F>]| cells.iter().fold(start, |x, &y| if multiplies { x * y } else { x + y });
    everywhere(|context, order, height| {
        let sample = Sample::<F>::new(context, order, height)?;
        let (matrix, [a, e]) = (sample.matrix(), &sample.whole);
        let plain = if multiplies { Reduction::product(&matrix) } else { Reduction::sum(&matrix) };
        let mut reduction = plain.order(order).start(start);
        let mut cells: Vec<_> = a.iter().zip(e).map(|(&a, &e)| vec![a, e]).collect();
        if has_program {
            reduction = reduction.program(&program).publics(&[public]).next(Next::Repeat);
            cells =
                (0..a.len()).map(|i| vec![a[i] * e[i], a[(i + 1).min(a.len() - 1)] + public, e[i]]).collect();
        }

        let offsets = [height / 5, height / 2, height / 2, height];
        let (total, columns) = (reduction.total(context)?, reduction.each_column(context)?);
        let segments = reduction.each_segment(context, &offsets)?;
        let rows = written(sample.rows.count, |target| reduction.each_row(context, target))?;

        let of_column = |i| reduce(&cells.iter().map(|row| row[i]).collect::<Column<F>>());
        let of_segment = |ends: &[u64]| reduce(&cells[ends[0] as usize..ends[1] as usize].concat());
        assert_eq!(total, reduce(&cells.concat()));
        assert_eq!(columns, (0..cells[0].len()).map(of_column).collect::<Vec<_>>());
        assert_eq!(segments, offsets.windows(2).map(of_segment).collect::<Vec<_>>());
        assert_eq!(rows, pick(&cells.iter().map(|row| reduce(row)).collect::<Vec<_>>(), sample.rows));
        Ok(())
    })
}

#[test]
fn cells_are_added_and_multiplied() {
    for (multiplies, has_program) in [(false, false), (false, true), (true, false), (true, true)] {
        in_each_field!(reduces(multiplies, has_program));
    }
}

#[test]
fn no_cells_give_the_start_value() -> Result<()> {
    let (context, matrix) = (cpu(), Matrix::<BabyBear>::new(0).columns(Columns::row_major(&[], 2)));
    assert_eq!(Reduction::sum(&matrix).total(&context)?, Value::ZERO);
    assert_eq!(Reduction::product(&matrix).each_column(&context)?, [Value::ONE; 2]);
    assert_eq!(Reduction::sum(&matrix).each_segment(&context, &[])?, []);
    Reduction::sum(&matrix).each_row(&context, Target::host(&mut []))?;
    let no_columns = Matrix::<BabyBear>::new(2);
    assert_eq!(
        written(2, |target| Reduction::product(&no_columns).each_row(&context, target))?,
        [Value::ONE; 2]
    );
    Ok(())
}

fn evaluates_and_combines<F: Field>() -> Result<()> {
    everywhere(|context, order, height| {
        let sample = Sample::<F>::new(context, order, height)?;
        let (point, weights) = (values::<F>(3, variables_of(height)), values::<F>(4, 2));
        let (matrix, [a, e]) = (sample.matrix(), &sample.whole);
        let evaluations = context.evaluate(order, &matrix, &point)?;
        let combined =
            written(sample.rows.count, |target| context.combine_columns(order, &matrix, &weights, target))?;
        let cube = context.rows(order, 1 << point.len())?;
        let table = written(cube.count, |target| context.eq_table(order, &point, target))?;

        let whole: Vec<_> = a.iter().zip(e).map(|(&a, &e)| weights[0] * a + weights[1] * e).collect();
        assert_eq!(evaluations, [multilinear(a, &point), multilinear(e, &point)]);
        assert_eq!(combined, pick(&whole, sample.rows));
        assert_eq!(table, cube.indices().map(|row| eq(&point, row as usize)).collect::<Vec<_>>());
        Ok(())
    })
}

#[test]
fn columns_are_evaluated_and_combined_and_eq_is_tabulated() {
    in_each_field!(evaluates_and_combines());
}

fn folded<F: Field>(column: &[Value<F>], order: Order, challenges: &[Value<F>]) -> Column<F> {
    let mut column = column.to_vec();
    column.resize(column.len().next_power_of_two(), Value::ZERO);
    for &challenge in challenges.iter().take(column.len().ilog2() as usize) {
        let half = column.len() / 2;
        let (step, gap) = if order == Order::Low { (2, 1) } else { (1, half) };
        column = (0..half)
            .map(|i| column[step * i] + challenge * (column[step * i + gap] - column[step * i]))
            .collect();
    }
    column
}

fn folds<F: Field>(challenges: usize) -> Result<()> {
    let challenges = values::<F>(3, challenges);
    everywhere(|context, order, height| {
        let (first, second) = (Sample::<F>::new(context, order, height)?, Sample::new(context, order, 130)?);
        let expected = |sample: &Sample<F>| -> Result<Column<F>> {
            let rows = context.folded_rows(order, sample.whole[0].len() as u64, challenges.len())?;
            Ok(sample
                .whole
                .iter()
                .flat_map(|column| pick(&folded(column, order, &challenges), rows))
                .collect())
        };
        let expected = [expected(&first)?, expected(&second)?];
        let matrices = [first.matrix(), second.matrix()];
        let alone = written(expected[0].len() as u64, |target| {
            context.fold(order, &matrices[0], &challenges, target)
        })?;
        let mut together: Vec<_> = expected.iter().map(|values| room_for::<F>(values.len())).collect();
        let targets = together.iter_mut().map(|words| Target::host(words));
        context.fold_each(order, matrices.iter().zip(targets), &challenges)?;

        assert_eq!(alone, expected[0]);
        assert_eq!(together, expected.map(|values| flattened(&values)));
        Ok(())
    })
}

#[test]
fn matrices_are_folded() {
    in_each_field!(folds(1));
    for challenges in [0, 4, 7, 50] {
        folds::<KoalaBear>(challenges).unwrap();
    }
}

fn counts<F: Field>() -> Result<()> {
    everywhere(|context, order, height| {
        let cells = |row: u64| [row * row % 11, row % 7];
        let flags = |row: u64| [row % 3, 1];
        let rows = context.rows(order, height)?;
        let own = |of: fn(u64) -> [u64; 2]| rows.indices().flat_map(of).map(word::<F>).collect::<Vec<_>>();
        let (indices, enabled, mut counts) = (own(cells), own(flags), [u64::MAX; 12]);
        let all = Uses::<F>::new(height, Columns::row_major(&indices, 2));
        context.count_multiplicities(
            order,
            &[all, all.enabled(Columns::row_major(&enabled, 2))],
            &mut counts,
        )?;

        let mut expected = [0; 12];
        for (index, flag) in (0..height).flat_map(|row| cells(row).into_iter().zip(flags(row))) {
            expected[index as usize] += 1 + u64::from(flag != 0);
        }
        assert_eq!(counts, expected);
        Ok(())
    })
}

#[test]
fn indices_are_counted() {
    in_each_field!(counts());
}

#[test]
fn one_ranks_bad_input_is_an_error_on_all() {
    let (order, ones) = (Order::Low, [Value::<BabyBear>::ONE; 9]);
    let builder = Builder::new();
    let program = builder.compile(&[builder.column("a") * builder.column("b")]).unwrap();
    // Rank 1 lacks some words of its columns, or of its targets.
    let failures = |context: &Context, missing_words: usize, missing_room: usize| {
        let (rank, rows) = (context.info().rank, context.rows(order, HEIGHT).unwrap().count as usize);
        let words = vec![0; 2 * rows - rank * missing_words];
        let room = |values| vec![0; 4 * values - rank * missing_room];
        let columns = Columns::row_major(&words, 2);
        let matrix = Matrix::new(HEIGHT).columns(columns);
        let sum = Reduction::sum(&matrix);
        [
            context.fold(order, &matrix, &[], Target::host(&mut room(2 * rows))),
            context.combine_columns(order, &matrix, &ones[..2], Target::host(&mut room(rows))),
            sum.each_row(context, Target::host(&mut room(rows))),
            sum.each_column(context).map(drop),
            sum.each_segment(context, &[0, 1]).map(drop),
            sum.program(&program).total(context).map(drop),
            context.evaluate(order, &matrix, &ones).map(drop),
            context.count_multiplicities(order, &[Uses::new(HEIGHT, columns)], &mut [0]),
        ]
        .map(|outcome| outcome.err().map(|error| (error.kind(), error.is_shared())))
    };
    let shared = Some((ErrorKind::Invalid, true));
    let short_targets = [shared, shared, shared, None, None, None, None, None];
    // The crate refuses half a row, and the library a missing one.
    let outcomes =
        on_ranks(2, |context| [(1, 0), (2, 0), (0, 1)].map(|(words, room)| failures(context, words, room)));
    assert_eq!(outcomes, [[[shared; 8], [shared; 8], short_targets]; 2]);
}
