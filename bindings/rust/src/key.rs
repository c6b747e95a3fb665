//! Verifying keys.

use crate::error::check;
use crate::{ffi, text, Digest, Error, Field, MerkleHash, Order, Proof, Result, Value};
use std::ffi::c_char;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::ptr;

/// Checks committed proofs without a context, a statement or its tables. It comes from
/// [`Statement::create_key`](crate::Statement::create_key), and holds neither free heights nor the publics'
/// values.
#[derive(Debug)]
pub struct Key<F: Field> {
    pub(crate) raw: *mut ffi::cubesum_key,
    field: PhantomData<F>,
}

// SAFETY: the library ties a key to no thread.
unsafe impl<F: Field> Send for Key<F> {}
// SAFETY: its methods pass it as const. What changes it has `&mut`.
unsafe impl<F: Field> Sync for Key<F> {}

/// What a [`Key`] says of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyTable {
    /// As in the statement.
    pub name: String,
    /// The heights that a proof may give it.
    pub rows: RangeInclusive<u64>,
    /// How many of a proof's sums are its own.
    pub sum_count: usize,
}

/// A [`Key`] rejects a proof unless the sum of each table's weight times its height is less than `below`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeightBound {
    /// One for each table.
    pub weights: Vec<u64>,
    /// The first sum that is too large.
    pub below: u64,
}

/// What a proof has shown: the claims hold for some witness columns of these heights.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verified<F: Field> {
    /// Table after table.
    pub sums: Vec<Value<F>>,
    /// One for each table.
    pub heights: Vec<u64>,
    /// To the witness columns; zero if there are none.
    pub commitment: Digest,
    /// -log2 of the soundness error at these heights.
    pub soundness: f64,
}

impl<F: Field> Key<F> {
    pub(crate) fn from_raw(raw: *mut ffi::cubesum_key) -> Self {
        Self { raw, field: PhantomData }
    }

    /// Copies and decodes stored bytes. They are invalid if they are malformed, or for another field. A key
    /// says what is proved, so take it, or its [digest](Self::digest), from a source that you trust.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut raw = ptr::null_mut();
        // SAFETY: the count is the slice's.
        check(|error| unsafe {
            ffi::cubesum_key_decode(&mut raw, bytes.as_ptr().cast(), bytes.len(), error)
        })?;
        let key = Self::from_raw(raw);
        if key.view().field != F::ID {
            return Err(Error::invalid("the key is for another field"));
        }
        Ok(key)
    }

    /// The key as it is stored, and as the program `cubesum` reads and writes it.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the key owns the array.
        unsafe { ffi::slice(self.view().bytes, self.view().byte_count) }
    }

    /// The SHA-256 of its bytes.
    pub fn digest(&self) -> Digest {
        self.view().digest
    }

    /// The statement's.
    pub fn order(&self) -> Order {
        if self.view().order == ffi::CUBESUM_HIGH {
            Order::High
        } else {
            Order::Low
        }
    }

    /// That of its commitments.
    pub fn hash(&self) -> MerkleHash {
        if self.view().hash == ffi::CUBESUM_POSEIDON2 {
            MerkleHash::Poseidon2
        } else {
            MerkleHash::Sha256
        }
    }

    /// Those of its commitments.
    pub fn slabs(&self) -> u32 {
        self.view().slabs
    }

    /// Sorted, which is the order of [`Proof::publics`].
    pub fn public_names(&self) -> Vec<String> {
        // SAFETY: the key owns the array and its strings.
        unsafe { copy_names(self.view().public_names, self.view().public_count) }
    }

    /// In the statement's order.
    pub fn tables(&self) -> Vec<KeyTable> {
        let key = self.view();
        // SAFETY: the key owns the strings, and the arrays, each of which has an item for every table.
        unsafe {
            let table = |(index, name)| KeyTable {
                name,
                rows: *key.min_rows.add(index)..=*key.max_rows.add(index),
                sum_count: *key.sum_counts.add(index),
            };
            copy_names(key.table_names, key.table_count).into_iter().enumerate().map(table).collect()
        }
    }

    /// In the statement's order.
    pub fn height_bounds(&self) -> Vec<HeightBound> {
        // SAFETY: the key owns the bounds and their weights.
        unsafe {
            let copy = |raw: &ffi::cubesum_height_bound| HeightBound {
                weights: ffi::slice(raw.weights, raw.weight_count).to_vec(),
                below: raw.below,
            };
            ffi::slice(self.view().height_bounds, self.view().height_bound_count).iter().map(copy).collect()
        }
    }

    /// No proof for this key is longer, so read no more than this from a stranger.
    pub fn max_proof_bytes(&self) -> usize {
        self.view().max_proof_bytes
    }

    /// [`verify`](Self::verify) refuses a soundness below this floor. By default it is the statement's for a
    /// key that was created, and 100 bits for one that was decoded.
    pub fn set_min_bits(&mut self, bits: u32) -> Result<()> {
        // SAFETY: the key is live, and nothing else uses it.
        check(|error| unsafe { ffi::cubesum_key_set_min_bits(self.raw, bits, error) })
    }

    /// Checks a proof. `publics` gives each of the key's once, in any order.
    pub fn verify(&self, proof: &Proof<F>, publics: &[(&str, Value<F>)]) -> Result<Verified<F>> {
        let names = publics.iter().map(|(name, _)| text::exact(name)).collect::<Result<Vec<_>>>()?;
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let values: Vec<_> = publics.iter().map(|&(_, value)| value).collect();
        let mut soundness = 0.0;
        // SAFETY: the count is that of both arrays, and everything is live.
        check(|error| unsafe {
            let (names, values) = (pointers.as_ptr(), values.as_ptr().cast());
            ffi::cubesum_key_verify(self.raw, &mut soundness, proof.raw, names, values, publics.len(), error)
        })?;
        let (sums, heights) = (proof.sums().to_vec(), proof.heights().to_vec());
        Ok(Verified { sums, heights, commitment: proof.view().binding, soundness })
    }

    fn view(&self) -> &ffi::cubesum_key {
        // SAFETY: it is ours, and these members never change.
        unsafe { &*self.raw }
    }
}

/// # Safety
/// There are `count` C strings from `first` on.
unsafe fn copy_names(first: *const *const c_char, count: usize) -> Vec<String> {
    // SAFETY: the caller's promise.
    unsafe { ffi::slice(first, count).iter().map(|&name| text::copy(name).unwrap_or_default()).collect() }
}

impl<F: Field> Drop for Key<F> {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { ffi::cubesum_key_destroy(self.raw) }
    }
}
