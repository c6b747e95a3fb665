//! Borrowed columns, and the checks that keep the library within them.

use crate::field::words_of;
use crate::{ffi, Error, Field, Result};
use std::marker::PhantomData;
use std::mem::size_of;

/// Where values lie: that of row r and column c starts at word `r * row_stride + c * column_stride`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The rows that this rank holds.
    pub rows: usize,
    /// At least 1.
    pub columns: usize,
    /// In words, and at least those of a value.
    pub row_stride: usize,
    /// In words. It may be 0 only if there is one column, or no row.
    pub column_stride: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Arrangement {
    ColumnMajor,
    RowMajor,
    Strided(Layout),
}

/// The pointers are raw, since those of a [`ColumnsMut`](crate::ColumnsMut) are also written through.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place<W> {
    Host { first: *const W, words: usize, arrangement: Arrangement },
    Device(*const W, Layout),
    Random { seed: u64 },
    Nowhere,
}

/// Adjacent columns of one table: this rank's [rows](crate::Context::rows) of them, which are never written.
/// In a commitment or a committed proof, those are its [slab rows](crate::Context::slab_rows).
///
/// A base value is one word, and an extension value its coefficients in adjacent words. The call that takes
/// the columns refuses them if they have the wrong size, or a word of p or more.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Columns<'a, F: Field> {
    place: Place<F::Word>,
    pub(crate) count: usize,
    pub(crate) kind: ffi::cubesum_type,
    form: ffi::cubesum_form,
    borrowed: PhantomData<&'a [F::Word]>,
}

// SAFETY: it stands for a shared slice of words, on the host or the device.
unsafe impl<F: Field> Send for Columns<'_, F> {}
// SAFETY: likewise.
unsafe impl<F: Field> Sync for Columns<'_, F> {}

impl<'a, F: Field> Columns<'a, F> {
    pub(crate) fn new(place: Place<F::Word>, count: usize) -> Self {
        Self { place, count, kind: ffi::CUBESUM_BASE, form: ffi::CUBESUM_CANONICAL, borrowed: PhantomData }
    }

    fn host(words: &'a [F::Word], arrangement: Arrangement, count: usize) -> Self {
        Self::new(Place::Host { first: words.as_ptr(), words: words.len(), arrangement }, count)
    }

    /// Whole columns, one after the other.
    pub fn column_major(words: &'a [F::Word], columns: usize) -> Self {
        Self::host(words, Arrangement::ColumnMajor, columns)
    }

    /// Whole rows, one after the other.
    pub fn row_major(words: &'a [F::Word], columns: usize) -> Self {
        Self::host(words, Arrangement::RowMajor, columns)
    }

    /// Any other layout within `words`, such as some columns of a wider matrix.
    pub fn strided(words: &'a [F::Word], layout: Layout) -> Self {
        Self::host(words, Arrangement::Strided(layout), layout.columns)
    }

    /// Device memory, which the GPU reads in place.
    ///
    /// # Safety
    /// From `first` on, the context's GPU can read every value of the layout for `'a`: whole extension values
    /// if you ask for those. What writes them comes earlier in the context's stream, or after `'a`.
    pub unsafe fn device(first: *const F::Word, layout: Layout) -> Self {
        Self::new(Place::Device(first, layout), layout.columns)
    }

    /// Made where they are used, by the generator of `docs/statements.md`.
    pub fn random(seed: u64, columns: usize) -> Self {
        Self::new(Place::Random { seed }, columns)
    }

    /// Columns without their values, for the verifier of an [opening](crate::Matrices::verify_opening).
    pub fn shape(columns: usize) -> Self {
        Self::new(Place::Nowhere, columns)
    }

    /// The values are of the extension.
    pub fn extension(mut self) -> Self {
        self.kind = ffi::CUBESUM_EXT;
        self
    }

    /// The words are in Montgomery form, times 2^32. Only the 31-bit fields have one.
    pub fn montgomery(mut self) -> Self {
        self.form = ffi::CUBESUM_MONTGOMERY;
        self
    }

    /// The library reads only what the result describes: it compares `rows` with the table's, and refuses
    /// null where there are any.
    pub(crate) fn to_raw(self) -> Result<ffi::cubesum_source> {
        let mut source =
            ffi::sized!(cubesum_source { type_: self.kind, form: self.form, columns: self.count });
        let (width, columns) = (words_of::<F>(self.kind), self.count);
        let (origin, first, words, layout) = match self.place {
            Place::Host { first, words, arrangement } => {
                (ffi::CUBESUM_HOST, first, words, arrangement.layout(words, columns, width)?)
            }
            Place::Device(first, layout) => {
                (ffi::CUBESUM_DEVICE, first, isize::MAX as usize / size_of::<F::Word>(), layout)
            }
            Place::Random { seed } => {
                return Ok(ffi::cubesum_source { origin: ffi::CUBESUM_RANDOM, seed, ..source })
            }
            Place::Nowhere => return Ok(source),
        };
        source.origin = origin;
        if layout.rows > 0 && columns > 0 {
            layout.check(width, words)?;
            source.data = first.cast();
            source.rows = layout.rows as u64;
            // A stride that is never taken is unchecked, and left to the library.
            let bytes =
                |count: usize, stride: usize| if count > 1 { stride * size_of::<F::Word>() } else { 0 };
            source.row_stride = bytes(layout.rows, layout.row_stride);
            source.column_stride = bytes(columns, layout.column_stride);
        }
        Ok(source)
    }
}

impl Arrangement {
    fn layout(self, words: usize, columns: usize, width: usize) -> Result<Layout> {
        let rows = || whole_rows(words, columns, width);
        Ok(match self {
            Self::ColumnMajor => {
                Layout { rows: rows()?, columns, row_stride: width, column_stride: words / columns }
            }
            Self::RowMajor => {
                Layout { rows: rows()?, columns, row_stride: columns * width, column_stride: width }
            }
            Self::Strided(layout) => layout,
        })
    }
}

fn whole_rows(words: usize, columns: usize, width: usize) -> Result<usize> {
    match columns.checked_mul(width) {
        Some(row_words) if row_words > 0 && words % row_words == 0 => Ok(words / row_words),
        _ => Err(Error::invalid(format!("{words} words are not whole rows of {columns} columns"))),
    }
}

impl Layout {
    /// For at least one row and column, of values of `width` words. To the library, a stride of 0 would mean
    /// another layout.
    fn check(self, width: usize, words: usize) -> Result<()> {
        if self.row_stride < width || (self.column_stride == 0 && self.columns > 1) {
            return Err(Error::invalid(format!("a stride is too short in {self:?}")));
        }
        let span = |count: usize, stride: usize| (count - 1).saturating_mul(stride);
        let last = span(self.rows, self.row_stride).saturating_add(span(self.columns, self.column_stride));
        if last.saturating_add(width) > words {
            return Err(Error::invalid(format!("{self:?} does not fit in {words} words")));
        }
        Ok(())
    }
}

pub(crate) fn raw_sources<F: Field>(all: &[Columns<'_, F>]) -> Result<Vec<ffi::cubesum_source>> {
    all.iter().map(|columns| columns.to_raw()).collect()
}
