//! The messages of the phase, with the names and nesting that OpenVM gives them.

use super::air::Parts;
use super::{Key, Params};
use crate::{ffi, SpongeState};
use std::array;

/// An element of BabyBear's extension: its canonical coefficients, lowest first.
pub type Ext = [u32; 4];

/// The two children of a layer's claim, each with its numerator p and its denominator q.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct GkrLayerClaims {
    pub p_xi_0: Ext,
    pub q_xi_0: Ext,
    pub p_xi_1: Ext,
    pub q_xi_1: Ext,
}

/// The LogUp-GKR. Without interactions it has no layers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GkrProof {
    /// The smallest that passes, where OpenVM's prover may find any.
    pub logup_pow_witness: u32,
    /// The root's denominator.
    pub q0_claim: Ext,
    /// From the root down.
    pub claims_per_layer: Vec<GkrLayerClaims>,
    /// For each layer but the first, which has no rounds: each round's values at 1, 2 and 3.
    pub sumcheck_polys: Vec<Vec<[Ext; 3]>>,
}

/// The batch sumcheck. Its lists for each AIR follow [`Proof::air_ids`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BatchConstraintProof {
    /// Each AIR's part in the numerator that the GKR leaves open.
    pub numerator_term_per_air: Vec<Ext>,
    /// Its part in the denominator, without alpha.
    pub denominator_term_per_air: Vec<Ext>,
    /// Ascending.
    pub univariate_round_coeffs: Vec<Ext>,
    /// Each later round's values, at 1 to `max_constraint_degree + 1`.
    pub sumcheck_round_polys: Vec<Vec<Ext>>,
    /// By AIR, part and column. The common main is first, then the preprocessed part if there is one, and then
    /// each cached main. With `need_rot`, each opening is followed by its next row's.
    pub column_openings: Vec<Vec<Vec<Ext>>>,
}

/// What `prove_rap_constraints` returns, and where it leaves the transcript. It is the same on every rank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    /// As in OpenVM's proof.
    pub gkr_proof: GkrProof,
    /// Likewise.
    pub batch_constraint_proof: BatchConstraintProof,
    /// The point of the openings: the univariate round's challenge, and then each later round's.
    pub r: Vec<Ext>,
    /// The state after the phase. A transcript that cannot be set gets there by the [steps](Self::steps).
    pub sponge: SpongeState,
    /// The AIRs that are present, by falling height and then by id.
    pub air_ids: Vec<usize>,
    pub(super) params: Params,
    /// In that order.
    pub(super) need_rot: Vec<bool>,
}

fn ext(raw: &ffi::cubesum_value) -> Ext {
    array::from_fn(|index| raw.coefficients[index] as u32)
}

/// # Safety
/// There are `count` values from `first` on.
unsafe fn copy_values(first: *const ffi::cubesum_value, count: usize) -> Vec<Ext> {
    // SAFETY: the caller's promise.
    unsafe { ffi::slice(first, count) }.iter().map(ext).collect()
}

fn split<T>(items: impl IntoIterator<Item = T>, lengths: impl Iterator<Item = usize>) -> Vec<Vec<T>> {
    let mut items = items.into_iter();
    lengths.map(|length| items.by_ref().take(length).collect()).collect()
}

impl GkrProof {
    /// # Safety
    /// The library has made the proof.
    unsafe fn from_raw(raw: &ffi::cubesum_openvm_proof) -> Self {
        let (layers, rounds) = (raw.layer_count, (0..raw.layer_count).sum::<usize>());
        // SAFETY: a layer has 4 claims, and layer j has j rounds of 3 values.
        let (claims, values) = unsafe {
            (copy_values(raw.claims_per_layer, 4 * layers), copy_values(raw.sumcheck_polys, 3 * rounds))
        };
        let layer =
            |of: &[Ext]| GkrLayerClaims { p_xi_0: of[0], q_xi_0: of[1], p_xi_1: of[2], q_xi_1: of[3] };
        Self {
            logup_pow_witness: raw.logup_pow_witness as u32,
            q0_claim: ext(&raw.q0_claim),
            claims_per_layer: claims.chunks(4).map(layer).collect(),
            sumcheck_polys: split(values.chunks(3).map(|at| [at[0], at[1], at[2]]), 1..layers),
        }
    }
}

impl BatchConstraintProof {
    /// # Safety
    /// The library has made the proof, and `airs` are its own.
    unsafe fn from_raw(
        raw: &ffi::cubesum_openvm_proof,
        airs: &[&ffi::cubesum_openvm_air_proof],
        parts: &[Parts],
    ) -> Self {
        // SAFETY: each count is its array's.
        unsafe {
            let rounds = copy_values(raw.sumcheck_round_polys, raw.round_count * raw.round_values);
            let openings = |air: &ffi::cubesum_openvm_air_proof| {
                split(copy_values(air.column_openings, air.opening_count), parts[air.air_id].opening_counts())
            };
            Self {
                numerator_term_per_air: airs.iter().map(|air| ext(&air.numerator_term)).collect(),
                denominator_term_per_air: airs.iter().map(|air| ext(&air.denominator_term)).collect(),
                univariate_round_coeffs: copy_values(raw.univariate_round_coeffs, raw.univariate_count),
                sumcheck_round_polys: rounds.chunks(raw.round_values).map(<[Ext]>::to_vec).collect(),
                column_openings: airs.iter().copied().map(openings).collect(),
            }
        }
    }
}

impl Proof {
    /// # Safety
    /// The library has made the proof with this key.
    pub(super) unsafe fn from_raw(raw: &ffi::cubesum_openvm_proof, key: &Key) -> Self {
        // SAFETY: the proof owns all that it points to, and each count is its array's.
        unsafe {
            let airs: Vec<_> = ffi::slice(raw.airs, raw.air_count).iter().map(|&air| &*air).collect();
            Self {
                gkr_proof: GkrProof::from_raw(raw),
                batch_constraint_proof: BatchConstraintProof::from_raw(raw, &airs, &key.parts),
                r: copy_values(raw.r, 1 + raw.round_count),
                sponge: SpongeState::from_raw(&raw.sponge),
                air_ids: airs.iter().map(|air| air.air_id).collect(),
                params: key.params,
                need_rot: airs.iter().map(|air| key.parts[air.air_id].need_rot).collect(),
            }
        }
    }
}
