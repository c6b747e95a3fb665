//! The fields.

use crate::{ffi, text, Error, Result};
use std::fmt::Debug;
use std::hash::Hash;

pub trait Sealed {
    #[doc(hidden)]
    const ID: ffi::cubesum_field;
}

/// A prime field and its extension. Only this crate implements it.
pub trait Field: Sealed + Copy + Debug + Default + Eq + Hash + Send + Sync + 'static {
    /// A base element in a column.
    type Word: Copy + Debug + Default + Eq + Send + Sync + From<u32> + Into<u64> + TryFrom<u64>;
    /// The prime p.
    const MODULUS: u64;
    /// The degree of the extension.
    const DEGREE: usize;

    /// As a statement file has it, such as `babybear`.
    fn name() -> String {
        // SAFETY: the description's string is static.
        unsafe { text::copy(describe::<Self>().name) }.unwrap_or_default()
    }

    /// The largest [subgroup](crate::Value::subgroup_generator) has 2 to this power of elements.
    fn two_adicity() -> u32 {
        describe::<Self>().two_adicity
    }

    /// Whether columns may be in [Montgomery form](crate::Columns::montgomery).
    fn has_montgomery_form() -> bool {
        describe::<Self>().has_montgomery_form
    }
}

pub(crate) fn describe<F: Field>() -> &'static ffi::cubesum_field_info {
    // SAFETY: the library has a static description of each of our fields.
    unsafe { &*ffi::cubesum_field_describe(F::ID) }
}

pub(crate) fn subgroup_size<F: Field>(log_size: u32) -> Result<u64> {
    if log_size > F::two_adicity() {
        return Err(Error::invalid(format!("{} has no subgroup of size 2^{log_size}", F::name())));
    }
    Ok(1 << log_size)
}

/// The words of one value in a column.
pub(crate) fn words_of<F: Field>(kind: ffi::cubesum_type) -> usize {
    if kind == ffi::CUBESUM_EXT {
        F::DEGREE
    } else {
        1
    }
}

macro_rules! field {
    ($(#[$doc:meta])* $name:ident, $id:ident, $word:ty, $modulus:expr, $degree:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name;

        impl Sealed for $name {
            const ID: ffi::cubesum_field = ffi::$id;
        }

        impl Field for $name {
            type Word = $word;
            const MODULUS: u64 = $modulus;
            const DEGREE: usize = $degree;
        }
    };
}

field! {
    /// p = 2^31 - 2^27 + 1, extended by x^4 = 11.
    BabyBear, CUBESUM_BABYBEAR, u32, 0x7800_0001, 4
}

field! {
    /// p = 2^31 - 2^24 + 1, extended by x^4 = 3.
    KoalaBear, CUBESUM_KOALABEAR, u32, 0x7f00_0001, 4
}

field! {
    /// p = 2^64 - 2^32 + 1, extended by x^2 = 7.
    Goldilocks, CUBESUM_GOLDILOCKS, u64, 0xffff_ffff_0000_0001, 2
}
