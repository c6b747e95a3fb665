//! Building a statement, table by table.

use crate::error::check;
use crate::{ffi, text, Field, MerkleHash, Next, PublicLookups, Result, Statement, TableBuilder, Value};
use std::ptr;

/// The shape of a statement's table.
#[derive(Clone, Debug)]
#[must_use]
pub struct TableSpec<'a> {
    name: &'a str,
    height: u64,
    next: Next,
    min_rows: u64,
    max_rows: u64,
    may_be_empty: bool,
}

impl<'a> TableSpec<'a> {
    /// The name is not empty, and unique in the statement.
    pub fn new(name: &'a str, height: u64) -> Self {
        Self { name, height, next: Next::Wrap, min_rows: 0, max_rows: 0, may_be_empty: false }
    }

    /// [`Next::Wrap`] by default.
    pub fn next(mut self, rule: Next) -> Self {
        self.next = rule;
        self
    }

    /// A key allows a table that has witness columns and no fixed ones any height from this one. The default,
    /// 0, stands for 1 unless the table [may be empty](Self::may_be_empty).
    pub fn min_rows(mut self, height: u64) -> Self {
        self.min_rows = height;
        self
    }

    /// And up to this one. The default, 0, is no bound.
    pub fn max_rows(mut self, height: u64) -> Self {
        self.max_rows = height;
        self
    }

    /// Allows a height of 0. Then its sums are 0 and all its constraints hold, also one that would tie it to a
    /// public.
    pub fn may_be_empty(mut self) -> Self {
        self.may_be_empty = true;
        self
    }
}

/// A [`Statement`] that can still change, from [`Statement::builder`]. Add the publics, then the tables with
/// their claims, and last any public lookups.
#[derive(Debug)]
pub struct StatementBuilder<F: Field>(pub(crate) Statement<F>);

impl<F: Field> StatementBuilder<F> {
    /// A named value. Every table's builder has it declared, and gives it from
    /// [`parse`](crate::Builder::parse). The name may end in an index, as in `out[3]`.
    pub fn add_public(&mut self, name: &str, value: Value<F>) -> Result<()> {
        let name = text::exact(name)?;
        // SAFETY: the statement is live, and copies the name and the value.
        check(|error| unsafe {
            ffi::cubesum_statement_add_public(self.0.raw, name.as_ptr(), value.as_ptr(), error)
        })
    }

    /// Adds the publics `name[0]`, `name[1]` and so on.
    pub fn add_public_array(&mut self, name: &str, values: &[Value<F>]) -> Result<()> {
        values
            .iter()
            .enumerate()
            .try_for_each(|(index, &value)| self.add_public(&format!("{name}[{index}]"), value))
    }

    /// Adds a table, whose columns and claims follow.
    pub fn add_table(&mut self, table: TableSpec<'_>) -> Result<TableBuilder<'_, F>> {
        let (name, mut builder) = (text::exact(table.name)?, ptr::null_mut());
        let spec = ffi::sized!(cubesum_table_spec {
            name: name.as_ptr(),
            height: table.height,
            next: table.next as ffi::cubesum_next,
            min_rows: table.min_rows,
            max_rows: table.max_rows,
            may_be_empty: table.may_be_empty,
        });
        // SAFETY: the statement is live, and copies the name.
        check(|error| unsafe { ffi::cubesum_statement_add_table(self.0.raw, &mut builder, &spec, error) })?;
        Ok(TableBuilder::new(&mut self.0, builder, table.height))
    }

    /// The sum of each table's weight times its height must be less than `below`: in the statement, and in
    /// every proof that its key accepts. The weights are those of the first tables that have been added, and
    /// any others weigh 0.
    pub fn add_height_bound(&mut self, weights: &[u64], below: u64) -> Result<()> {
        // SAFETY: the count is the slice's, which is copied.
        check(|error| unsafe {
            ffi::cubesum_statement_add_height_bound(self.0.raw, weights.as_ptr(), weights.len(), below, error)
        })
    }

    /// Begins the lookups that put tuples of publics on a bus, once each. It is called once, after the last
    /// table, and at least one lookup follows.
    pub fn public_lookups(&mut self) -> Result<PublicLookups<'_, F>> {
        let mut builder = ptr::null_mut();
        // SAFETY: the pointers are to live objects.
        check(|error| unsafe {
            ffi::cubesum_statement_begin_public_lookups(self.0.raw, &mut builder, error)
        })?;
        Ok(PublicLookups(TableBuilder::new(&mut self.0, builder, 1)))
    }

    /// The constraints take their first variables, up to 6, in one univariate round. They then have a
    /// sumcheck and a final point of their own. 0 is for no such round. Unless you call this, the
    /// prover chooses from the tables' shapes; but with your own commitment it is 0.
    pub fn set_skip(&mut self, variables: u32) -> Result<()> {
        // SAFETY: the statement is live.
        check(|error| unsafe { ffi::cubesum_statement_set_skip(self.0.raw, variables, error) })
    }

    /// The proof of work before the lookups' challenges: from 0 to 30 bits, and 16 by default.
    pub fn set_lookup_pow_bits(&mut self, bits: u32) -> Result<()> {
        // SAFETY: the statement is live.
        check(|error| unsafe { ffi::cubesum_statement_set_lookup_pow_bits(self.0.raw, bits, error) })
    }

    /// The hash of its commitments, which is [`MerkleHash::Sha256`] by default.
    pub fn set_hash(&mut self, hash: MerkleHash) -> Result<()> {
        // SAFETY: the statement is live.
        check(|error| unsafe {
            ffi::cubesum_statement_set_hash(self.0.raw, hash as ffi::cubesum_hash, error)
        })
    }

    /// The slabs of its commitments: a power of two up to 256, and 16 by default. At most so many ranks get
    /// rows of a committed proof.
    pub fn set_slabs(&mut self, count: u32) -> Result<()> {
        // SAFETY: the statement is live.
        check(|error| unsafe { ffi::cubesum_statement_set_slabs(self.0.raw, count, error) })?;
        self.0.slabs = count;
        Ok(())
    }

    /// Proving and verifying refuse a [soundness](Statement::soundness) below this floor, which is 100 bits by
    /// default. It changes no proof.
    pub fn set_min_bits(&mut self, bits: u32) -> Result<()> {
        // SAFETY: the statement is live.
        check(|error| unsafe { ffi::cubesum_statement_set_min_bits(self.0.raw, bits, error) })
    }

    /// Checks the whole, which needs at least one claim.
    pub fn build(self) -> Result<Statement<F>> {
        // SAFETY: the statement is live, and no table's builder is on loan.
        check(|error| unsafe { ffi::cubesum_statement_finish(self.0.raw, error) })?;
        Ok(self.0)
    }
}
