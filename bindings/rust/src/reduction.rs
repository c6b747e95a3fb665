//! Sums and products over a table.

use crate::error::check_length;
use crate::matrix::RawMatrices;
use crate::{ffi, Context, Field, Matrix, Next, Order, Program, Result, Target, Value};
use std::ptr;

/// A sum or a product of a matrix's *cells*: its columns on each row, or a [program](Self::program)'s outputs.
/// The matrix has this rank's [rows](Context::rows). A result of no cells is the [start](Self::start) value.
#[derive(Clone, Debug)]
#[must_use]
pub struct Reduction<'a, F: Field> {
    matrix: &'a Matrix<'a, F>,
    order: Order,
    operation: ffi::cubesum_operation,
    program: Option<&'a Program<F>>,
    publics: Vec<Value<F>>,
    next: Next,
    start: Option<Value<F>>,
}

impl<'a, F: Field> Reduction<'a, F> {
    /// Adds cells up.
    pub fn sum(matrix: &'a Matrix<'a, F>) -> Self {
        let (order, operation, next) = (Order::Low, ffi::CUBESUM_SUM, Next::Wrap);
        Self { matrix, order, operation, program: None, publics: Vec::new(), next, start: None }
    }

    /// Multiplies cells.
    pub fn product(matrix: &'a Matrix<'a, F>) -> Self {
        Self { operation: ffi::CUBESUM_PRODUCT, ..Self::sum(matrix) }
    }

    /// It decides which rows this rank holds, and is [`Order::Low`] by default.
    pub fn order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// The cells are its outputs.
    pub fn program(self, program: &'a Program<F>) -> Self {
        Self { program: Some(program), ..self }
    }

    /// One for each public that the program declares. They are copied.
    pub fn publics(self, values: &[Value<F>]) -> Self {
        Self { publics: values.to_vec(), ..self }
    }

    /// [`Next::Wrap`] by default.
    pub fn next(self, rule: Next) -> Self {
        Self { next: rule, ..self }
    }

    /// It counts once in each result. By default it is 0 in a sum, and 1 in a product.
    pub fn start(self, value: Value<F>) -> Self {
        Self { start: Some(value), ..self }
    }

    /// Collective. Reduces all cells to one value.
    pub fn total(&self, context: &Context) -> Result<Value<F>> {
        let mut total = Value::ZERO;
        // SAFETY: the arguments are checked, and the result is one value.
        self.lend(context, |context, matrix, reduction, error| unsafe {
            ffi::cubesum_reduce(context, total.as_mut_ptr(), matrix, reduction, error)
        })?;
        Ok(total)
    }

    /// Collective. Reduces each column or output over all rows.
    pub fn each_column(&self, context: &Context) -> Result<Vec<Value<F>>> {
        let columns = context.share_failure(self.matrix.column_count())?;
        let mut results = vec![Value::ZERO; self.program.map_or(columns, Program::output_count)];
        // SAFETY: the arguments are checked, and there is room for every column or output.
        self.lend(context, |context, matrix, reduction, error| unsafe {
            ffi::cubesum_reduce_each_column(context, results.as_mut_ptr().cast(), matrix, reduction, error)
        })?;
        Ok(results)
    }

    /// Collective. Reduces the cells of each row, into one column of this rank's rows.
    pub fn each_row(&self, context: &Context, target: Target<'_, F>) -> Result<()> {
        let target = context.share_failure(context.column_target(self.order, self.matrix.height, &target))?;
        // SAFETY: the arguments are checked, and the target has room.
        self.lend(context, |context, matrix, reduction, error| unsafe {
            ffi::cubesum_reduce_each_row(context, &target, matrix, reduction, error)
        })
    }

    /// Collective. Result i is of all cells of the table's rows `offsets[i]..offsets[i + 1]`, on whichever
    /// ranks they are. The offsets neither fall nor pass the height.
    pub fn each_segment(&self, context: &Context, offsets: &[u64]) -> Result<Vec<Value<F>>> {
        let count = offsets.len().saturating_sub(1);
        let mut results = vec![Value::ZERO; count];
        // SAFETY: the arguments are checked, and there is room for every segment. With none, no offset is read.
        self.lend(context, |context, matrix, reduction, error| unsafe {
            let (results, offsets) = (results.as_mut_ptr().cast(), offsets.as_ptr());
            ffi::cubesum_reduce_segments(context, results, matrix, reduction, offsets, count, error)
        })?;
        Ok(results)
    }

    /// Makes a collective C call with the matrix and the reduction, which are checked.
    fn lend(
        &self,
        context: &Context,
        call: impl FnOnce(
            *mut ffi::cubesum_context,
            &ffi::cubesum_matrix,
            &ffi::cubesum_reduction,
            &mut ffi::cubesum_error,
        ) -> ffi::cubesum_status,
    ) -> Result<()> {
        let matrices = context.share_checks(|| {
            check_length("the publics", &self.publics, self.program.map_or(0, Program::public_count))?;
            RawMatrices::new(self.order, [self.matrix])
        })?;
        let reduction = ffi::sized!(cubesum_reduction {
            operation: self.operation,
            program: self.program.map_or(ptr::null(), |program| program.raw),
            publics: self.publics.as_ptr().cast(),
            next: self.next as ffi::cubesum_next,
            start: self.start.as_ref().map_or(ptr::null(), Value::as_ptr),
        });
        context.call(|context, error| call(context, &matrices.all[0], &reduction, error))
    }
}
