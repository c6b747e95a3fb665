mod common;

use common::*;
use cubesum::*;

/// Checks every round of one claim as a verifier does, and gives its last sum.
fn play<F: Field>(session: &mut Session<'_, F>, challenges: &[Value<F>]) -> Result<Value<F>> {
    assert_eq!(session.rounds(), challenges.len());
    let mut sum = session.sum(0)?;
    for &challenge in challenges {
        let polynomial = session.polynomial(0)?;
        assert_eq!(evaluate(&polynomial, Value::ZERO) + evaluate(&polynomial, Value::ONE), sum);
        sum = evaluate(&polynomial, challenge);
        session.bind(challenge)?;
    }
    assert_eq!(session.sum(0)?, sum);
    Ok(sum)
}

fn weighted_sum<F: Field>(order: Order) -> Result<()> {
    let (context, height) = (cpu(), 300);
    let (a_words, e_values) = (words::<F>(1, height), values::<F>(2, height));
    let (a_values, e_words) = (lifted(&a_words), flattened(&e_values));
    let (point, challenges, weights, k) = (values(3, 9), values(4, 9), values(5, 2), values(6, 1));

    let builder = Builder::<F>::new();
    let (a, e, public) = (builder.column("a"), builder.extension_column("e"), builder.public("k"));
    builder.define("twice", 2 * a);
    let program = builder.compile(&[a.pow(2) * e - public * a, -builder.parse("twice * e")])?;
    assert_eq!((program.degree(), program.output_count(), program.public_count()), (3, 2, 1));
    let summand = |a, e| weights[0] * (a * a * e - k[0] * a) - weights[1] * (a + a) * e;

    let table = Table::new(height as u64)
        .columns(Columns::column_major(&a_words, 1))
        .columns(Columns::column_major(&e_words, 1).extension())
        .claim(Claim::new(&program).publics(&k).weights(&weights).eq_point(&point));
    let mut session = Session::builder().order(order).table(table).build(&context)?;
    let expected = (0..height).map(|row| eq(&point, row) * summand(a_values[row], e_values[row])).sum();
    assert_eq!(session.sum(0)?, expected);

    let last = play(&mut session, &challenges)?;
    let end = point_of(&challenges, order);
    let finals = [multilinear(&a_values, &end), multilinear(&e_values, &end)];
    assert_eq!(session.evaluations(0)?, finals);
    let eq_at_end: Value<F> =
        point.iter().zip(&end).map(|(&x, &y)| x * y + (Value::ONE - x) * (Value::ONE - y)).product();
    assert_eq!(last, eq_at_end * summand(finals[0], finals[1]));
    Ok(())
}

#[test]
fn a_weighted_sum_is_the_naive_one() {
    in_each_field!(weighted_sum(Order::Low));
    in_each_field!(weighted_sum(Order::High));
}

#[test]
fn every_layout_and_form_gives_the_same_evaluations() -> Result<()> {
    type F = KoalaBear;
    let (context, rows, challenges) = (cpu(), 20, values::<F>(1, 5));
    let by_column = words::<F>(2, 2 * rows);
    let by_row: Vec<u32> = (0..2 * rows).map(|i| by_column[i % 2 * rows + i / 2]).collect();
    let wide: Vec<u32> = by_row.chunks(2).flat_map(|row| [u32::MAX, row[0], u32::MAX, row[1]]).collect();
    let scaled: Vec<u32> = by_column.iter().map(|&value| word::<F>(u64::from(value) << 32)).collect();
    let expected: Vec<_> =
        by_column.chunks(rows).map(|column| multilinear(&lifted(column), &challenges)).collect();
    for columns in [
        Columns::column_major(&by_column, 2),
        Columns::row_major(&by_row, 2),
        Columns::strided(&wide[1..], Layout { rows, columns: 2, row_stride: 4, column_stride: 2 }),
        Columns::column_major(&scaled, 2).montgomery(),
    ] {
        let mut session =
            Session::builder().table(Table::new(rows as u64).columns(columns)).build(&context)?;
        challenges.iter().try_for_each(|&challenge| session.bind(challenge))?;
        assert_eq!(session.evaluations(0)?, expected);
    }
    Ok(())
}

