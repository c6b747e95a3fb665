//! Columns as multilinear polynomials, outside a session.

use crate::error::check_length;
use crate::matrix::RawMatrices;
use crate::rows::variables_of;
use crate::{ffi, Context, Error, Field, Matrix, Order, Result, Target, Value};

/// Columns as multilinear polynomials. A matrix has this rank's [rows](Self::rows) in the order that is given.
/// Coordinate i of a point belongs to bit i of the row index, and rows beyond the height are zero.
impl Context {
    /// Collective. The value of each column at a point of ceil(log2 height) coordinates.
    pub fn evaluate<F: Field>(
        &self,
        order: Order,
        matrix: &Matrix<'_, F>,
        point: &[Value<F>],
    ) -> Result<Vec<Value<F>>> {
        let (raw, mut values) = self.share_checks(|| {
            check_length("the point", point, variables_of(matrix.height))?;
            Ok((RawMatrices::new(order, [matrix])?, vec![Value::ZERO; matrix.column_count()?]))
        })?;
        // SAFETY: the matrix and the point are checked, and there is room for every column.
        self.call(|context, error| unsafe {
            ffi::cubesum_evaluate(
                context,
                values.as_mut_ptr().cast(),
                &raw.all[0],
                point.as_ptr().cast(),
                error,
            )
        })?;
        Ok(values)
    }

    /// Collective. Binds the first variables as a session would, with the challenges in the order of its
    /// rounds. A matrix of n variables takes at most the first n. The target gets this rank's
    /// [folded rows](Self::folded_rows) of its columns.
    pub fn fold<F: Field>(
        &self,
        order: Order,
        matrix: &Matrix<'_, F>,
        challenges: &[Value<F>],
        target: Target<'_, F>,
    ) -> Result<()> {
        self.fold_each(order, [(matrix, target)], challenges)
    }

    /// Collective. The same for several matrices at once, each with its target.
    pub fn fold_each<'a, F: Field>(
        &self,
        order: Order,
        matrices: impl IntoIterator<Item = (&'a Matrix<'a, F>, Target<'a, F>)>,
        challenges: &[Value<F>],
    ) -> Result<()> {
        let pairs: Vec<_> = matrices.into_iter().collect();
        let raw_target = |(matrix, target): &(&Matrix<'_, F>, Target<'_, F>)| {
            let rows = self.folded_rows(order, matrix.height, challenges.len())?;
            target.to_raw(rows.count, matrix.column_count()?, ffi::CUBESUM_EXT)
        };
        let (raw, targets) = self.share_checks(|| {
            let raw = RawMatrices::new(order, pairs.iter().map(|pair| pair.0))?;
            Ok((raw, pairs.iter().map(raw_target).collect::<Result<Vec<_>>>()?))
        })?;
        // SAFETY: the matrices are checked, each has a target with room, and the counts are the arrays'.
        self.call(|context, error| unsafe {
            let (targets, matrices, values) =
                (targets.as_ptr(), raw.all.as_ptr(), challenges.as_ptr().cast());
            ffi::cubesum_fold(context, targets, matrices, pairs.len(), values, challenges.len(), error)
        })
    }

    /// Collective. Adds up the columns, each times its weight, into one column of this rank's rows.
    pub fn combine_columns<F: Field>(
        &self,
        order: Order,
        matrix: &Matrix<'_, F>,
        weights: &[Value<F>],
        target: Target<'_, F>,
    ) -> Result<()> {
        let (raw, target) = self.share_checks(|| {
            check_length("the weights", weights, matrix.column_count()?)?;
            Ok((RawMatrices::new(order, [matrix])?, self.column_target(order, matrix.height, &target)?))
        })?;
        // SAFETY: the matrix and the weights are checked, and the target has room.
        self.call(|context, error| unsafe {
            ffi::cubesum_combine_columns(context, &target, &raw.all[0], weights.as_ptr().cast(), error)
        })
    }

    /// On this rank alone. Writes one column with eq(point, x), for this rank's rows x of a table of 2^n,
    /// where the point has n coordinates.
    pub fn eq_table<F: Field>(&self, order: Order, point: &[Value<F>], target: Target<'_, F>) -> Result<()> {
        let (variables, most) = (point.len(), ffi::CUBESUM_MAX_VARIABLES as usize);
        if variables > most {
            return Err(Error::invalid(format!("a point has at most {most} coordinates, not {variables}")));
        }
        let target = self.column_target(order, 1 << variables, &target)?;
        // SAFETY: the count is the slice's, and the target has room.
        self.call(|context, error| unsafe {
            let (order, point) = (order as ffi::cubesum_order, point.as_ptr().cast());
            ffi::cubesum_eq_table(context, &target, F::ID, order, point, variables as u32, error)
        })
    }

    /// For one extension column of this rank's rows.
    pub(crate) fn column_target<F: Field>(
        &self,
        order: Order,
        height: u64,
        target: &Target<'_, F>,
    ) -> Result<ffi::cubesum_target> {
        target.to_raw(self.rows(order, height)?.count, 1, ffi::CUBESUM_EXT)
    }
}
