//! The caller's memory for columns of results.

use crate::field::words_of;
use crate::{ffi, Columns, Error, Field, Result};
use std::marker::PhantomData;
use std::mem::size_of;

/// Room for whole columns, by default one after the other. It may be longer than they are. They hold
/// extension values, unless the call that writes them says otherwise.
#[derive(Debug)]
#[must_use]
pub struct Target<'a, F: Field> {
    first: *mut F::Word,
    words: usize,
    origin: ffi::cubesum_origin,
    form: ffi::cubesum_form,
    is_row_major: bool,
    borrowed: PhantomData<&'a mut [F::Word]>,
}

impl<'a, F: Field> Target<'a, F> {
    fn new(origin: ffi::cubesum_origin, first: *mut F::Word, words: usize) -> Self {
        Self {
            first,
            words,
            origin,
            form: ffi::CUBESUM_CANONICAL,
            is_row_major: false,
            borrowed: PhantomData,
        }
    }

    /// On the host.
    pub fn host(words: &'a mut [F::Word]) -> Self {
        Self::new(ffi::CUBESUM_HOST, words.as_mut_ptr(), words.len())
    }

    /// In device memory.
    ///
    /// # Safety
    /// The context's GPU can write `words` words from `first` on, and nothing else uses them for `'a`.
    pub unsafe fn device(first: *mut F::Word, words: usize) -> Self {
        Self::new(ffi::CUBESUM_DEVICE, first, words)
    }

    /// Gets words in Montgomery form, times 2^32. Only the 31-bit fields have one.
    pub fn montgomery(mut self) -> Self {
        self.form = ffi::CUBESUM_MONTGOMERY;
        self
    }

    /// Gets whole rows, one after the other. The library then writes through a copy of their size.
    pub fn row_major(mut self) -> Self {
        self.is_row_major = true;
        self
    }

    pub(crate) fn to_raw(
        &self,
        rows: u64,
        columns: usize,
        kind: ffi::cubesum_type,
    ) -> Result<ffi::cubesum_target> {
        let row_words = columns.saturating_mul(words_of::<F>(kind));
        let needed = u128::from(rows) * row_words as u128;
        if needed > self.words as u128 {
            return Err(Error::invalid(format!("the target has {} words, and needs {needed}", self.words)));
        }
        Ok(ffi::sized!(cubesum_target {
            origin: self.origin,
            form: self.form,
            data: self.first.cast(),
            row_stride: if self.is_row_major { row_words.saturating_mul(size_of::<F::Word>()) } else { 0 },
        }))
    }
}

/// The arguments of a call that writes as many columns as it reads, and of the same type.
pub(crate) struct Mapping {
    pub(crate) source: ffi::cubesum_source,
    pub(crate) target: ffi::cubesum_target,
}

impl Mapping {
    pub(crate) fn new<F: Field>(rows: u64, columns: Columns<'_, F>, target: &Target<'_, F>) -> Result<Self> {
        Ok(Self { source: columns.to_raw()?, target: target.to_raw(rows, columns.count, columns.kind)? })
    }
}
