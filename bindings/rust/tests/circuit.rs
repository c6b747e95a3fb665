//! What the engine supplies to a circuit: row numbers, periodic and counted columns, public lookups, empty
//! tables and a diagnosis.

mod common;

use common::digits::{statement, FILE};
use common::team::on_ranks;
use common::*;
use cubesum::ErrorKind::{Invalid, Rejected};
use cubesum::*;

type F = KoalaBear;

fn data(digits: &[u32]) -> Data<'_, F> {
    Data::new().columns(Columns::row_major(digits, 1))
}

#[test]
fn keys_and_proofs_are_the_programs_byte_for_byte() -> Result<()> {
    let context = cpu();
    let key = statement(1, [0, 0])?.create_key(&context, &Data::new())?;
    let tables: Vec<_> = key.tables().into_iter().map(|table| (table.name, table.rows)).collect();
    assert_eq!(tables, [("digits".into(), 0..=1000), ("allowed".into(), 10..=10)]);
    assert_eq!(key.public_names(), ["pin[0]", "pin[1]"]);

    for (digits, weighted) in [(&[2, 2, 9, 9, 1][..], 51), (&[], 0)] {
        let rows: Vec<_> = digits.iter().map(|digit| [digit]).collect();
        let file = FILE.replace("DIGITS", &format!("{rows:?}"));
        let statement = statement(digits.len(), [4, 7])?;
        let proof = statement.prove(&context, &data(digits).key(&key))?;
        assert!(key.bytes() == made_by_the_program("keygen", "circuit", &file));
        assert!(proof.bytes() == made_by_the_program("prove", "circuit", &file));

        statement.verify(&context, &proof, &Data::new())?;
        let verify = |last| key.verify(&proof, &[("pin[0]", Value::new(4)), ("pin[1]", Value::new(last))]);
        let (verified, height) = (verify(7)?, digits.len() as u64);
        assert_eq!(verified.sums, [weighted, height + 2].map(Value::new));
        assert_eq!(verified.heights, [height, 10]);
        assert_error(verify(8), Rejected, "");
    }
    Ok(())
}

#[test]
fn a_check_gives_the_provers_diagnosis() -> Result<()> {
    let context = cpu();
    statement(4, [4, 7])?.check(&context, &data(&[2, 2, 9, 9]))?;
    for (digits, pin, parts) in [
        ([2, 2, 9, 12], [4, 7], ["table \"digits\", row 2", "\"pairs\""]),
        ([2, 2, 12, 12], [4, 7], ["(12) is not listed", "row 2, lookup 0 \"a digit\""]),
        ([2, 2, 9, 9], [4, 10], ["(10) is not listed", "pin[1]"]),
    ] {
        let statement = statement(4, pin)?;
        let outcome = statement.check(&context, &data(&digits));
        assert_eq!(statement.prove(&context, &data(&digits)).map(drop), outcome);
        parts.into_iter().for_each(|part| assert_error(outcome.clone(), Rejected, part));
    }
    Ok(())
}

#[test]
fn three_ranks_count_and_check_as_one_does() -> Result<()> {
    let outcomes = |context: &Context| {
        let statement = statement(1000, [4, 7])?;
        let rows = statement.rows(context, 1000)?;
        let digits = |base| rows.indices().map(|row| (row / 90 % base) as u32).collect::<Vec<_>>();
        let proof = statement.prove(context, &data(&digits(10)))?;
        let diagnosis = statement.check(context, &data(&digits(11))).map_err(|error| error.to_string());
        Ok::<_, Error>((proof.bytes().to_vec(), diagnosis, statement.rows(context, 0)?.count))
    };
    let alone = outcomes(&cpu())?;
    assert!(alone.1.as_ref().is_err_and(|message| message.contains("row 900")) && alone.2 == 0);
    assert!(on_ranks(3, outcomes) == vec![Ok(alone); 3]);
    Ok(())
}

fn counts_weights<F: Field>() -> Result<()> {
    let mut statement = Statement::<F>::builder(Order::High);
    statement.set_lookup_pow_bits(4)?;
    let entries = statement.add_table(TableSpec::new("entries", 3))?;
    let (index, weight) = (entries.column("i"), entries.extension_column("w"));
    entries.add_lookup(Lookup::new("cells", &[index], weight).free_count())?;

    // The counted column stands between two that have a source.
    let cells = statement.add_table(TableSpec::new("cells", 2))?;
    let (index, total, x) =
        (cells.column("i"), cells.counted_extension_column("total")?, cells.witness_column("x")?);
    cells.add_lookup(Lookup::new("cells", &[index], -total))?;
    cells.add_sum(Sum::new(total * x))?;

    let (context, statement, weights) = (cpu(), statement.build()?, values::<F>(1, 3));
    let (used, listed, x) = ([6, 5, 6].map(word::<F>), [5, 6].map(word::<F>), [10, 20].map(word::<F>));
    let weight_words = flattened(&weights);
    let column = |words| Columns::column_major(words, 1);
    let data = [column(&used), column(&weight_words).extension(), column(&listed), column(&x)]
        .into_iter()
        .fold(Data::new(), Data::columns);
    let proof = statement.prove(&context, &data)?;
    let expected = weights[1] * Value::new(10) + (weights[0] + weights[2]) * Value::new(20);
    assert_eq!(statement.create_key(&context, &data)?.verify(&proof, &[])?.sums, [expected]);
    Ok(())
}

