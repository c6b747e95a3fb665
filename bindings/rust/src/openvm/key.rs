//! The compiled AIRs, and the call that proves them.

use super::air::{narrow, Parts};
use super::{Air, Proof, Trace};
use crate::error::check;
use crate::{ffi, Context, Result, SpongeState};
use std::ptr;

/// What the phase needs of OpenVM's `SystemParams`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Params {
    /// The variables of the univariate round, up to 6.
    pub l_skip: usize,
    /// It sets the length of every round, so it is the parameter even if no AIR reaches it.
    pub max_constraint_degree: usize,
    /// The proof of work before the interactions' challenges.
    pub logup_pow_bits: usize,
}

/// The constraints of one of OpenVM's keys, compiled once for any number of proofs, contexts and threads.
#[derive(Debug)]
pub struct Key {
    raw: *mut ffi::cubesum_openvm_key,
    pub(super) params: Params,
    pub(super) parts: Vec<Parts>,
}

// SAFETY: the library ties a key to no thread.
unsafe impl Send for Key {}
// SAFETY: it never changes.
unsafe impl Sync for Key {}

impl Key {
    /// Takes all AIRs in the order of OpenVM's key, also those that a proof leaves out. A node that names what
    /// its AIR lacks is invalid, as is a degree above the parameter.
    pub fn new(params: Params, airs: &[Air]) -> Result<Self> {
        let (raw_airs, _arrays): (Vec<_>, Vec<_>) = airs.iter().map(Air::to_raw).unzip();
        let config = ffi::sized!(cubesum_openvm_config {
            l_skip: narrow(params.l_skip),
            max_constraint_degree: narrow(params.max_constraint_degree),
            logup_pow_bits: narrow(params.logup_pow_bits),
            airs: raw_airs.as_ptr(),
            air_count: raw_airs.len(),
        });
        let mut raw = ptr::null_mut();
        // SAFETY: each count is its array's, and everything is live and copied.
        check(|error| unsafe { ffi::cubesum_openvm_key_create(&mut raw, &config, error) })?;
        Ok(Self { raw, params, parts: airs.iter().map(Parts::of).collect() })
    }

    /// Collective. Proves that some traces, in any order, satisfy their AIRs, as far as the openings of their
    /// columns. `sponge` is the state of OpenVM's transcript before the phase.
    ///
    /// A constraint that fails, or a bus that is not balanced, is rejected with the first row at fault.
    pub fn prove(&self, context: &Context, traces: &[Trace<'_>], sponge: &SpongeState) -> Result<Proof> {
        let described = traces.iter().map(Trace::to_raw).collect::<Result<Vec<_>>>();
        let (traces, _sources): (Vec<_>, Vec<_>) = context.share_failure(described)?.into_iter().unzip();
        let (mut made, sponge) = (RawProof(ptr::null_mut()), sponge.to_raw());
        // SAFETY: the columns are checked, each count is its array's, and everything is live.
        context.call(|context, error| unsafe {
            let (first, count) = (traces.as_ptr(), traces.len());
            ffi::cubesum_openvm_prove(context, &mut made.0, self.raw, first, count, &sponge, error)
        })?;
        // SAFETY: the library has made it with this key.
        Ok(unsafe { Proof::from_raw(&*made.0, self) })
    }
}

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { ffi::cubesum_openvm_key_destroy(self.raw) }
    }
}

struct RawProof(*mut ffi::cubesum_openvm_proof);

impl Drop for RawProof {
    fn drop(&mut self) {
        // SAFETY: it is ours or null.
        unsafe { ffi::cubesum_openvm_proof_destroy(self.0) }
    }
}