/// Of a column that counts up from 0 to 99.
fn counter_zerocheck(column: &[u32], skip: u32) -> Result<Vec<(usize, Value<BabyBear>)>> {
    let (context, builder) = (cpu(), Builder::<BabyBear>::new());
    let n = builder.column("n");
    let constraints =
        [builder.is_first() * n, builder.is_transition() * (n.next() - n - 1), builder.is_last() * (n - 99)];
    let program = builder.compile(&constraints)?;
    let claim = Claim::new(&program).weights(&values(1, 3)).eq_point(&values(2, 7)).zerocheck();
    let table = Table::new(100).name("counter").next(Next::Repeat).columns(Columns::column_major(column, 1));
    let config = Session::builder().skip(skip).table(table.claim(claim));
    assert!(config.workspace(&context)? > 0);
    let mut session = config.build(&context)?;
    assert_eq!(session.polynomial(0)?.len(), if skip > 0 { 2 * ((1 << skip) - 1) + 1 } else { 4 });
    values(3, session.rounds()).into_iter().try_for_each(|challenge| session.bind(challenge))?;
    session.next_evaluations(0)
}

#[test]
fn a_zerocheck_gives_next_rows_or_the_false_row() -> Result<()> {
    let mut column: Vec<u32> = (0..100).collect();
    let shifted = lifted(&[&column[1..], &[99]].concat());
    assert_eq!(counter_zerocheck(&column, 0)?, [(0, multilinear(&shifted, &values(3, 7)))]);
    assert_eq!(counter_zerocheck(&column, 6)?.len(), 1);
    column[41] = 0;
    for skip in [0, 4] {
        assert_error(counter_zerocheck(&column, skip), ErrorKind::Rejected, "table \"counter\", row 40");
    }
    Ok(())
}

#[test]
fn a_short_table_joins_late_when_they_end_together() -> Result<()> {
    let (context, builder) = (cpu(), Builder::<Goldilocks>::new());
    let program = builder.compile(&[builder.column("")])?;
    let table = |height| Table::new(height).columns(Columns::random(1, 1)).claim(Claim::new(&program));
    let config =
        Session::builder().alignment(Alignment::EndTogether).table(table(4).variables(3)).table(table(4));
    let mut session = config.build(&context)?;
    assert_eq!((session.rounds(), session.polynomial(1)?.len()), (3, 0));
    session.bind(Value::ONE)?;
    assert_eq!(session.polynomial(1)?.len(), 2);
    Ok(())
}

#[test]
fn a_table_can_be_read_between_rounds() -> Result<()> {
    type F = KoalaBear;
    let (context, words, challenges) = (cpu(), words::<F>(1, 2 * 20), values::<F>(2, 2));
    let mut session =
        Session::builder().table(Table::new(20).columns(Columns::column_major(&words, 2))).build(&context)?;
    challenges.iter().try_for_each(|&challenge| session.bind(challenge))?;
    assert_eq!(session.folded_rows(0)?.count, 5);
    let expected =
        flattened(&words.chunks(4).map(|group| multilinear(&lifted(group), &challenges)).collect::<Vec<_>>());
    let mut folded = [0; 2 * 5 * F::DEGREE];
    session.read_folded(0, Target::host(&mut folded))?;
    assert_eq!(folded, *expected);
    session.read_folded(0, Target::host(&mut folded).montgomery())?;
    assert_eq!(folded[0], word::<F>(u64::from(expected[0]) << 32));
    assert_error(session.read_folded(0, Target::host(&mut folded[1..])), ErrorKind::Invalid, "needs 40");
    assert_error(session.read_folded(1, Target::host(&mut folded)), ErrorKind::Invalid, "no table 1");
    Ok(())
}
