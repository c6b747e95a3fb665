//! Building a statement, table by table.

use crate::error::{check, check_length};
use crate::rows::variables_of;
use crate::value::optional_array;
use crate::{ffi, text, Builder, Expr, Field, Lookup, MerkleHash, Next, Result, Statement, Sum, Value};
use std::mem::ManuallyDrop;
use std::ops::Deref;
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
}

impl<'a> TableSpec<'a> {
    /// The name is not empty, and unique in the statement.
    pub fn new(name: &'a str, height: u64) -> Self {
        Self { name, height, next: Next::Wrap, min_rows: 0, max_rows: 0 }
    }

    /// [`Next::Wrap`] by default.
    pub fn next(mut self, rule: Next) -> Self {
        self.next = rule;
        self
    }

    /// A key allows a table of witness columns alone any height from this one. The default, 0, is no bound.
    pub fn min_rows(mut self, height: u64) -> Self {
        self.min_rows = height;
        self
    }

    /// And up to this one. The default, 0, is no bound.
    pub fn max_rows(mut self, height: u64) -> Self {
        self.max_rows = height;
        self
    }
}

/// A [`Statement`] that can still change, from [`Statement::builder`]. Add the publics, then the tables with
/// their claims.
#[derive(Debug)]
pub struct StatementBuilder<F: Field>(pub(crate) Statement<F>);

impl<F: Field> StatementBuilder<F> {
    /// A named value. Every table's builder has it declared, and gives it from [`parse`](Builder::parse).
    pub fn add_public(&mut self, name: &str, value: Value<F>) -> Result<()> {
        let name = text::exact(name)?;
        // SAFETY: the statement is live, and copies the name and the value.
        check(|error| unsafe {
            ffi::cubesum_statement_add_public(self.0.raw, name.as_ptr(), value.as_ptr(), error)
        })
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
        });
        // SAFETY: the statement is live, and copies the name.
        check(|error| unsafe { ffi::cubesum_statement_add_table(self.0.raw, &mut builder, &spec, error) })?;
        let builder = ManuallyDrop::new(Builder::from_raw(builder));
        Ok(TableBuilder { statement: &mut self.0, builder, height: table.height })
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

/// The table that was added to a statement last. It is also the [`Builder`] of that table's columns and
/// expressions.
#[derive(Debug)]
pub struct TableBuilder<'s, F: Field> {
    statement: &'s mut Statement<F>,
    /// The statement's.
    builder: ManuallyDrop<Builder<F>>,
    height: u64,
}

impl<F: Field> TableBuilder<'_, F> {
    /// Declares the next column, of base elements, as the prover's own. The statement's proofs are then
    /// committed, and are verified without it. They do not hide it.
    pub fn witness_column(&self, name: &str) -> Result<Expr<'_, F>> {
        self.mark_last(self.column(name))
    }

    /// The same, of extension elements.
    pub fn witness_extension_column(&self, name: &str) -> Result<Expr<'_, F>> {
        self.mark_last(self.extension_column(name))
    }

    fn mark_last<'b>(&self, column: Expr<'b, F>) -> Result<Expr<'b, F>> {
        self.status()?;
        let last = self.column_count.get() - 1;
        // SAFETY: the statement is live, and checks the range.
        check(|error| unsafe { ffi::cubesum_statement_mark_witness(self.statement.raw, last, 1, error) })?;
        self.statement.has_witness.set(true);
        Ok(column)
    }

    /// Adds a sum over the rows.
    pub fn add_sum(&self, sum: Sum<'_, F>) -> Result<()> {
        if let Some(point) = sum.eq {
            check_length("a sum's eq point", point, variables_of(self.height))?;
        }
        let spec = ffi::sized!(cubesum_sum_spec {
            of: self.id_of(sum.of),
            eq: optional_array(sum.eq),
            equals: sum.equals.as_ref().map_or(ptr::null(), Value::as_ptr),
        });
        // SAFETY: the point's length is checked, and everything is copied.
        check(|error| unsafe { ffi::cubesum_statement_add_sum(self.statement.raw, &spec, error) })
    }

    /// Adds a constraint: an expression that vanishes on every real row.
    pub fn add_zero(&self, constraint: Expr<'_, F>) -> Result<()> {
        // SAFETY: the statement is live, and checks expressions.
        check(|error| unsafe {
            ffi::cubesum_statement_add_zero(self.statement.raw, self.id_of(constraint), error)
        })
    }

    /// Adds a lookup.
    pub fn add_lookup(&self, lookup: Lookup<'_, F>) -> Result<()> {
        let (bus, values) = (text::exact(lookup.bus)?, self.ids_of(&lookup.values));
        let spec = ffi::sized!(cubesum_lookup_spec {
            bus: bus.as_ptr(),
            values: values.as_ptr(),
            value_count: values.len(),
            count: self.id_of(lookup.count),
            max_count: lookup.max_count.as_ref().map_or(ptr::null(), |bound| bound),
            free_count: lookup.is_free,
        });
        // SAFETY: the count is the array's, and everything is copied.
        check(|error| unsafe { ffi::cubesum_statement_add_lookup(self.statement.raw, &spec, error) })
    }
}

impl<F: Field> Deref for TableBuilder<'_, F> {
    type Target = Builder<F>;

    fn deref(&self) -> &Builder<F> {
        &self.builder
    }
}
