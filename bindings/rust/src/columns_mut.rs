//! Columns that a call changes in place.

use crate::columns::{Arrangement, Place};
use crate::target::Mapping;
use crate::{ffi, Columns, Field, Layout, Result};
use std::marker::PhantomData;

/// [`Columns`] that are read, and then overwritten with results of the same layout, type and form.
///
/// The borrow is exclusive:
///
/// ```compile_fail,E0502
/// # use cubesum::*;
/// let mut words = [1, 2];
/// let first = &words[0];
/// Context::new()?.invert_in_place(2, ColumnsMut::<BabyBear>::column_major(&mut words, 1))?;
/// assert_eq!(*first, 1);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct ColumnsMut<'a, F: Field>(Columns<'a, F>, PhantomData<&'a mut [F::Word]>);

impl<'a, F: Field> ColumnsMut<'a, F> {
    fn host(words: &'a mut [F::Word], arrangement: Arrangement, count: usize) -> Self {
        let place = Place::Host { words: words.len(), first: words.as_mut_ptr(), arrangement };
        Self(Columns::new(place, count), PhantomData)
    }

    /// Whole columns, one after the other.
    pub fn column_major(words: &'a mut [F::Word], columns: usize) -> Self {
        Self::host(words, Arrangement::ColumnMajor, columns)
    }

    /// Whole rows, one after the other.
    pub fn row_major(words: &'a mut [F::Word], columns: usize) -> Self {
        Self::host(words, Arrangement::RowMajor, columns)
    }

    /// Any other layout within `words` whose values do not overlap. The words between them stay as they are.
    pub fn strided(words: &'a mut [F::Word], layout: Layout) -> Self {
        Self::host(words, Arrangement::Strided(layout), layout.columns)
    }

    /// Device memory.
    ///
    /// # Safety
    /// As for [`Columns::device`]. The GPU can also write those values, and nothing else uses them for `'a`.
    pub unsafe fn device(first: *mut F::Word, layout: Layout) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { Columns::device(first, layout) }, PhantomData)
    }

    /// The values are of the extension.
    pub fn extension(self) -> Self {
        Self(self.0.extension(), PhantomData)
    }

    /// The words are in Montgomery form, times 2^32. Only the 31-bit fields have one.
    pub fn montgomery(self) -> Self {
        Self(self.0.montgomery(), PhantomData)
    }

    /// The library writes as many rows as it has found in the source.
    pub(crate) fn to_raw(&self) -> Result<Mapping> {
        let source = self.0.to_raw()?;
        let target = ffi::sized!(cubesum_target {
            origin: source.origin,
            form: source.form,
            data: source.data.cast_mut(),
            row_stride: source.row_stride,
            column_stride: source.column_stride,
        });
        Ok(Mapping { source, target })
    }
}
