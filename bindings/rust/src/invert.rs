//! Batch inversion.

use crate::target::Mapping;
use crate::{ffi, Columns, ColumnsMut, Context, Field, Result, Target};

impl Context {
    /// On this rank alone. Inverts every value of columns of so many rows. The target gets as many columns,
    /// and of the same type.
    ///
    /// A zero is invalid, and the message has the place of the first. The target then has zero for each, and
    /// the inverses of the others.
    pub fn invert<F: Field>(&self, rows: u64, columns: Columns<'_, F>, target: Target<'_, F>) -> Result<()> {
        self.invert_mapping::<F>(rows, &Mapping::new(rows, columns, &target)?)
    }

    /// The same, overwriting the columns.
    pub fn invert_in_place<F: Field>(&self, rows: u64, columns: ColumnsMut<'_, F>) -> Result<()> {
        self.invert_mapping::<F>(rows, &columns.to_raw()?)
    }

    fn invert_mapping<F: Field>(&self, rows: u64, mapping: &Mapping) -> Result<()> {
        // SAFETY: the source is checked, and the target has room for its rows.
        self.call(|context, error| unsafe {
            ffi::cubesum_invert(context, &mapping.target, F::ID, &mapping.source, rows, error)
        })
    }
}
