//! Where work runs.

use crate::error::check;
use crate::ranks::Comm;
use crate::{ffi, text, ContextBuilder, Error, Order, Result, Rows};
use std::cell::Cell;
use std::ptr;

/// What does the work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// CUDA if every rank has a usable GPU, and else the CPU.
    #[default]
    Auto = ffi::CUBESUM_BACKEND_AUTO as isize,
    /// The host's threads.
    Cpu = ffi::CUBESUM_BACKEND_CPU as isize,
    /// An NVIDIA GPU.
    Cuda = ffi::CUBESUM_BACKEND_CUDA as isize,
}

/// What a [`Context`] has chosen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ContextInfo {
    /// Never [`Backend::Auto`].
    pub backend: Backend,
    /// The CUDA ordinal; none on the CPU.
    pub device: Option<usize>,
    /// The GPU's or the processor's name.
    pub device_name: String,
    /// Why [`Backend::Auto`] took the CPU.
    pub fallback: Option<String>,
    /// This rank, counted from 0.
    pub rank: usize,
    /// How many ranks there are.
    pub ranks: usize,
    /// How many threads work on the host.
    pub threads: usize,
    /// Why code that was prepared could not be kept on disk.
    pub cache_failure: Option<String>,
}

/// A back end, its memory, and the [ranks](crate::Ranks) that share the job. It keeps freed memory for the
/// next job, so keep it between proofs. It can move to another thread, but two cannot share it.
#[derive(Debug)]
pub struct Context {
    raw: *mut ffi::cubesum_context,
    comm: Option<Comm>,
    is_in_call: Cell<bool>,
}

// SAFETY: the library ties a context to no thread, and `Ranks` is `Send`.
unsafe impl Send for Context {}

impl Context {
    /// For one process, on a GPU if there is one.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// For other options.
    pub fn builder() -> ContextBuilder {
        ContextBuilder::new()
    }

    pub(crate) fn create(options: &ffi::cubesum_context_options, comm: Option<Comm>) -> Result<Self> {
        let mut context = Self { raw: ptr::null_mut(), comm, is_in_call: Cell::new(false) };
        // SAFETY: the options' communicator is `comm`, which is dropped after the context.
        let outcome = check(|error| unsafe { ffi::cubesum_context_create(&mut context.raw, options, error) });
        context.agree(outcome)?;
        Ok(context)
    }

    /// What it has chosen.
    pub fn info(&self) -> ContextInfo {
        // SAFETY: the description and its strings live as long as the context.
        unsafe {
            let info = &*ffi::cubesum_context_describe(self.raw);
            ContextInfo {
                backend: if info.backend == ffi::CUBESUM_BACKEND_CUDA { Backend::Cuda } else { Backend::Cpu },
                device: info.device.try_into().ok(),
                device_name: text::copy(info.device_name).unwrap_or_default(),
                fallback: text::copy(info.fallback),
                rank: info.rank as usize,
                ranks: info.ranks as usize,
                threads: info.threads as usize,
                cache_failure: text::copy(info.cache_failure),
            }
        }
    }

    /// The rows that this rank holds of a table of `height` rows. Its columns have only those. A commitment
    /// and a committed proof take its [slab rows](Self::slab_rows) instead.
    pub fn rows(&self, order: Order, height: u64) -> Result<Rows> {
        self.padded_rows(order, height, 0)
    }

    /// The same for a table that is padded to more [variables](crate::Table::variables), or by a
    /// [skip](crate::SessionBuilder::skip).
    pub fn padded_rows(&self, order: Order, height: u64, variables: u32) -> Result<Rows> {
        self.rows_after(order, height, variables, 0)
    }

    /// The rows that this rank gets of a table that is [folded](Self::fold) by so many challenges. Those after
    /// the last that any rank gets are zero.
    pub fn folded_rows(&self, order: Order, height: u64, challenges: usize) -> Result<Rows> {
        self.rows_after(order, height, 0, challenges.try_into().unwrap_or(u32::MAX))
    }

    fn rows_after(&self, order: Order, height: u64, variables: u32, bound: u32) -> Result<Rows> {
        let mut rows = ffi::cubesum_rows::default();
        // SAFETY: the pointers are to live objects.
        self.call(|context, error| unsafe {
            ffi::cubesum_folded_rows(
                context,
                &mut rows,
                order as ffi::cubesum_order,
                height,
                variables,
                bound,
                error,
            )
        })?;
        Ok(Rows::from_raw(&rows))
    }

    /// The rows that this rank holds in a commitment of so many slabs, where 0 stands for 16.
    /// [`Statement::rows`](crate::Statement::rows) and [`Matrices::rows`](crate::Matrices::rows) fill in the
    /// order and the slabs.
    pub fn slab_rows(&self, order: Order, height: u64, slabs: u32) -> Result<Rows> {
        let mut rows = ffi::cubesum_rows::default();
        // SAFETY: the pointers are to live objects.
        self.call(|context, error| unsafe {
            ffi::cubesum_slab_rows(context, &mut rows, order as ffi::cubesum_order, height, slabs, error)
        })?;
        Ok(Rows::from_raw(&rows))
    }

    /// Collective. Each rank passes the outcome of its own work, and if any failed, all get the error of the
    /// lowest. A rank that fails may call this in place of building a session, proving or verifying: the
    /// others then get its error there.
    pub fn agree<T>(&self, outcome: Result<T>) -> Result<T> {
        let comm = self.comm.as_ref().map_or(ptr::null_mut(), |comm| comm.raw);
        self.call(|_, error| {
            let status = outcome.as_ref().map_or_else(|cause| cause.write(error), |_| ffi::CUBESUM_OK);
            // SAFETY: the communicator is ours, or null for one process.
            unsafe { ffi::cubesum_comm_agree(comm, status, error) }
        })?;
        outcome
    }

    /// For the crate's checks before a collective call, where the other ranks would wait for this one.
    pub(crate) fn share_failure<T>(&self, checked: Result<T>) -> Result<T> {
        checked.or_else(|error| self.agree(Err(error)))
    }

    /// The same for several checks, which end at the first that fails.
    pub(crate) fn share_checks<T>(&self, checks: impl FnOnce() -> Result<T>) -> Result<T> {
        self.share_failure(checks())
    }

    /// Makes a C call on the context or one of its sessions. The ranks' callback may run under it.
    pub(crate) fn call(
        &self,
        call: impl FnOnce(*mut ffi::cubesum_context, &mut ffi::cubesum_error) -> ffi::cubesum_status,
    ) -> Result<()> {
        if self.is_in_call.replace(true) {
            return Err(Error::invalid("a callback cannot use the context that called it"));
        }
        let outcome = check(|error| call(self.raw, error));
        self.is_in_call.set(false);
        self.comm.iter().for_each(Comm::resume_panic);
        outcome
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it is ours or null, and no session borrows it any more.
        unsafe { ffi::cubesum_context_destroy(self.raw) }
    }
}
