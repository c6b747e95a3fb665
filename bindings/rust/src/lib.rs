//! Sumcheck, zerocheck and LogUp-GKR on GPUs and CPUs: a safe binding of the cubesum library.
//!
//! - A [`Session`] is a sumcheck that you drive with your own challenges.
//! - A [`Gkr`] proves the sum of many fractions, with your own [`Transcript`].
//! - A [`Statement`] is proved and verified whole. With a [`Key`], verifying needs none of its tables.
//! - A [`Commitment`] proves evaluations of columns, for a protocol of your own.
//! - An [`Ntt`], a [`Reduction`] and methods such as [`Context::fold`] do the work around a sumcheck.
//! - The module [`openvm`] proves the constraint phase of OpenVM, for its unchanged verifier.
//!
//! All run in a [`Context`] and read borrowed [`Columns`]. `docs/rust.md` in the repository has an example.
#![deny(missing_docs, missing_debug_implementations, unsafe_op_in_unsafe_fn)]

mod builder;
mod callback;
mod columns;
mod columns_mut;
mod commitment;
mod context;
mod context_builder;
mod error;
mod expr;
mod ffi;
mod field;
mod gkr;
mod invert;
mod key;
mod matrix;
mod multilinear;
mod multiplicities;
mod ntt;
pub mod openvm;
mod program;
mod proof;
mod ranks;
mod reduction;
mod rows;
mod session;
mod session_builder;
mod sponge;
mod statement;
mod statement_builder;
mod statement_claims;
mod table;
mod table_builder;
mod target;
mod text;
mod transcript;
mod tree;
mod value;

pub use builder::Builder;
pub use columns::{Columns, Layout};
pub use columns_mut::ColumnsMut;
pub use commitment::{Commitment, Digest, Matrices, MerkleHash};
pub use context::{Backend, Context, ContextInfo};
pub use context_builder::ContextBuilder;
pub use error::{Error, ErrorKind, Result};
pub use expr::Expr;
pub use field::{BabyBear, Field, Goldilocks, KoalaBear};
pub use gkr::Gkr;
pub use key::{HeightBound, Key, KeyTable, Verified};
pub use matrix::{Evaluations, Matrix};
pub use multiplicities::Uses;
pub use ntt::Ntt;
pub use program::Program;
pub use proof::Proof;
pub use ranks::{DeviceParcel, Parcel, Ranks};
pub use reduction::Reduction;
pub use rows::{Next, Order, Rows};
pub use session::Session;
pub use session_builder::{Alignment, SessionBuilder};
pub use sponge::{Sponge, SpongeState};
pub use statement::{Challenges, Data, Statement};
pub use statement_builder::{StatementBuilder, TableSpec};
pub use statement_claims::{Lookup, Sum};
pub use table::{Claim, Table};
pub use table_builder::{PublicLookups, TableBuilder};
pub use target::Target;
pub use transcript::{GkrStep, Transcript};
pub use tree::{Fraction, Tree, TreeClaim};
pub use value::Value;

/// The version of the C library that is loaded, such as `1.0.0`.
pub fn version() -> String {
    // SAFETY: the library gives a static string.
    unsafe { text::copy(ffi::cubesum_version()) }.unwrap_or_default()
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
