//! Ranks over the caller's transport.

use crate::callback::PanicTrap;
use crate::error::check;
use crate::{ffi, Backend, Error, Result};
use std::ffi::{c_int, c_void};
use std::mem::{self, MaybeUninit};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, ptr};

/// The processes or threads that share a job, each with its own [`Context`](crate::Context).
///
/// A call marked "collective" is made by all ranks in the same order and with the same arguments, but for
/// each rank's own rows. It gives all the same results.
///
/// # Safety
/// The library trusts its peers, and takes some totals for indices. So `sum` gives the true totals or an
/// error, an exchange the true bytes or an error, and the ranks make their collective calls alike.
pub unsafe trait Ranks: Send {
    /// This rank, counted from 0.
    fn rank(&self) -> usize;

    /// How many ranks there are: up to 8,192.
    fn count(&self) -> usize;

    /// Replaces `words` by their totals over all ranks, modulo 2^64. It must itself give up on a lost peer.
    /// After an error or a panic, the context can only be dropped.
    fn sum(&mut self, words: &mut [u64]) -> Result<()>;

    /// Whether [`exchange`](Self::exchange) is implemented: on all ranks or none. Without it, rows and
    /// digests move by sums, which is slow.
    fn has_exchange(&self) -> bool {
        false
    }

    /// An all-to-all, with a parcel for each rank. It sends at most 8 MiB, receives at most as much, and
    /// fails as a sum does.
    fn exchange(&mut self, _parcels: &mut [Parcel<'_>]) -> Result<()> {
        Err(Error::invalid("`has_exchange` is true, and `exchange` is not implemented"))
    }

    /// Whether [`exchange_on_device`](Self::exchange_on_device) is implemented: on all ranks or none. Without
    /// it, a GPU's bytes go through the host.
    fn has_exchange_on_device(&self) -> bool {
        false
    }

    /// The same for up to 256 MiB of device memory, in the order of a stream. It may return once that is
    /// queued.
    ///
    /// # Safety
    /// `stream` is a `cudaStream_t`, in whose order the parcels' memory can be read and written.
    unsafe fn exchange_on_device(&mut self, _parcels: &[DeviceParcel], _stream: *mut c_void) -> Result<()> {
        Err(Error::invalid("`has_exchange_on_device` is true, and `exchange_on_device` is not implemented"))
    }
}

/// What goes to one peer in an [exchange](Ranks::exchange), and what comes from it. Both ends know each size,
/// which may be 0. The parcel of the rank itself is empty.
#[derive(Debug)]
pub struct Parcel<'a> {
    /// For the peer.
    pub sent: &'a [u8],
    /// To be filled with the peer's.
    pub received: &'a mut [u8],
}

/// A [`Parcel`] in device memory.
#[derive(Clone, Copy, Debug)]
pub struct DeviceParcel {
    /// For the peer.
    pub sent: *const [u8],
    /// To be filled with the peer's.
    pub received: *mut [u8],
}

impl DeviceParcel {
    fn from_raw(raw: &ffi::cubesum_parcel) -> Self {
        Self {
            sent: ptr::slice_from_raw_parts(raw.sent.cast(), raw.sent_bytes),
            received: ptr::slice_from_raw_parts_mut(raw.received.cast(), raw.received_bytes),
        }
    }
}

struct Link {
    ranks: Box<dyn Ranks>,
    count: usize,
    trap: PanicTrap,
}

fn lock(link: &Mutex<Link>) -> MutexGuard<'_, Link> {
    link.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A C communicator, and the state that its callbacks point to.
pub(crate) struct Comm {
    pub raw: *mut ffi::cubesum_comm,
    link: Arc<Mutex<Link>>,
}

