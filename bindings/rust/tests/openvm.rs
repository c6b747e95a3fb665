mod common;

use common::segment::*;
use common::team::*;
use common::*;
use cubesum::openvm::{Air, Interaction, Key, Node, Node::*, Params, Proof, Step, Trace};
use cubesum::*;
use std::{iter, thread};

/// Publics 0 and 1 are the first row, and public 2 ends the second column.
fn fibonacci() -> Air {
    let [a, b, next_a, next_b] =
        [0, 1, 2, 3].map(|cell| Main { part: 0, column: cell % 2, offset: cell / 2 });
    let mut nodes = vec![a, b, next_a, next_b, Public(0), Public(1), Public(2)];
    nodes.extend([IsFirstRow, IsTransition, IsLastRow, Add(0, 1)]);
    nodes.extend([Sub(0, 4), Sub(1, 5), Sub(1, 2), Sub(10, 3), Sub(1, 6)]);
    nodes.extend([Mul(7, 11), Mul(7, 12), Mul(8, 13), Mul(8, 14), Mul(9, 15)]);
    let constraints = (16..nodes.len()).collect();
    Air { common_width: 2, public_count: 3, need_rot: true, nodes, constraints, ..Air::default() }
}

fn state_after(start: &SpongeState, proof: &Proof) -> Result<SpongeState> {
    let mut sponge = Sponge::<BabyBear>::legacy();
    sponge.set_state(start)?;
    for step in proof.steps() {
        match step {
            Step::Observe(word) => sponge.observe_base(&[word.into()])?,
            Step::Sample => _ = sponge.sample_base(),
        }
    }
    Ok(sponge.state())
}

fn lengths<T>(lists: &[Vec<T>]) -> Vec<usize> {
    lists.iter().map(Vec::len).collect()
}

/// The values are from a proof by OpenVM's stark-backend 2.0.1 (MIT or Apache-2.0). The last state depends on
/// every message.
#[test]
fn fibonacci_gives_openvms_proof() -> Result<()> {
    let words = [
        1, 6, 3, 5, 268649779, 1103824639, 1072573648, 401201112, 789234350, 1255627417, 1509594003,
        1034912851, 582925939, 1472976117, 1658929617, 1917192,
    ];
    let before = SpongeState { words, pending: 5, available: 8 };
    let rows = iter::successors(Some([3, 5]), |&[a, b]| Some([b, (a + b) % BabyBear::MODULUS as u32]));
    let rows: Vec<_> = rows.take(64).flatten().collect();
    let trace = Trace::new(0, 64).columns(Columns::row_major(&rows, 2)).publics([3, 5, 268649779]);
    let key = Key::new(Params { logup_pow_bits: 2, ..PARAMS }, &[fibonacci()])?;
    let proof = key.prove(&cpu(), &[trace], &before)?;

    let (gkr, batch) = (&proof.gkr_proof, &proof.batch_constraint_proof);
    assert_eq!((gkr.logup_pow_witness, gkr.q0_claim), (0, [1, 0, 0, 0]));
    assert!(gkr.claims_per_layer.is_empty() && gkr.sumcheck_polys.is_empty());
    assert_eq!(batch.sumcheck_round_polys[1][3], [532968774, 1671213589, 10991497, 985066161]);
    assert_eq!(batch.column_openings[0][0][1], [1665926687, 662996611, 370209233, 990274521]);
    assert_eq!(proof.r[2], [16726983, 404795372, 639308628, 54375907]);
    assert_eq!(proof.sponge.words[..4], [542776607, 623934527, 933773646, 878305157]);
    assert_eq!(state_after(&before, &proof)?, proof.sponge);
    Ok(())
}

