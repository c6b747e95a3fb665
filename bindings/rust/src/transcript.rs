//! The caller's transcript.

use crate::callback::PanicTrap;
use crate::{ffi, Error, Field, Result, Sponge, Value};
use std::ffi::c_void;

/// A step of a [`Gkr`](crate::Gkr). The trees all start at their roots, and a layer's sumcheck batches those
/// that have a layer below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GkrStep {
    /// Observe p and q of each tree.
    Roots,
    /// A layer begins: draw a weight for p, and one for q, of each of its trees.
    Weights,
    /// Observe 4 ascending coefficients, eq factor included; draw a challenge.
    Round,
    /// Observe p0, q0, p1, q1 of each of the layer's trees; draw the child's coordinate.
    Children,
}

/// No other crate can name this, and so none can call or override a method that takes it.
#[derive(Debug)]
pub struct Private;

/// A Fiat-Shamir transcript: yours, or the built-in [`Sponge`].
pub trait Transcript<F: Field> {
    /// Takes in a message.
    fn observe(&mut self, values: &[Value<F>]);

    /// Draws a challenge.
    fn sample(&mut self) -> Value<F>;

    /// Takes in a GKR's message, if the step has one, and draws its challenges. Override it if your protocol
    /// sends polynomials in another form, or derives weights from one challenge. Prover, verifier and all
    /// ranks get the same calls.
    ///
    /// A GKR that is given a [`Sponge`] itself does not call this: it takes the shorter messages of the
    /// library's own protocol, as it does for C callers.
    fn gkr_step(&mut self, step: GkrStep, message: &[Value<F>], challenges: &mut [Value<F>]) -> Result<()> {
        if step != GkrStep::Weights {
            self.observe(message);
        }
        challenges.fill_with(|| self.sample());
        Ok(())
    }

    #[doc(hidden)]
    fn as_sponge(&mut self, _: Private) -> Option<&mut Sponge<F>> {
        None
    }
}

struct Exchange<'t, T: ?Sized> {
    transcript: &'t mut T,
    trap: PanicTrap,
}

/// Makes a C call with `transcript` in the configuration.
pub(crate) fn lend<F: Field, T: Transcript<F> + ?Sized>(
    transcript: &mut T,
    config: &ffi::cubesum_gkr_config,
    call: impl FnOnce(&ffi::cubesum_gkr_config) -> Result<()>,
) -> Result<()> {
    if let Some(sponge) = transcript.as_sponge(Private) {
        return call(&ffi::cubesum_gkr_config { transcript: sponge.raw, ..*config });
    }
    let mut state = Exchange { transcript, trap: PanicTrap::default() };
    let user = (&mut state as *mut Exchange<'_, T>).cast();
    let outcome = call(&ffi::cubesum_gkr_config { exchange: Some(exchange::<F, T>), user, ..*config });
    state.trap.resume();
    outcome
}

unsafe extern "C" fn exchange<F: Field, T: Transcript<F> + ?Sized>(
    user: *mut c_void,
    challenges: *mut ffi::cubesum_value,
    challenge_count: usize,
    step: ffi::cubesum_gkr_step,
    message: *const ffi::cubesum_value,
    message_count: usize,
    error: *mut ffi::cubesum_error,
) -> ffi::cubesum_status {
    // SAFETY: `user` is `lend`'s state. The library lends an error, a message that is in range, and zeroed
    // challenges.
    let (Exchange { transcript, trap }, message, challenges, error) = unsafe {
        (
            &mut *user.cast::<Exchange<'_, T>>(),
            ffi::slice(message.cast(), message_count),
            ffi::slice_mut(challenges.cast(), challenge_count),
            &mut *error,
        )
    };
    trap.run(error, || {
        let step = match step {
            ffi::CUBESUM_GKR_ROOTS => GkrStep::Roots,
            ffi::CUBESUM_GKR_WEIGHTS => GkrStep::Weights,
            ffi::CUBESUM_GKR_ROUND => GkrStep::Round,
            ffi::CUBESUM_GKR_CHILDREN => GkrStep::Children,
            _ => return Err(Error::invalid(format!("the crate does not know the GKR's step {step}"))),
        };
        transcript.gkr_step(step, message, challenges)
    })
}
