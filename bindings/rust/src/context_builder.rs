//! A context's options.

use crate::ranks::{saturate, Comm};
use crate::{ffi, Backend, Context, Ranks, Result};
use std::ffi::c_void;
use std::{fmt, ptr};

/// The options of a [`Context`], from [`Context::builder`].
#[must_use]
pub struct ContextBuilder {
    options: ffi::cubesum_context_options,
    backend: Backend,
    ranks: Option<Box<dyn Ranks>>,
}

impl ContextBuilder {
    pub(crate) fn new() -> Self {
        Self { options: ffi::sized!(cubesum_context_options {}), backend: Backend::Auto, ranks: None }
    }

    /// [`Backend::Auto`] by default.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// The CUDA ordinal, 0 by default. Calls make it the thread's current device.
    pub fn device(mut self, ordinal: usize) -> Self {
        self.options.device = saturate(ordinal);
        self
    }

    /// The threads on the host. The default, 0, takes this rank's share of the cores.
    pub fn threads(mut self, count: usize) -> Self {
        self.options.threads = saturate(count);
        self
    }

    /// The most back-end memory to hold at once; tables that do not fit are streamed. The default, 0, takes
    /// this rank's share of what is free.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.options.memory_limit = bytes;
        self
    }

    /// Every call then deals rows as a commitment of so many slabs does, so [`Context::rows`] are its
    /// [slab rows](Context::slab_rows), and one copy of a table serves both. The default, 0, leaves them
    /// apart.
    pub fn slabs(mut self, count: u32) -> Self {
        self.options.slabs = count;
        self
    }

    /// The stream that orders all GPU work. By default the context makes one that waits for the default
    /// stream.
    ///
    /// # Safety
    /// `stream` is a `cudaStream_t` of the device, and outlives the context.
    pub unsafe fn stream(mut self, stream: *mut c_void) -> Self {
        self.options.stream = stream;
        self
    }

    /// Makes the context one of several that share each job.
    pub fn ranks(mut self, ranks: impl Ranks + 'static) -> Self {
        self.ranks = Some(Box::new(ranks));
        self
    }

    /// Collective.
    pub fn build(mut self) -> Result<Context> {
        let comm =
            self.ranks.map(|ranks| Comm::join(ranks, self.backend, self.options.device)).transpose()?;
        self.options.backend = self.backend as ffi::cubesum_backend;
        self.options.comm = comm.as_ref().map_or(ptr::null_mut(), |comm| comm.raw);
        Context::create(&self.options, comm)
    }
}

impl fmt::Debug for ContextBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ContextBuilder").field("backend", &self.backend).finish_non_exhaustive()
    }
}
