//! Proving and verifying a whole statement.

use crate::columns::raw_sources;
use crate::error::check;
use crate::{ffi, Columns, Context, Field, Key, Order, Proof, Result, Rows, StatementBuilder, Value};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr;

/// The rows that a [`Statement`] speaks of.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Data<'a, F: Field> {
    columns: Vec<Columns<'a, F>>,
    commitment: Option<&'a [u8]>,
    key: Option<&'a Key<F>>,
}

impl<'a, F: Field> Data<'a, F> {
    /// Begins without columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds columns of one table. They come in the order they were declared, table after table, but for
    /// the [counted](crate::TableBuilder::counted_column) and [periodic](crate::Builder::periodic_column) ones.
    /// Fixed and witness columns never come in one call. A table without rows has its columns as empty slices.
    pub fn columns(mut self, columns: Columns<'a, F>) -> Self {
        self.columns.push(columns);
        self
    }

    /// Your own binding commitment to the tables. Without one, they are hashed into a Merkle root.
    pub fn commitment(mut self, bytes: &'a [u8]) -> Self {
        self.commitment = Some(bytes);
        self
    }

    /// Makes the proof one for this key, which the statement and its fixed columns must match. The columns
    /// then hold the statement's [slab rows](Statement::slab_rows).
    pub fn key(mut self, key: &'a Key<F>) -> Self {
        self.key = Some(key);
        self
    }

    /// Makes a collective C call with the data, whose sources are checked.
    fn lend(
        &self,
        context: &Context,
        call: impl FnOnce(
            *mut ffi::cubesum_context,
            &ffi::cubesum_data,
            &mut ffi::cubesum_error,
        ) -> ffi::cubesum_status,
    ) -> Result<()> {
        let sources = context.share_failure(raw_sources(&self.columns))?;
        let data = ffi::sized!(cubesum_data {
            sources: sources.as_ptr(),
            source_count: sources.len(),
            commitment: self.commitment.map_or(ptr::null(), |bytes| bytes.as_ptr().cast()),
            commitment_bytes: self.commitment.map_or(0, <[u8]>::len),
            key: self.key.map_or(ptr::null(), |key| key.raw),
        });
        context.call(|context, error| call(context, &data, error))
    }
}

/// Where a proof's evaluations are still open, from [`Statement::verify_rounds`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Challenges<F: Field> {
    /// For [`Proof::evaluations`], round by round. A table of n variables takes the first n.
    pub sumcheck: Vec<Value<F>>,
    /// For [`Proof::skipping_evaluations`]: that of the univariate round, and then one for each later round.
    /// Empty without a skip.
    pub skipping: Vec<Value<F>>,
}

/// The shapes of some tables, and claims about them. It holds no rows, and threads can share it.
#[derive(Debug)]
pub struct Statement<F: Field> {
    pub(crate) raw: *mut ffi::cubesum_statement,
    order: Order,
    pub(crate) slabs: u32,
    pub(crate) has_witness: Cell<bool>,
    field: PhantomData<F>,
}

// SAFETY: the library ties a statement to no thread.
unsafe impl<F: Field> Send for Statement<F> {}
// SAFETY: its methods pass it as const. What changes it has `&mut`, or a `TableBuilder`, which is not `Sync`.
unsafe impl<F: Field> Sync for Statement<F> {}

impl<F: Field> Statement<F> {
    /// Begins a statement. Panics if there is no memory for one.
    pub fn builder(order: Order) -> StatementBuilder<F> {
        let mut raw = ptr::null_mut();
        // SAFETY: the pointers are to live objects.
        check(|error| unsafe {
            ffi::cubesum_statement_create(&mut raw, F::ID, order as ffi::cubesum_order, error)
        })
        .expect("a statement");
        StatementBuilder(Self { raw, order, slabs: 0, has_witness: false.into(), field: PhantomData })
    }

    /// -log2 of the soundness error of its proofs, as `docs/protocol.md` defines it.
    pub fn soundness(&self) -> Result<f64> {
        let mut bits = 0.0;
        // SAFETY: the pointers are to live objects.
        check(|error| unsafe { ffi::cubesum_statement_soundness(self.raw, &mut bits, error) })?;
        Ok(bits)
    }

