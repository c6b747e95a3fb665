//! What the phase does to a transcript. OpenVM's sponges cannot be set, so they have to go the same way.

use super::{BatchConstraintProof, Ext, GkrLayerClaims, GkrProof, Proof};
use crate::{BabyBear, Field};
use std::iter;

/// One call on a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// It takes in this canonical base element.
    Observe(u32),
    /// It draws a base element.
    Sample,
}

impl Proof {
    /// All that the phase observes and samples, in order. These steps take a transcript from the state that
    /// the proof was made with to [`sponge`](Self::sponge).
    pub fn steps(&self) -> Vec<Step> {
        let (gkr, batch, mut log) = (&self.gkr_proof, &self.batch_constraint_proof, Log::default());
        if self.params.logup_pow_bits > 0 {
            log.0.extend([Step::Observe(gkr.logup_pow_witness), Step::Sample]);
        }
        log.sample(2); // alpha and beta
        log.gkr(gkr);
        let variables = self.params.l_skip + batch.sumcheck_round_polys.len();
        log.sample(variables.saturating_sub(gkr.claims_per_layer.len()) + 1); // the rest of xi, and lambda
        log.sumcheck(batch);
        log.openings(&batch.column_openings, &self.need_rot);
        log.0
    }
}

#[derive(Default)]
struct Log(Vec<Step>);

impl Log {
    fn observe(&mut self, values: &[Ext]) {
        self.0.extend(values.iter().flatten().copied().map(Step::Observe));
    }

    fn sample(&mut self, values: usize) {
        self.0.extend(iter::repeat(Step::Sample).take(values * BabyBear::DEGREE));
    }

    fn round(&mut self, message: &[Ext]) {
        self.observe(message);
        self.sample(1);
    }

    fn children(&mut self, claims: &GkrLayerClaims) {
        self.round(&[claims.p_xi_0, claims.q_xi_0, claims.p_xi_1, claims.q_xi_1]);
    }

    fn gkr(&mut self, proof: &GkrProof) {
        let Some((first, later)) = proof.claims_per_layer.split_first() else { return };
        self.observe(&[proof.q0_claim]);
        self.children(first);
        for (claims, rounds) in later.iter().zip(&proof.sumcheck_polys) {
            self.sample(1); // the denominator's weight
            rounds.iter().for_each(|values| self.round(values));
            self.children(claims);
        }
    }

    fn sumcheck(&mut self, proof: &BatchConstraintProof) {
        let terms = proof.numerator_term_per_air.iter().zip(&proof.denominator_term_per_air);
        terms.for_each(|(&numerator, &denominator)| self.observe(&[numerator, denominator]));
        self.sample(1); // mu
        self.round(&proof.univariate_round_coeffs);
        proof.sumcheck_round_polys.iter().for_each(|values| self.round(values));
    }

    /// All common mains come before any other part.
    fn openings(&mut self, airs: &[Vec<Vec<Ext>>], need_rot: &[bool]) {
        for (parts, &need_rot) in airs.iter().zip(need_rot) {
            parts.iter().take(1).for_each(|part| self.part(part, need_rot));
        }
        for (parts, &need_rot) in airs.iter().zip(need_rot) {
            parts.iter().skip(1).for_each(|part| self.part(part, need_rot));
        }
    }

    /// A next row that is not opened is observed as 0.
    fn part(&mut self, openings: &[Ext], need_rot: bool) {
        if need_rot {
            self.observe(openings);
        } else {
            openings.iter().for_each(|&opening| self.observe(&[opening, Ext::default()]));
        }
    }
}
