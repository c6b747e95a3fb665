mod common;

use common::*;
use cubesum::*;

const ALLOWED: [u64; 3] = [2, 3, 5];

/// A witness of digits that a fixed table allows, and of extension values. The uses are a witness too.
fn statement<F: Field>(height: u64, start: u64, hash: MerkleHash) -> Result<Statement<F>> {
    let mut statement = Statement::builder(Order::High);
    statement.set_hash(hash)?;
    statement.set_slabs(2)?;
    statement.set_lookup_pow_bits(4)?;
    statement.add_public("start", Value::new(start))?;
    statement.add_public("scale", Value::new(10))?;

    let digits = statement.add_table(TableSpec::new("digits", height).min_rows(2).max_rows(100))?;
    let (digit, _) = (digits.witness_column("d")?, digits.witness_extension_column("e")?);
    digits.add_zero(digits.parse("is_first * (d - start)"))?;
    digits.add_sum(Sum::new(digits.parse("scale * e")))?;
    digits.add_lookup(Lookup::new("allowed", &[digit], digits.constant(1)))?;

    let allowed = statement.add_table(TableSpec::new("allowed", 3))?;
    let (value, uses) = (allowed.column("v"), allowed.witness_column("uses")?);
    allowed.add_lookup(Lookup::new("allowed", &[value], -uses).max_count(100))?;
    statement.build()
}

fn one_key_serves_many_proofs<F: Field>(hash: MerkleHash) -> Result<()> {
    let (context, allowed) = (cpu(), ALLOWED.map(word::<F>));
    let fixed = Data::new().columns(Columns::row_major(&allowed, 1));
    let mut key = Key::<F>::decode(statement::<F>(50, 0, hash)?.create_key(&context, &fixed)?.bytes())?;
    assert_eq!((key.order(), key.hash(), key.slabs()), (Order::High, hash, 2));
    assert_eq!(key.public_names(), ["scale", "start"]);
    let tables: Vec<_> =
        key.tables().into_iter().map(|table| (table.name, table.rows, table.sum_count)).collect();
    assert_eq!(tables, [("digits".into(), 2..=100, 1), ("allowed".into(), 3..=3, 0)]);

    for digits in [&[3, 5][..], &[5, 2, 2, 5, 5]] {
        let (height, extras) = (digits.len() as u64, values::<F>(1, digits.len()));
        let uses =
            ALLOWED.map(|value| word::<F>(digits.iter().filter(|&&digit| digit == value).count() as u64));
        let (words, extra_words): (Vec<_>, _) =
            (digits.iter().copied().map(word::<F>).collect(), flattened(&extras));
        let data = [Columns::row_major(&words, 1), Columns::row_major(&extra_words, 1).extension()]
            .into_iter()
            .chain([Columns::row_major(&allowed, 1), Columns::row_major(&uses, 1)])
            .fold(Data::new().key(&key), Data::columns);
        let statement = statement::<F>(height, digits[0], hash)?;
        let proof = Proof::decode(statement.prove(&context, &data)?.bytes())?;
        statement.verify(&context, &proof, &fixed)?;

        let publics = [("start", Value::new(digits[0])), ("scale", Value::new(10))];
        let verified = key.verify(&proof, &publics)?;
        assert_eq!(verified.sums, [extras.into_iter().sum::<Value<F>>() * Value::new(10)]);
        assert_eq!(verified.heights, [height, 3]);
        assert!(verified.soundness >= 100.0 && verified.commitment != [0; 32]);
        assert_eq!((proof.key_digest(), proof.commitment()), (Some(key.digest()), Some(verified.commitment)));
        assert_eq!(proof.publics(), [publics[1].1, publics[0].1]);
        assert!(proof.bytes().ends_with(proof.openings()) && !proof.openings().is_empty());
        assert!(proof.bytes().len() <= key.max_proof_bytes());

        assert_error(key.verify(&proof, &[("start", Value::ONE), publics[1]]), ErrorKind::Rejected, "");
        assert_error(key.verify(&proof, &publics[..1]), ErrorKind::Invalid, "scale");
        key.set_min_bits(120)?;
        assert_error(key.verify(&proof, &publics), ErrorKind::Invalid, "120");
        key.set_min_bits(100)?;
    }
    Ok(())
}

#[test]
fn a_key_verifies_without_tables() {
    in_each_field!(one_key_serves_many_proofs(MerkleHash::Sha256));
    one_key_serves_many_proofs::<KoalaBear>(MerkleHash::Poseidon2).unwrap();
}