#[test]
fn a_proof_has_openvms_shapes() -> Result<()> {
    let context = cpu();
    let proof = Segment::new(&context, 64).prove(&context)?;
    let (gkr, batch) = (&proof.gkr_proof, &proof.batch_constraint_proof);
    assert_eq!(proof.air_ids, [2, 0]);
    assert_eq!(gkr.claims_per_layer.len(), 7); // for 64 + 16 leaves
    assert_eq!(lengths(&gkr.sumcheck_polys), [1, 2, 3, 4, 5, 6]);
    assert_eq!((batch.numerator_term_per_air.len(), batch.denominator_term_per_air.len()), (2, 2));
    assert_eq!(batch.univariate_round_coeffs.len(), 4 * 15 + 1);
    assert_eq!((lengths(&batch.sumcheck_round_polys), proof.r.len()), (vec![4, 4], 3));

    let [user, table] = &batch.column_openings[..] else { panic!("{batch:?}") };
    assert_eq!((lengths(user), lengths(table)), (vec![2, 2, 4], vec![1, 1, 1]));
    // A constant column opens to its constant.
    assert_eq!((&user[2][..2], table[0][0]), (&[[99, 0, 0, 0]; 2][..], [16, 0, 0, 0]));
    Ok(())
}

#[test]
fn the_steps_lead_to_the_last_state() -> Result<()> {
    let context = cpu();
    let segment = Segment::new(&context, 64);
    let (tall, idle) = (vec![0; 256 * 2], fibonacci());
    for (l_skip, logup_pow_bits) in [(0, 3), (1, 0), (4, 0), (6, 3)] {
        let key = Key::new(Params { l_skip, logup_pow_bits, ..PARAMS }, &[table(), idle.clone(), user()])?;
        let mut traces = segment.traces(Part::columns).to_vec();
        // With this one, xi has more coordinates than the GKR gives it.
        traces.push(Trace::new(1, 256).columns(Columns::row_major(&tall, 2)).publics([0; 3]));
        for present in [&traces[..2], &traces] {
            let proof = key.prove(&context, present, &start())?;
            assert_eq!(state_after(&start(), &proof)?, proof.sponge);
        }
    }
    Ok(())
}

#[test]
fn montgomery_columns_in_any_order_give_the_same_proof() -> Result<()> {
    let context = cpu();
    let canonical = Segment::new(&context, 64);
    let montgomery = canonical.clone().in_montgomery_form();
    let [table, user] = montgomery.traces(|part| part.columns().montgomery());
    assert_eq!(key().prove(&context, &[user, table], &start())?, canonical.prove(&context)?);
    assert_eq!(montgomery, canonical.in_montgomery_form());
    Ok(())
}

#[test]
fn threads_share_a_key() {
    let (key, segment) = (key(), Segment::new(&cpu(), 16));
    let prove = || key.prove(&cpu(), &segment.traces(Part::columns), &start()).unwrap();
    thread::scope(|scope| assert_eq!(scope.spawn(prove).join().unwrap(), prove()));
}

#[test]
fn three_ranks_give_the_proof_of_one() {
    let prove = |context: &Context| Segment::new(context, 2048).prove(context).unwrap();
    assert_eq!(on_ranks(3, prove), vec![prove(&cpu()); 3]);
}

#[test]
fn one_ranks_bad_trace_is_an_error_on_all() {
    // The crate refuses half a row, and the library a missing one.
    for missing in [1, 2] {
        let outcomes = on_ranks(2, |context| {
            let (good, mut bad) = (Segment::new(context, 2048), Segment::new(context, 2048));
            bad.user[1].words.drain(..missing * context.info().rank);
            let error = bad.prove(context).unwrap_err();
            (error.kind(), error.is_shared(), good.prove(context).is_ok())
        });
        assert_eq!(outcomes, [(ErrorKind::Invalid, true, true); 2]);
    }
}

