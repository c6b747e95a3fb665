mod common;

use common::team::*;
use common::*;
use cubesum::*;

const HEIGHT: u64 = 3000;

/// Of rows (n, n^2), of which this rank passes all but the last `missing` words.
fn prove_squares(context: &Context, order: Order, missing: usize) -> Result<Vec<u8>> {
    let mut statement = Statement::<KoalaBear>::builder(order);
    let table = statement.add_table(TableSpec::new("squares", HEIGHT))?;
    let (n, square) = (table.column("n"), table.column("square"));
    table.add_zero(n * n - square)?;
    table.add_zero(table.is_transition() * (n.next() - n - 1))?;
    let statement = statement.build()?;
    let own = squares_in::<KoalaBear>(statement.rows(context, HEIGHT)?);
    let data = Data::new().columns(Columns::row_major(&own[..own.len() - missing], 2));
    Ok(statement.prove(context, &data)?.bytes().to_vec())
}

#[test]
fn three_ranks_give_the_proof_of_one() {
    for order in [Order::Low, Order::High] {
        let alone = prove_squares(&cpu(), order, 0).unwrap();
        assert_eq!(on_ranks(3, |context| prove_squares(context, order, 0).unwrap()), vec![alone; 3]);
    }
}

#[test]
fn one_ranks_short_target_is_an_error_on_all() {
    let outcomes = on_ranks(2, |context| {
        let tables = [1, 2].map(|seed| Table::<BabyBear>::new(HEIGHT).columns(Columns::random(seed, 1)));
        let mut session =
            tables.into_iter().fold(Session::builder(), SessionBuilder::table).build(context).unwrap();
        let mut words = vec![0; 4 * session.folded_rows(1).unwrap().count as usize];
        let error = session.read_folded(1, Target::host(&mut words[context.info().rank..])).unwrap_err();
        (error.message().contains("the target has"), session.read_folded(1, Target::host(&mut words)))
    });
    assert_eq!(outcomes, [(true, Ok(())), (true, Ok(()))]);
}

#[test]
fn one_ranks_bad_input_is_an_error_on_all() {
    // The crate refuses half a row, and the library a missing one.
    for missing in [1, 2] {
        let outcomes = on_ranks(2, |context| {
            let error = prove_squares(context, Order::Low, missing * context.info().rank).unwrap_err();
            (error.kind(), error.is_shared(), prove_squares(context, Order::Low, 0).is_ok())
        });
        assert_eq!(outcomes, [(ErrorKind::Invalid, true, true); 2]);
    }
}

#[test]
fn three_ranks_give_the_committed_proof_of_one() {
    let prove = |context: &Context, order| {
        let statement = witnessed_squares::<KoalaBear>(order, HEIGHT).unwrap();
        let own = squares_in::<KoalaBear>(statement.rows(context, HEIGHT).unwrap());
        statement.prove(context, &Data::new().columns(Columns::row_major(&own, 2))).unwrap().bytes().to_vec()
    };
    for (order, has_exchange) in [(Order::Low, false), (Order::High, true)] {
        let team = team(3, has_exchange);
        assert_eq!(on_team(&team, 0, |context| prove(context, order)), vec![prove(&cpu(), order); 3]);
        assert!(team.parcels.iter().all(|posted| posted.lock().unwrap()[0].len() == 3));
    }
}

#[test]
fn with_slabs_a_commitment_takes_the_contexts_rows() {
    let point = values::<KoalaBear>(1, 12);
    let whole = [1, 2].map(|power| (0..HEIGHT).map(|n| Value::new(n.pow(power))).collect::<Vec<_>>());
    let evaluations = whole.map(|column| multilinear(&column, &point));
    let open = |context: &Context| {
        let (matrices, rows) =
            (Matrices::new().order(Order::High).slabs(4), context.rows(Order::High, HEIGHT)?);
        assert!(matrices.rows(context, HEIGHT)?.indices().eq(rows.indices()));
        let own = squares_in::<KoalaBear>(rows);
        let commitment =
            matrices.matrix(Matrix::new(HEIGHT).columns(Columns::row_major(&own, 2))).commit(context)?;
        let open = |values| commitment.open(&[Some(Evaluations::new(&point, values))], &mut Sponge::new());
        let is_last = context.info().rank + 1 == context.info().ranks;
        assert_error(open(&evaluations[is_last as usize..]), ErrorKind::Invalid, "must have 2 values");
        Ok::<_, Error>((commitment.root(), open(&evaluations)?))
    };
    assert_eq!(on_team(&team(3, true), 4, open), vec![Ok(open(&cpu()).unwrap()); 3]);
}
