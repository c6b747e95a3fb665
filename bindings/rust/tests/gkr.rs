mod common;

use common::*;
use cubesum::*;
use std::panic::{catch_unwind, AssertUnwindSafe};

/// A caller's transcript, which counts what it observes.
#[derive(Default)]
struct Counting<F: Field>(Sponge<F>, usize);

impl<F: Field> Transcript<F> for Counting<F> {
    fn observe(&mut self, values: &[Value<F>]) {
        self.1 += values.len();
        self.0.observe(values);
    }

    fn sample(&mut self) -> Value<F> {
        self.0.sample()
    }
}

fn round_trip<F: Field, T: Transcript<F> + Default>(order: Order) -> Result<()> {
    let (rows, columns) = (37, 3);
    let (p_words, q) = (words::<F>(1, rows * columns), values::<F>(2, rows * columns));
    let (p, q_words) = (lifted(&p_words), flattened(&q));
    let leaves =
        [Columns::column_major(&p_words, columns), Columns::column_major(&q_words, columns).extension()];
    let gkr = Gkr::new().order(order).tree(Tree::new(rows as u64, leaves[0], leaves[1]));
    let (mut context, mut proving, mut verifying) = (cpu(), T::default(), T::default());
    assert!(gkr.workspace(&context)? > 0);
    let (claims, mut proof) = gkr.prove(&mut context, &mut proving)?;

    let TreeClaim { sum, leaves, point, .. } = &claims[0];
    let expected: Value<F> = p.iter().zip(&q).map(|(&p, q)| p * q.inverse().unwrap()).sum();
    assert_eq!(sum.numerator, expected * sum.denominator);
    let padded = |values: &[Value<F>], padding| -> Vec<_> {
        let cell =
            |row, column| if row < rows && column < columns { values[column * rows + row] } else { padding };
        (0..64 * 4).map(|index| cell(index % 64, index / 64)).collect()
    };
    assert_eq!(leaves.numerator, multilinear(&padded(&p, Value::ZERO), point));
    assert_eq!(leaves.denominator, multilinear(&padded(&q, Value::ONE), point));

    let verifier = Gkr::new().order(order).tree(Tree::shape(rows as u64, columns));
    assert_eq!(verifier.verify(&proof, &mut verifying)?, claims);
    assert_eq!(proving.sample(), verifying.sample());
    assert_error(verifier.verify(&proof[1..], &mut T::default()), ErrorKind::Rejected, "");
    proof[5] += Value::ONE;
    assert_error(verifier.verify(&proof, &mut T::default()), ErrorKind::Rejected, "");
    Ok(())
}

fn with_both_transcripts<F: Field>() -> Result<()> {
    round_trip::<F, Sponge<F>>(Order::Low)?;
    round_trip::<F, Counting<F>>(Order::High)
}

#[test]
fn claims_are_the_naive_ones_and_verify() {
    in_each_field!(with_both_transcripts());
}

fn random_tree() -> Gkr<'static, BabyBear> {
    Gkr::new().tree(Tree::new(8, Columns::random(1, 1), Columns::random(2, 1).extension()))
}

#[test]
fn a_callers_transcript_observes_every_message() -> Result<()> {
    let mut transcript = Counting::default();
    random_tree().prove(&mut cpu(), &mut transcript)?;
    let (root, rounds, layers) = (2, 3, 3);
    assert_eq!(transcript.1, root + 4 * rounds + 4 * layers);
    Ok(())
}

/// Calls its function in place of the first round.
struct Giving(fn() -> Result<()>);

impl Transcript<BabyBear> for Giving {
    fn observe(&mut self, _: &[Value<BabyBear>]) {}

    fn sample(&mut self) -> Value<BabyBear> {
        Value::new(5)
    }

    fn gkr_step(
        &mut self,
        step: GkrStep,
        _: &[Value<BabyBear>],
        challenges: &mut [Value<BabyBear>],
    ) -> Result<()> {
        challenges.fill(self.sample());
        match step {
            GkrStep::Round => self.0(),
            _ => Ok(()),
        }
    }
}

#[test]
fn a_transcripts_error_or_panic_reaches_the_caller() {
    let (mut context, gkr) = (cpu(), random_tree());
    let mut failing = Giving(|| Err(Error::new(ErrorKind::Failed, "the line is down")));
    assert_error(gkr.prove(&mut context, &mut failing), ErrorKind::Failed, "the line is down");
    let mut panicking = Giving(|| panic!("out of ink"));
    let panic = catch_unwind(AssertUnwindSafe(|| gkr.prove(&mut context, &mut panicking))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"out of ink"));
    assert!(gkr.prove(&mut context, &mut Sponge::new()).is_ok());
}

#[test]
fn proof_of_work_is_checked() -> Result<()> {
    for make in [Sponge::<KoalaBear>::new, Sponge::legacy] {
        let (mut prover, mut verifier, mut other) = (make(), make(), make());
        let witness = prover.grind(10)?;
        verifier.check_witness(10, witness)?;
        assert_eq!(prover.sample_base() % 256, verifier.sample_bits(8)?);
        other.observe_base(&[1])?;
        assert_error(other.check_witness(10, witness), ErrorKind::Rejected, "");
    }
    Ok(())
}

fn goes_on_from_a_state<F: Field>() -> Result<()> {
    let (mut first, mut second) = (Sponge::<F>::new(), Sponge::<F>::new());
    assert_eq!(first.state(), SpongeState::default());
    first.observe_base(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10])?;
    let state = first.state();
    assert_eq!((&state.words[..2], state.pending), (&[9, 10][..], 2));
    second.set_state(&state)?;
    for bad in [SpongeState { available: 9, ..state }, SpongeState { words: [F::MODULUS; 16], ..state }] {
        assert_eq!(second.set_state(&bad).map_err(|error| error.kind()), Err(ErrorKind::Invalid));
    }
    assert_eq!((second.sample(), second.state()), (first.sample(), first.state()));
    Ok(())
}

#[test]
fn a_sponge_goes_on_from_anothers_state() {
    in_each_field!(goes_on_from_a_state());
}
