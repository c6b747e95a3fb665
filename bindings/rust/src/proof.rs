//! A statement's proof.

use crate::error::check;
use crate::{ffi, Digest, Error, ErrorKind, Field, Result, Value};
use std::marker::PhantomData;
use std::ptr;

/// A proof of a [`Statement`](crate::Statement). What it says is unchecked until that, or its
/// [`Key`](crate::Key), has verified it.
#[derive(Debug)]
pub struct Proof<F: Field> {
    pub(crate) raw: *mut ffi::cubesum_proof,
    field: PhantomData<F>,
}

// SAFETY: the library ties a proof to no thread.
unsafe impl<F: Field> Send for Proof<F> {}
// SAFETY: it never changes.
unsafe impl<F: Field> Sync for Proof<F> {}

impl<F: Field> Proof<F> {
    pub(crate) fn from_raw(raw: *mut ffi::cubesum_proof) -> Self {
        Self { raw, field: PhantomData }
    }

    /// Copies and decodes stored bytes. They are rejected if they are malformed, or for another field.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut raw = ptr::null_mut();
        // SAFETY: the count is the slice's.
        check(|error| unsafe {
            ffi::cubesum_proof_decode(&mut raw, bytes.as_ptr().cast(), bytes.len(), error)
        })?;
        let proof = Self::from_raw(raw);
        if proof.view().field != F::ID {
            return Err(Error::new(ErrorKind::Rejected, "the proof is for another field"));
        }
        Ok(proof)
    }

    /// The proof as it is stored, and as the program `cubesum` reads and writes it.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the proof owns the array.
        unsafe { ffi::slice(self.view().bytes, self.view().byte_count) }
    }

    /// One for each of the statement's sums.
    pub fn sums(&self) -> &[Value<F>] {
        // SAFETY: the proof owns the array, whose values are of `F`.
        unsafe { ffi::slice(self.view().sums.cast(), self.view().sum_count) }
    }

    /// Table by table: of every column, and then of the next-row columns that its claims name, ascending.
    /// With a skip it is empty, but in a proof of release 1.0.0, which has the tables with sums or lookups here.
    pub fn evaluations(&self) -> &[Value<F>] {
        Self::evaluations_of(self.sumcheck())
    }

    /// With a skip, the same for the tables with claims, or in release 1.0.0 with constraints. Else empty.
    pub fn skipping_evaluations(&self) -> &[Value<F>] {
        self.skipping().map_or(&[], Self::evaluations_of)
    }

    /// Whether it was made with witness columns or a key. Only then has it any of the following.
    pub fn is_committed(&self) -> bool {
        self.view().version >= 3
    }

    /// The [digest](crate::Key::digest) of the key that it is for.
    pub fn key_digest(&self) -> Option<Digest> {
        self.is_committed().then_some(self.view().statement_digest)
    }

    /// To the witness columns; zero if there are none.
    pub fn commitment(&self) -> Option<Digest> {
        self.is_committed().then_some(self.view().binding)
    }

    /// One for each table.
    pub fn heights(&self) -> &[u64] {
        // SAFETY: the proof owns the array.
        unsafe { ffi::slice(self.view().heights, self.view().table_count) }
    }

    /// In the order of the key's [names](crate::Key::public_names).
    pub fn publics(&self) -> &[Value<F>] {
        // SAFETY: the proof owns the array, whose values are of `F`.
        unsafe { ffi::slice(self.view().publics.cast(), self.view().public_count) }
    }

    /// The part of its bytes that opens the commitments.
    pub fn openings(&self) -> &[u8] {
        // SAFETY: the proof owns the array.
        unsafe { ffi::slice(self.view().openings, self.view().opening_bytes) }
    }

    fn evaluations_of(part: &ffi::cubesum_sumcheck) -> &[Value<F>] {
        // SAFETY: the part's proof owns the array, whose values are of `F`.
        unsafe { ffi::slice(part.evaluations.cast(), part.evaluation_count) }
    }

    pub(crate) fn view(&self) -> &ffi::cubesum_proof {
        // SAFETY: it is ours, and never changes.
        unsafe { &*self.raw }
    }

    pub(crate) fn sumcheck(&self) -> &ffi::cubesum_sumcheck {
        // SAFETY: every proof owns one.
        unsafe { &*self.view().sumcheck }
    }

    pub(crate) fn skipping(&self) -> Option<&ffi::cubesum_sumcheck> {
        // SAFETY: it is null, or the proof owns it.
        unsafe { self.view().skipping.as_ref() }
    }
}

impl<F: Field> Drop for Proof<F> {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { ffi::cubesum_proof_destroy(self.raw) }
    }
}
