//! A commitment's matrices, and what is claimed of them.

use crate::error::check_length;
use crate::rows::variables_of;
use crate::{ffi, Columns, Field, Next, Result, Value};

/// Columns of one height, for [`Matrices`](crate::Matrices).
#[derive(Clone, Debug)]
#[must_use]
pub struct Matrix<'a, F: Field> {
    pub(crate) height: u64,
    pub(crate) columns: Vec<Columns<'a, F>>,
}

impl<'a, F: Field> Matrix<'a, F> {
    /// `height` counts the rows of all ranks, and is at least 1.
    pub fn new(height: u64) -> Self {
        Self { height, columns: Vec::new() }
    }

    /// Adds columns.
    pub fn columns(mut self, columns: Columns<'a, F>) -> Self {
        self.columns.push(columns);
        self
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
        let columns = matrix.columns.iter().fold(0, |total, columns| columns.count.saturating_add(total));
        check_length("a claim's point", self.point, variables_of(matrix.height).max(self.skip as usize))?;
        check_length("a claim's evaluations", self.values, columns)?;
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
