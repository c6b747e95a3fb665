//! A statement's sums and lookups.

use crate::{Expr, Field, Value};

/// The sum of an expression over a table's rows, for [`TableBuilder::add_sum`](crate::TableBuilder::add_sum).
#[derive(Clone, Debug)]
#[must_use]
pub struct Sum<'a, F: Field> {
    pub(crate) of: Expr<'a, F>,
    pub(crate) eq: Option<&'a [Value<F>]>,
    pub(crate) equals: Option<Value<F>>,
}

impl<'a, F: Field> Sum<'a, F> {
    /// A sum that the prover finds, and the proof carries.
    pub fn new(of: Expr<'a, F>) -> Self {
        Self { of, eq: None, equals: None }
    }

    /// Multiplies row x by eq(point, x). The point has ceil(log2 height) coordinates.
    pub fn eq_point(mut self, point: &'a [Value<F>]) -> Self {
        self.eq = Some(point);
        self
    }

    /// Claims its value.
    pub fn equals(mut self, value: Value<F>) -> Self {
        self.equals = Some(value);
        self
    }
}

/// A tuple and its count on each row, for [`TableBuilder::add_lookup`](crate::TableBuilder::add_lookup). On
/// each bus, over all tables and rows, the counts of each distinct tuple add up to zero, as signed integers.
/// Give all uses of a tuple one sign: +1 and -1 cancel whether a table lists it or not.
#[derive(Clone, Debug)]
#[must_use]
pub struct Lookup<'a, F: Field> {
    pub(crate) bus: &'a str,
    pub(crate) values: Vec<Expr<'a, F>>,
    pub(crate) count: Expr<'a, F>,
    pub(crate) max_count: Option<u64>,
    pub(crate) is_free: bool,
    pub(crate) name: &'a str,
}

impl<'a, F: Field> Lookup<'a, F> {
    /// The bus's name is not empty; the tuple may be.
    pub fn new(bus: &'a str, values: &[Expr<'a, F>], count: Expr<'a, F>) -> Self {
        Self { bus, values: values.to_vec(), count, max_count: None, is_free: false, name: "" }
    }

    /// What messages call it. No key or proof depends on this.
    pub fn name(mut self, name: &'a str) -> Self {
        self.name = name;
        self
    }

    /// A bound on the count's magnitude, to which every row is held. A count that reads a witness column
    /// needs this or [`free_count`](Self::free_count), unless it is the negative of a
    /// [counted column](crate::TableBuilder::counted_column).
    pub fn max_count(mut self, bound: u64) -> Self {
        self.max_count = Some(bound);
        self
    }

    /// The count is a field weight. Otherwise a bus whose counts could wrap around p is refused.
    pub fn free_count(mut self) -> Self {
        self.is_free = true;
        self
    }
}
