//! The constraint phase of OpenVM's prover: `prove_rap_constraints` of stark-backend 2.0, in one call.
//!
//! A [`Key`] is made once from the [`Air`]s. It turns [`Trace`]s and the state of OpenVM's sponge into a
//! [`Proof`], whose messages are those of OpenVM's own prover. The field is [`BabyBear`](crate::BabyBear), and
//! all numbers but the traces' are canonical. `docs/rust.md` in the repository shows where the call goes.

mod air;
mod key;
mod proof;
mod replay;
mod trace;

pub use air::{Air, Interaction, Node};
pub use key::{Key, Params};
pub use proof::{BatchConstraintProof, Ext, GkrLayerClaims, GkrProof, Proof};
pub use replay::Step;
pub use trace::Trace;