#[test]
fn a_counted_column_adds_up_weights() {
    in_each_field!(counts_weights());
}

#[test]
fn an_empty_table_of_fixed_columns_has_sums_of_zero() -> Result<()> {
    let mut statement = Statement::<F>::builder(Order::Low);
    let table = statement.add_table(TableSpec::new("t", 0).may_be_empty())?;
    table.add_sum(Sum::new(table.column("a") + 1).eq_point(&[]))?;
    table.add_zero(table.is_first())?;
    let (context, statement) = (cpu(), statement.build()?);
    let proof = Proof::decode(statement.prove(&context, &data(&[]).commitment(b"root"))?.bytes())?;
    assert_eq!((proof.sums(), proof.evaluations()), (&[Value::ZERO][..], &[][..]));
    assert_eq!(statement.verify_rounds(&proof, b"root")?.sumcheck, []);
    Ok(())
}

#[test]
fn sessions_and_reductions_read_row_numbers_and_periodic_columns() -> Result<()> {
    let builder = Builder::<F>::new();
    let (period, a) = (builder.periodic_column("", &[1, 2, 3, 4]), builder.column("a"));
    let program = builder.compile(&[a * period.next() + builder.row_index() * builder.public("k[0]")])?;
    let (context, columns, publics) =
        (cpu(), Columns::column_major(&[10, 20, 30, 40, 50], 1), [Value::new(1000)]);
    let rows = [20, 1060, 2120, 3040, 4050].map(Value::new);

    let (matrix, mut words) = (Matrix::new(5).columns(columns), room_for::<F>(5));
    Reduction::sum(&matrix)
        .program(&program)
        .publics(&publics)
        .each_row(&context, Target::host(&mut words))?;
    assert_eq!(words, flattened(&rows));

    let table = Table::new(5).columns(columns).claim(Claim::new(&program).publics(&publics));
    let mut session = Session::builder().table(table).build(&context)?;
    assert_eq!(session.sum(0)?, rows.into_iter().sum());
    (0..3).try_for_each(|_| session.bind(Value::ZERO))?;
    assert_eq!(session.sum(0)?, rows[0]);
    assert_eq!((session.evaluations(0)?, session.next_evaluations(0)?), (vec![Value::new(10)], vec![]));
    Ok(())
}

#[test]
fn data_must_match_the_columns_that_have_a_source() -> Result<()> {
    let (context, uses) = (cpu(), Columns::row_major(&[0; 10], 1));
    for (height, data) in [
        (2, Data::new()),
        (2, data(&[])),
        (2, data(&[1])),
        (2, data(&[1, 1]).columns(uses)),
        (0, data(&[1, 1])),
        (0, Data::new()),
    ] {
        let statement = statement(height, [4, 7])?;
        assert_error(statement.check(&context, &data), Invalid, "");
        assert_error(statement.prove(&context, &data), Invalid, "");
    }
    Ok(())
}

#[test]
fn malformed_declarations_are_refused() -> Result<()> {
    for values in [&[][..], &[1, 2, 3], &[F::MODULUS]] {
        let builder = Builder::<F>::new();
        builder.periodic_column("p", values);
        assert_error(builder.status(), Invalid, "");
    }

    let mut statement = Statement::<F>::builder(Order::Low);
    statement.add_public("out[1]", Value::ONE)?;
    assert_error(statement.add_public_array("out", &[Value::ONE; 2]), Invalid, "out[1]");
    assert_error(statement.add_table(TableSpec::new("empty", 0)), Invalid, "");
    let table = statement.add_table(TableSpec::new("t", 2))?;
    let uses = table.counted_column("uses")?;
    assert_error(table.add_named_zero(&"n".repeat(256), uses), Invalid, "255");
    table.add_zero(uses)?;
    let public = statement.public_lookups()?;
    public.add_lookup(Lookup::new("bus", &[], public.constant(0)))?;
    assert_error(statement.public_lookups(), Invalid, "");
    assert_error(statement.add_table(TableSpec::new("late", 1)), Invalid, "");
    assert_error(statement.build(), Invalid, "uses");
    Ok(())
}