#[test]
fn a_key_binds_the_fixed_columns() -> Result<()> {
    let mut statement = Statement::<BabyBear>::builder(Order::Low);
    let table = statement.add_table(TableSpec::new("t", 2))?;
    table.add_sum(Sum::new(table.column("x")))?;
    let (context, statement) = (cpu(), statement.build()?);
    let data = |words| Data::new().columns(Columns::row_major(words, 1));
    let key = statement.create_key(&context, &data(&[1, 2]))?;
    let proof = statement.prove(&context, &data(&[1, 2]).key(&key))?;
    assert_eq!(key.verify(&proof, &[])?.sums, [Value::new(3)]);
    statement.verify(&context, &proof, &data(&[1, 2]).key(&key))?;
    assert_error(statement.verify(&context, &proof, &data(&[1, 2])), ErrorKind::Rejected, "no key");
    assert_error(statement.prove(&context, &data(&[2, 1]).key(&key)), ErrorKind::Invalid, "key");

    let plain = statement.prove(&context, &data(&[1, 2]))?;
    assert!(!plain.is_committed() && plain.commitment().is_none() && plain.heights().is_empty());
    assert_error(key.verify(&plain, &[]), ErrorKind::Rejected, "");
    assert_error(Key::<KoalaBear>::decode(key.bytes()), ErrorKind::Invalid, "another field");
    assert_error(Key::<BabyBear>::decode(&key.bytes()[..20]), ErrorKind::Invalid, "");
    Ok(())
}

fn two_witnesses(heights: [u64; 2], weights: &[u64]) -> Result<Statement<BabyBear>> {
    let mut statement = Statement::builder(Order::Low);
    for (name, height) in ["a", "b"].into_iter().zip(heights) {
        let table = statement.add_table(TableSpec::new(name, height).max_rows(100))?;
        table.add_sum(Sum::new(table.witness_column("x")?))?;
    }
    statement.add_height_bound(weights, 10)?;
    statement.build()
}

#[test]
fn heights_keep_to_a_joint_bound() -> Result<()> {
    let (context, statement) = (cpu(), two_witnesses([3, 3], &[1, 2])?);
    let key = Key::<BabyBear>::decode(statement.create_key(&context, &Data::new())?.bytes())?;
    let bounds: Vec<_> = key.height_bounds().into_iter().map(|bound| (bound.weights, bound.below)).collect();
    assert_eq!(bounds, [(vec![1, 2], 10)]);
    let data = Data::new().columns(Columns::random(1, 1)).columns(Columns::random(2, 1));
    assert_eq!(key.verify(&statement.prove(&context, &data)?, &[])?.heights, [3, 3]);

    two_witnesses([9, 100], &[1])?;
    assert_error(two_witnesses([4, 3], &[1, 2]), ErrorKind::Invalid, "add up to 10, which is not below 10");
    assert_error(two_witnesses([1, 1], &[1, 1, 1]), ErrorKind::Invalid, "tables");
    Ok(())
}

fn a_sessions_evaluations_open<F: Field>(skip: usize) -> Result<()> {
    let (context, words) = (cpu(), words::<F>(1, 2 * 150));
    let builder = Builder::<F>::new();
    let (a, b) = (builder.column("a"), builder.column("b"));
    let (program, columns) = (builder.compile(&[a * b.next()])?, Columns::column_major(&words, 2));
    let table = Table::new(150).columns(columns).next(Next::Repeat).claim(Claim::new(&program));
    let mut session = Session::builder().table(table).skip(skip as u32).build(&context)?;
    let point = values::<F>(2, 8);
    let challenges = &point[skip.saturating_sub(1)..];
    challenges.iter().try_for_each(|&challenge| session.bind(challenge))?;
    let (evaluations, next) = (session.evaluations(0)?, session.next_evaluations(0)?);
    let claim = |values| {
        [
            None,
            Some(Evaluations::new(&point, values).skip(skip as u32, challenges[0]).next(Next::Repeat, &next)),
        ]
    };

    let matrices = |unopened: Columns<'static, F>, opened| {
        Matrices::new()
            .matrix(Matrix::new(7).columns(unopened.extension()))
            .matrix(Matrix::new(150).columns(opened))
    };
    let commitment = matrices(Columns::random(1, 3), columns).commit(&context)?;
    let (mut prover, mut verifier) = (Sponge::new(), Sponge::new());
    let (root, opening) = (commitment.root(), commitment.open(&claim(&evaluations), &mut prover)?);
    let shapes = matrices(Columns::shape(3), Columns::shape(2));
    shapes.verify_opening(&root, &claim(&evaluations), &opening, &mut verifier)?;
    assert_eq!(prover.sample(), verifier.sample());

    let swapped = [evaluations[1], evaluations[0]];
    assert_error(commitment.open(&claim(&swapped), &mut prover), ErrorKind::Rejected, "");
    assert_error(
        shapes.verify_opening(&root, &claim(&swapped), &opening, &mut Sponge::new()),
        ErrorKind::Rejected,
        "",
    );
    assert_error(
        commitment.open(&claim(&swapped)[..1], &mut prover),
        ErrorKind::Invalid,
        "claims must have 2",
    );
    let short = [None, Some(Evaluations::new(&point[1..], &evaluations))];
    assert_error(commitment.open(&short, &mut prover), ErrorKind::Invalid, "point must have 8");
    assert_error(shapes.commit(&context), ErrorKind::Invalid, "NULL");
    Ok(())
}

#[test]
fn an_opening_proves_what_a_session_leaves_open() {
    in_each_field!(a_sessions_evaluations_open(0));
    a_sessions_evaluations_open::<BabyBear>(3).unwrap();
}
