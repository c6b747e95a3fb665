//! Tables without claims, and what an opening says of them.

use crate::columns::raw_sources;
use crate::error::check_length;
use crate::rows::variables_of;
use crate::{ffi, Columns, Error, Field, Next, Order, Result, Value};

/// Columns of one height: for a commitment's [`Matrices`](crate::Matrices), a [`Reduction`](crate::Reduction),
/// or to [evaluate](crate::Context::evaluate), [fold](crate::Context::fold) or
/// [combine](crate::Context::combine_columns).
#[derive(Clone, Debug)]
#[must_use]
pub struct Matrix<'a, F: Field> {
    pub(crate) height: u64,
    columns: Vec<Columns<'a, F>>,
}

impl<'a, F: Field> Matrix<'a, F> {
    /// `height` counts the rows of all ranks, and is at least 1 unless the matrix is reduced or combined.
    pub fn new(height: u64) -> Self {
        Self { height, columns: Vec::new() }
    }

    /// Adds columns.
    pub fn columns(mut self, columns: Columns<'a, F>) -> Self {
        self.columns.push(columns);
        self
    }

    /// Refuses more than the library takes, before room is made for a result of each.
    pub(crate) fn column_count(&self) -> Result<usize> {
        let count = self.columns.iter().fold(0, |total, columns| columns.count.saturating_add(total));
        if count > ffi::CUBESUM_MAX_COLUMNS as usize {
            return Err(Error::invalid(format!("a matrix has at most {} columns", ffi::CUBESUM_MAX_COLUMNS)));
        }
        Ok(count)
    }
}

/// Matrices for C, with the arrays that they point to.
pub(crate) struct RawMatrices {
    pub(crate) all: Vec<ffi::cubesum_matrix>,
    _sources: Vec<Vec<ffi::cubesum_source>>,
}

impl RawMatrices {
    pub(crate) fn new<'m, F: Field>(
        order: Order,
        matrices: impl IntoIterator<Item = &'m Matrix<'m, F>>,
    ) -> Result<Self> {
        let (mut all, mut arrays) = (Vec::new(), Vec::new());
        for matrix in matrices {
            let sources = raw_sources(&matrix.columns)?;
            all.push(ffi::sized!(cubesum_matrix {
                field: F::ID,
                order: order as ffi::cubesum_order,
                height: matrix.height,
                sources: sources.as_ptr(),
                source_count: sources.len(),
            }));
            arrays.push(sources);
        }
        Ok(Self { all, _sources: arrays })
    }
}

/// The values of a matrix's columns at one point, as a [`Session`](crate::Session) gives them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Evaluations<'a, F: Field> {
    point: &'a [Value<F>],
    values: &'a [Value<F>],
    skip: u32,
    skip_challenge: Value<F>,
    next: Next,
    next_columns: Vec<usize>,
    next_values: Vec<Value<F>>,
}

impl<'a, F: Field> Evaluations<'a, F> {
    /// There is a value for each column. Coordinate i of the point belongs to bit i of the row index, and
    /// there are ceil(log2 height), or as many as the [skip](Self::skip) takes if that is more.
    pub fn new(point: &'a [Value<F>], values: &'a [Value<F>]) -> Self {
        let (skip_challenge, next) = (Value::ZERO, Next::Wrap);
        Self {
            point,
            values,
            skip: 0,
            skip_challenge,
            next,
            next_columns: Vec::new(),
            next_values: Vec::new(),
        }
    }

    /// A univariate skip has bound so many variables with this challenge. Their coordinates are not read.
    pub fn skip(self, variables: u32, challenge: Value<F>) -> Self {
        Self { skip: variables, skip_challenge: challenge, ..self }
    }

    /// Also claims the values of the next rows of some columns, each with its column's number, ascending.
    pub fn next(self, rule: Next, values: &[(usize, Value<F>)]) -> Self {
        let (next_columns, next_values) = values.iter().copied().unzip();
        Self { next: rule, next_columns, next_values, ..self }
    }

    pub(crate) fn to_raw(&self, matrix: &Matrix<'_, F>) -> Result<ffi::cubesum_evaluation_claim> {
        check_length("a claim's point", self.point, variables_of(matrix.height).max(self.skip as usize))?;
        check_length("a claim's evaluations", self.values, matrix.column_count()?)?;
        Ok(ffi::sized!(cubesum_evaluation_claim {
            evaluations: self.values.as_ptr().cast(),
            point: self.point.as_ptr().cast(),
            skip: self.skip,
            skip_challenge: self.skip_challenge.to_raw(),
            next: self.next as ffi::cubesum_next,
            next_columns: self.next_columns.as_ptr(),
            next_evaluations: self.next_values.as_ptr().cast(),
            next_count: self.next_columns.len(),
        }))
    }
}
