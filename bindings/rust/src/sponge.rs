//! The built-in transcript.

use crate::error::check;
use crate::transcript::Private;
use crate::{ffi, Field, Result, Transcript, Value};
use std::marker::PhantomData;
use std::ptr;

/// All that a [`Sponge`] remembers. Its width is 16 words, or 8 in Goldilocks, and its rate half of that. The
/// default is the state of one that has observed nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SpongeState {
    /// Canonical, and 0 beyond the width.
    pub words: [u64; ffi::CUBESUM_MAX_SPONGE_WORDS as usize],
    /// The inputs since the last permutation, which are the first words: fewer than the rate.
    pub pending: u32,
    /// The outputs that are left, at most the rate. It has no effect beside pending inputs.
    pub available: u32,
}

impl SpongeState {
    pub(crate) fn from_raw(raw: &ffi::cubesum_sponge_state) -> Self {
        Self { words: raw.words, pending: raw.pending, available: raw.available }
    }

    pub(crate) fn to_raw(self) -> ffi::cubesum_sponge_state {
        ffi::cubesum_sponge_state { words: self.words, pending: self.pending, available: self.available }
    }
}

/// A [`Transcript`] on the Poseidon2 duplex sponge, bit for bit Plonky3's `DuplexChallenger`.
#[derive(Debug)]
pub struct Sponge<F: Field> {
    pub(crate) raw: *mut ffi::cubesum_transcript,
    field: PhantomData<F>,
}

// SAFETY: the library ties a transcript to no thread.
unsafe impl<F: Field> Send for Sponge<F> {}
// SAFETY: what changes it takes `&mut self`.
unsafe impl<F: Field> Sync for Sponge<F> {}

impl<F: Field> Sponge<F> {
    /// An empty transcript. Panics if there is no memory for one.
    pub fn new() -> Self {
        Self::create(ffi::CUBESUM_SPONGE_DEFAULT)
    }

    /// That of Plonky3 0.4.3, which OpenVM keeps. Messages of different lengths can collide in it, so use it
    /// only where the protocol fixes every length.
    pub fn legacy() -> Self {
        Self::create(ffi::CUBESUM_SPONGE_LEGACY)
    }

    fn create(kind: ffi::cubesum_sponge) -> Self {
        let mut raw = ptr::null_mut();
        // SAFETY: the pointers are to live objects.
        check(|error| unsafe { ffi::cubesum_transcript_create(&mut raw, F::ID, kind, error) })
            .expect("a sponge");
        Self { raw, field: PhantomData }
    }

    /// Its state, from which another sponge can go on.
    pub fn state(&self) -> SpongeState {
        // SAFETY: the transcript is live, and only read.
        SpongeState::from_raw(&unsafe { ffi::cubesum_transcript_state(self.raw) })
    }

    /// Goes on from another sponge of its field and kind. A word or a count out of range is invalid, and then
    /// nothing is changed.
    pub fn set_state(&mut self, state: &SpongeState) -> Result<()> {
        // SAFETY: the pointers are to live objects.
        check(|error| unsafe { ffi::cubesum_transcript_set_state(self.raw, &state.to_raw(), error) })
    }

    /// Takes in base elements, each below p. A call that fails observes nothing.
    pub fn observe_base(&mut self, elements: &[u64]) -> Result<()> {
        // SAFETY: the transcript is live, and the count is the slice's.
        check(|error| unsafe {
            ffi::cubesum_transcript_observe(self.raw, elements.as_ptr(), elements.len(), error)
        })
    }

    /// Draws a base element.
    pub fn sample_base(&mut self) -> u64 {
        // SAFETY: the transcript is live.
        unsafe { ffi::cubesum_transcript_sample(self.raw) }
    }

    /// Draws a number below 2^bits, which is below p.
    pub fn sample_bits(&mut self, bits: u32) -> Result<u64> {
        let mut sample = 0;
        // SAFETY: the pointers are to live objects.
        check(|error| unsafe { ffi::cubesum_transcript_sample_bits(self.raw, &mut sample, bits, error) })?;
        Ok(sample)
    }

    /// Proof of work: finds the smallest witness, and advances as checking it does.
    pub fn grind(&mut self, bits: u32) -> Result<u64> {
        let mut witness = 0;
        // SAFETY: the pointers are to live objects.
        check(|error| unsafe { ffi::cubesum_transcript_grind(self.raw, &mut witness, bits, error) })?;
        Ok(witness)
    }

    /// Observes the witness and samples `bits` bits: rejected unless all are zero. 0 bits do nothing.
    pub fn check_witness(&mut self, bits: u32, witness: u64) -> Result<()> {
        // SAFETY: the transcript is live.
        check(|error| unsafe { ffi::cubesum_transcript_check_witness(self.raw, bits, witness, error) })
    }
}

impl<F: Field> Transcript<F> for Sponge<F> {
    fn observe(&mut self, values: &[Value<F>]) {
        let first = values.as_ptr().cast();
        // SAFETY: the count is the slice's. Values are always in range, so this cannot fail.
        unsafe { ffi::cubesum_transcript_observe_values(self.raw, first, values.len(), ptr::null_mut()) };
    }

    fn sample(&mut self) -> Value<F> {
        // SAFETY: the transcript is live.
        Value::from_raw(&unsafe { ffi::cubesum_transcript_sample_value(self.raw) })
    }

    fn as_sponge(&mut self, _: Private) -> Option<&mut Self> {
        Some(self)
    }
}

impl<F: Field> Default for Sponge<F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<F: Field> Drop for Sponge<F> {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { ffi::cubesum_transcript_destroy(self.raw) }
    }
}