impl Comm {
    pub fn join(ranks: Box<dyn Ranks>, backend: Backend, device: c_int) -> Result<Self> {
        let (rank, count) = (ranks.rank(), ranks.count());
        let (has_exchange, has_exchange_on_device) = (ranks.has_exchange(), ranks.has_exchange_on_device());
        let link = Arc::new(Mutex::new(Link { ranks, count, trap: PanicTrap::default() }));
        let mut comm = Self { raw: ptr::null_mut(), link };
        let callbacks = ffi::sized!(cubesum_comm_callbacks {
            rank: saturate(rank),
            ranks: saturate(count),
            backend: backend as ffi::cubesum_backend,
            device,
            sum: Some(sum),
            user: Arc::as_ptr(&comm.link).cast_mut().cast(),
            exchange: has_exchange.then_some(exchange),
            exchange_on_device: has_exchange_on_device.then_some(exchange_on_device),
        });
        // SAFETY: the struct is copied, and the link lives as long as the communicator.
        let outcome =
            check(|error| unsafe { ffi::cubesum_comm_create_callbacks(&mut comm.raw, &callbacks, error) });
        comm.resume_panic();
        outcome.map(|()| comm)
    }

    pub fn resume_panic(&self) {
        let trap = mem::take(&mut lock(&self.link).trap);
        trap.resume();
    }
}

impl Drop for Comm {
    fn drop(&mut self) {
        // SAFETY: it is ours or null, and its context is gone.
        unsafe { ffi::cubesum_comm_destroy(self.raw) }
    }
}

/// The library refuses what is too large.
pub(crate) fn saturate(number: usize) -> c_int {
    number.try_into().unwrap_or(c_int::MAX)
}

unsafe extern "C" fn sum(
    user: *mut c_void,
    words: *mut u64,
    count: usize,
    error: *mut ffi::cubesum_error,
) -> ffi::cubesum_status {
    // SAFETY: `user` is the link, and the library lends an error and `count` words.
    unsafe { run(user, error, |ranks, _| ranks.sum(ffi::slice_mut(words, count))) }
}

unsafe extern "C" fn exchange(
    user: *mut c_void,
    parcels: *const ffi::cubesum_parcel,
    error: *mut ffi::cubesum_error,
) -> ffi::cubesum_status {
    // SAFETY: `user` is the link, and the library lends an error and a parcel for each rank. What is received
    // overlaps nothing, and is zeroed since it may never have been written.
    unsafe {
        let lend = |raw: &ffi::cubesum_parcel| {
            ffi::slice_mut(raw.received.cast(), raw.received_bytes).fill(MaybeUninit::new(0u8));
            Parcel {
                sent: ffi::slice(raw.sent.cast(), raw.sent_bytes),
                received: ffi::slice_mut(raw.received.cast(), raw.received_bytes),
            }
        };
        run(user, error, |ranks, count| {
            ranks.exchange(&mut ffi::slice(parcels, count).iter().map(lend).collect::<Vec<_>>())
        })
    }
}

unsafe extern "C" fn exchange_on_device(
    user: *mut c_void,
    parcels: *const ffi::cubesum_parcel,
    stream: *mut c_void,
    error: *mut ffi::cubesum_error,
) -> ffi::cubesum_status {
    // SAFETY: `user` is the link, and the library lends an error, its stream and a parcel for each rank.
    unsafe {
        run(user, error, |ranks, count| {
            let parcels: Vec<_> = ffi::slice(parcels, count).iter().map(DeviceParcel::from_raw).collect();
            ranks.exchange_on_device(&parcels, stream)
        })
    }
}

/// Gives the callback the ranks and their number.
///
/// # Safety
/// `user` is a communicator's link, and `error` is lent by the library.
unsafe fn run(
    user: *mut c_void,
    error: *mut ffi::cubesum_error,
    callback: impl FnOnce(&mut dyn Ranks, usize) -> Result<()>,
) -> ffi::cubesum_status {
    // SAFETY: the caller's promise.
    let (link, error) = unsafe { (&*user.cast::<Mutex<Link>>(), &mut *error) };
    let Link { ranks, count, trap } = &mut *lock(link);
    trap.run(error, || callback(ranks.as_mut(), *count))
}

impl fmt::Debug for Comm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(formatter)
    }
}