#[test]
fn a_false_trace_is_rejected_with_its_row() {
    let context = cpu();
    let (mut skips, mut unbalanced) = (Segment::new(&context, 64), Segment::new(&context, 64));
    skips.user[2].words[40] += 1;
    assert_error(skips.prove(&context), ErrorKind::Rejected, r#""air2", row 39: constraint 1 is 1, not 0"#);
    unbalanced.table[2].words[3] -= 1;
    assert_error(unbalanced.prove(&context), ErrorKind::Rejected, "the counts of (3, 9) add up to 1, not 0");
}

#[test]
fn bad_keys_are_invalid() {
    let refuses =
        |params, air, part| assert_error(Key::new(params, &[table(), air]), ErrorKind::Invalid, part);
    let with_node = |node: Node| Air { nodes: [table().nodes, vec![node]].concat(), ..table() };
    refuses(PARAMS, with_node(Add(0, 6)), "AIR 1: node 6: it refers to node 6");
    refuses(PARAMS, with_node(Neg(1 << 32)), "not an earlier one");
    refuses(PARAMS, with_node(Public(0)), "public value 0");
    refuses(PARAMS, with_node(Preprocessed { column: 1, offset: 0 }), "column 1 of a part that has 1");
    refuses(PARAMS, with_node(Main { part: 2, column: 0, offset: 0 }), "main part 2");
    refuses(PARAMS, with_node(Main { part: 1, column: 0, offset: 1 }), "need_rot is false");
    refuses(PARAMS, Air { constraints: vec![6], ..table() }, "constraint 0: it refers to node 6");
    refuses(PARAMS, Air { cached_widths: vec![usize::MAX], ..table() }, "at most");
    refuses(PARAMS, Air { common_width: 1, ..Air::default() }, "neither a constraint nor an interaction");
    let silent = Interaction { message: vec![], count: 0, bus_index: 0 };
    refuses(PARAMS, Air { interactions: vec![silent], ..table() }, "its message has 0 values");
    refuses(Params { max_constraint_degree: 1, ..PARAMS }, table(), "has degree 2");
    refuses(Params { l_skip: 1 << 32, ..PARAMS }, table(), "l_skip");
    refuses(Params { logup_pow_bits: 31, ..PARAMS }, table(), "logup_pow_bits");
    assert_error(Key::new(PARAMS, &[]), ErrorKind::Invalid, "AIRs, not 0");
}

#[test]
fn bad_traces_are_invalid() -> Result<()> {
    let (context, key, words) = (cpu(), Key::new(PARAMS, &[fibonacci()])?, [0; 32]);
    let refuses = |traces: &[Trace<'_>], part| {
        assert_error(key.prove(&context, traces, &start()), ErrorKind::Invalid, part)
    };
    let columns = |rows: usize| Columns::row_major(&words[..2 * rows], 2);
    let trace = |id, height, columns| Trace::new(id, height).columns(columns).publics([0; 3]);
    let good = || trace(0, 4, columns(4));
    refuses(&[], "needs a trace");
    refuses(&[good(), good()], "there are two");
    refuses(&[trace(1, 4, columns(4))], "the key has only 1");
    refuses(&[trace(0, 3, columns(3))], "no power of two");
    refuses(&[trace(0, 8, columns(4))], "rows");
    refuses(&[trace(0, 4, columns(16).extension())], "not of base values");
    refuses(&[trace(0, 4, Columns::shape(2))], "the trace of AIR 0");
    refuses(&[trace(0, 4, Columns::row_major(&words[..7], 2))], "not whole rows");
    refuses(&[trace(0, 4, Columns::row_major(&[u32::MAX; 8], 2))], "not below p");
    refuses(&[good().columns(columns(4))], "it has 4 columns");
    refuses(&[good().publics([0])], "it has 4 public values");
    refuses(&[Trace::new(0, 4).columns(columns(4)).publics([0, 0, u32::MAX])], "not below p");
    let overfull = SpongeState { pending: 8, ..start() };
    assert_error(key.prove(&context, &[good()], &overfull), ErrorKind::Invalid, "8 inputs pending");
    key.prove(&context, &[good()], &start()).map(drop)
}