    /// The rows that this rank holds of a table of `height` rows: its [slab rows](Self::slab_rows) if the
    /// statement has witness columns, and else [`Context::rows`].
    pub fn rows(&self, context: &Context, height: u64) -> Result<Rows> {
        if self.has_witness.get() {
            return self.slab_rows(context, height);
        }
        context.rows(self.order, height)
    }

    /// The rows that this rank holds to make a key, and to make or verify a committed proof, whether or not
    /// the statement has witness columns.
    pub fn slab_rows(&self, context: &Context, height: u64) -> Result<Rows> {
        context.slab_rows(self.order, height, self.slabs)
    }

    /// Collective. `data` has this rank's [slab rows](Self::slab_rows) of all columns, or of the fixed ones
    /// alone. Equal statements and fixed columns give equal keys.
    pub fn create_key(&self, context: &Context, data: &Data<'_, F>) -> Result<Key<F>> {
        let mut key = ptr::null_mut();
        // SAFETY: the data is checked, and everything is live.
        data.lend(context, |context, data, error| unsafe {
            ffi::cubesum_key_create(context, &mut key, self.raw, data, error)
        })?;
        Ok(Key::from_raw(key))
    }

    /// [`Program::prepare`](crate::Program::prepare) for all its claims.
    pub fn prepare(&self, context: &Context) -> Result<()> {
        // SAFETY: both are live.
        context.call(|context, error| unsafe { ffi::cubesum_statement_prepare(context, self.raw, error) })
    }

    /// Collective. Rejected if a sum differs from its claimed value, a row fails a constraint or exceeds a
    /// `max_count`, or a bus is not balanced. The proof is checked against the tables before it is given.
    pub fn prove(&self, context: &Context, data: &Data<'_, F>) -> Result<Proof<F>> {
        let mut proof = ptr::null_mut();
        // SAFETY: the data is checked, and everything is live.
        data.lend(context, |context, data, error| unsafe {
            ffi::cubesum_prove(context, &mut proof, self.raw, data, error)
        })?;
        Ok(Proof::from_raw(proof))
    }

    /// Collective. Finds out whether the statement is true, without proving it. If not, the error is the one
    /// that [`prove`](Self::prove) would give.
    pub fn check(&self, context: &Context, data: &Data<'_, F>) -> Result<()> {
        // SAFETY: the data is checked, and everything is live.
        data.lend(context, |context, data, error| unsafe {
            ffi::cubesum_check(context, self.raw, data, error)
        })
    }

    /// Collective. Checks the binding, the rounds, and the final evaluations and the counts against the tables.
    /// With witness columns or a [key](Data::key), the proof is checked against the key that
    /// [`create_key`](Self::create_key) makes of `data`.
    pub fn verify(&self, context: &Context, proof: &Proof<F>, data: &Data<'_, F>) -> Result<()> {
        // SAFETY: the data is checked, and everything is live.
        data.lend(context, |context, data, error| unsafe {
            ffi::cubesum_verify(context, self.raw, proof.raw, data, error)
        })
    }

    /// Checks the rounds alone, for a verifier that holds a [commitment](Data::commitment) and no tables.
    ///
    /// **The evaluations stay open**: nothing is proved until you check them against the commitment. No row can be
    /// held to a bound here, so a count that depends on the row needs
    /// [`free_count`](crate::Lookup::free_count), unless it is the `-uses` of the table that lists a bus's tuples.
    pub fn verify_rounds(&self, proof: &Proof<F>, commitment: &[u8]) -> Result<Challenges<F>> {
        let mut all = [Value::ZERO; ffi::CUBESUM_MAX_CHALLENGES as usize];
        // SAFETY: there is room for any proof's challenges, and the size is the slice's.
        check(|error| unsafe {
            let (challenges, bytes) = (all.as_mut_ptr().cast(), commitment.as_ptr().cast());
            ffi::cubesum_verify_rounds(self.raw, challenges, proof.raw, bytes, commitment.len(), error)
        })?;
        let (sumcheck, rest) = all.split_at(proof.sumcheck().round_count);
        let skipping = &rest[..proof.skipping().map_or(0, |part| 1 + part.round_count)];
        Ok(Challenges { sumcheck: sumcheck.to_vec(), skipping: skipping.to_vec() })
    }
}

impl<F: Field> Drop for Statement<F> {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { ffi::cubesum_statement_destroy(self.raw) }
    }
}
