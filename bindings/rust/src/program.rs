//! Compiled expressions.

use crate::{ffi, Context, Field, Result};
use std::marker::PhantomData;

/// Expressions that a [`Builder`](crate::Builder) has compiled. It outlives the builder, and serves any
/// number of sessions, threads and back ends at once.
#[derive(Debug)]
pub struct Program<F: Field> {
    pub(crate) raw: *mut ffi::cubesum_program,
    field: PhantomData<F>,
}

// SAFETY: the library ties a program to no thread.
unsafe impl<F: Field> Send for Program<F> {}
// SAFETY: every call but the last takes it as const, and threads may share such an object.
unsafe impl<F: Field> Sync for Program<F> {}

impl<F: Field> Program<F> {
    pub(crate) fn from_raw(raw: *mut ffi::cubesum_program) -> Self {
        Self { raw, field: PhantomData }
    }

    fn info(&self) -> &ffi::cubesum_program_info {
        // SAFETY: the description lives as long as the program.
        unsafe { &*ffi::cubesum_program_describe(self.raw) }
    }

    /// The highest degree of an output as written, and at least 1.
    pub fn degree(&self) -> usize {
        self.info().degree as usize
    }

    /// A claim has a weight for each output.
    pub fn output_count(&self) -> usize {
        self.info().output_count
    }

    /// The publics that were declared, used or not.
    pub fn public_count(&self) -> usize {
        self.info().public_count
    }

    /// Compiles it to machine code for the context's GPU, or loads that from the disk cache, and waits. This
    /// is never needed, only faster. On the CPU it does nothing.
    pub fn prepare(&self, context: &Context) -> Result<()> {
        // SAFETY: both are live.
        context.call(|context, error| unsafe { ffi::cubesum_program_prepare(context, self.raw, error) })
    }
}

impl<F: Field> Drop for Program<F> {
    fn drop(&mut self) {
        // SAFETY: it is ours, and no session borrows it any more.
        unsafe { ffi::cubesum_program_destroy(self.raw) }
    }
}
