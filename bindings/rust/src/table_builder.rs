//! Building one table of a statement, or its public lookups.

use crate::error::{check, check_length};
use crate::rows::variables_of;
use crate::value::optional_array;
use crate::{ffi, text, Builder, Expr, Field, Lookup, Result, Statement, Sum, Value};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr;

/// The table that was added to a statement last. It is also the [`Builder`] of that table's columns and
/// expressions.
#[derive(Debug)]
pub struct TableBuilder<'s, F: Field> {
    statement: &'s mut Statement<F>,
    /// The statement's.
    builder: ManuallyDrop<Builder<F>>,
    height: u64,
}

/// A C call that gives some columns a role.
type Mark = unsafe extern "C" fn(
    *mut ffi::cubesum_statement,
    usize,
    usize,
    *mut ffi::cubesum_error,
) -> ffi::cubesum_status;

impl<'s, F: Field> TableBuilder<'s, F> {
    /// For the builder that the statement has just lent.
    pub(crate) fn new(
        statement: &'s mut Statement<F>,
        builder: *mut ffi::cubesum_builder,
        height: u64,
    ) -> Self {
        Self { statement, builder: ManuallyDrop::new(Builder::from_raw(builder)), height }
    }

    /// Declares the next column, of base elements, as the prover's own. The statement's proofs are then
    /// committed, and are verified without it. They do not hide it.
    pub fn witness_column(&self, name: &str) -> Result<Expr<'_, F>> {
        self.mark_last(self.column(name), ffi::cubesum_statement_mark_witness)
    }

    /// The same, of extension elements.
    pub fn witness_extension_column(&self, name: &str) -> Result<Expr<'_, F>> {
        self.mark_last(self.extension_column(name), ffi::cubesum_statement_mark_witness)
    }

    /// Declares a witness column that the prover fills, so it has no place in the [`Data`](crate::Data). Exactly
    /// one lookup of this table has its negative as the count, and the column makes that one balance its bus.
    pub fn counted_column(&self, name: &str) -> Result<Expr<'_, F>> {
        self.mark_last(self.column(name), ffi::cubesum_statement_mark_counted)
    }

    /// The same, for a bus whose counts are weights in the extension.
    pub fn counted_extension_column(&self, name: &str) -> Result<Expr<'_, F>> {
        self.mark_last(self.extension_column(name), ffi::cubesum_statement_mark_counted)
    }

    fn mark_last<'b>(&self, column: Expr<'b, F>, mark: Mark) -> Result<Expr<'b, F>> {
        self.status()?;
        let last = self.column_count.get() - 1;
        // SAFETY: the statement is live, and checks the range.
        check(|error| unsafe { mark(self.statement.raw, last, 1, error) })?;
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
        self.add_named_zero("", constraint)
    }

    /// The same, with a name of up to 255 bytes for messages. No key or proof depends on it.
    pub fn add_named_zero(&self, name: &str, constraint: Expr<'_, F>) -> Result<()> {
        let (name, constraint) = (text::escaped(name), self.id_of(constraint));
        // SAFETY: the statement is live, checks expressions and copies the name.
        check(|error| unsafe {
            ffi::cubesum_statement_add_named_zero(
                self.statement.raw,
                constraint,
                text::null_if_empty(&name),
                error,
            )
        })
    }

    /// Adds a lookup.
    pub fn add_lookup(&self, lookup: Lookup<'_, F>) -> Result<()> {
        let (bus, values) = (text::exact(lookup.bus)?, self.ids_of(&lookup.values));
        let name = text::escaped(lookup.name);
        let spec = ffi::sized!(cubesum_lookup_spec {
            bus: bus.as_ptr(),
            values: values.as_ptr(),
            value_count: values.len(),
            count: self.id_of(lookup.count),
            max_count: lookup.max_count.as_ref().map_or(ptr::null(), |bound| bound),
            free_count: lookup.is_free,
            name: text::null_if_empty(&name),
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

/// A statement's public lookups, from [`public_lookups`](crate::StatementBuilder::public_lookups). It is also
/// the [`Builder`] of their expressions, which read publics alone.
#[derive(Debug)]
pub struct PublicLookups<'s, F: Field>(pub(crate) TableBuilder<'s, F>);

impl<F: Field> PublicLookups<'_, F> {
    /// Adds a lookup that is made once.
    pub fn add_lookup(&self, lookup: Lookup<'_, F>) -> Result<()> {
        self.0.add_lookup(lookup)
    }
}

impl<F: Field> Deref for PublicLookups<'_, F> {
    type Target = Builder<F>;

    fn deref(&self) -> &Builder<F> {
        &self.0
    }
}
