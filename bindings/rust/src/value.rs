//! Elements of a field's extension.

use crate::error::{check, check_length};
use crate::field::{describe, subgroup_size};
use crate::{ffi, Error, Field, Result};
use std::marker::PhantomData;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use std::{fmt, iter, ptr};

/// An element of `F`'s extension. Its arithmetic is meant for the few operations between rounds.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value<F: Field>([u64; ffi::CUBESUM_MAX_COEFFICIENTS as usize], PhantomData<F>);

impl<F: Field> Value<F> {
    /// Zero.
    pub const ZERO: Self = Self::new(0);
    /// One.
    pub const ONE: Self = Self::new(1);

    /// The base element `integer` mod p.
    pub const fn new(integer: u64) -> Self {
        let mut coefficients = [0; ffi::CUBESUM_MAX_COEFFICIENTS as usize];
        coefficients[0] = integer % F::MODULUS;
        Self(coefficients, PhantomData)
    }

    /// From [`Field::DEGREE`] coefficients, lowest first and each below p.
    pub fn from_coefficients(coefficients: &[u64]) -> Result<Self> {
        check_length("coefficients", coefficients, F::DEGREE)?;
        if let Some(large) = coefficients.iter().find(|&&coefficient| coefficient >= F::MODULUS) {
            return Err(Error::invalid(format!("the coefficient {large} is not below p")));
        }
        let mut value = Self::ZERO;
        value.0[..F::DEGREE].copy_from_slice(coefficients);
        Ok(value)
    }

    /// From its words in an extension column, which are its coefficients.
    pub fn from_words(words: &[F::Word]) -> Result<Self> {
        Self::from_coefficients(&words.iter().map(|&word| word.into()).collect::<Vec<_>>())
    }

    /// Plonky3's generator of the subgroup of 2^log_size base elements, on which an [`Ntt`](crate::Ntt)
    /// evaluates. `log_size` is at most [`Field::two_adicity`].
    pub fn subgroup_generator(log_size: u32) -> Result<Self> {
        let index = (1 << F::two_adicity()) / subgroup_size::<F>(log_size)?;
        Ok(Self::new(describe::<F>().two_adic_generator).pow(index))
    }

    /// Its [`Field::DEGREE`] coefficients, lowest first.
    pub fn coefficients(&self) -> &[u64] {
        &self.0[..F::DEGREE]
    }

    /// Its words in an extension column.
    pub fn words(self) -> impl Iterator<Item = F::Word> {
        // A coefficient is below p, and so always fits.
        self.0.into_iter().take(F::DEGREE).map(|coefficient| coefficient.try_into().unwrap_or_default())
    }

    /// This to a power. Anything to the power 0 is 1.
    #[must_use]
    pub fn pow(self, exponent: u64) -> Self {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(Self::ONE, |power, bit| {
            power * power * if exponent >> bit & 1 == 1 { self } else { Self::ONE }
        })
    }

    /// Inverting zero is invalid.
    pub fn inverse(self) -> Result<Self> {
        let mut inverse = Self::ZERO;
        // SAFETY: each pointer is to one value.
        check(|error| unsafe {
            ffi::cubesum_value_invert(F::ID, inverse.as_mut_ptr(), self.as_ptr(), error)
        })?;
        Ok(inverse)
    }

    /// For a value that the library has made.
    pub(crate) fn from_raw(raw: &ffi::cubesum_value) -> Self {
        Self(raw.coefficients, PhantomData)
    }

    pub(crate) fn to_raw(self) -> ffi::cubesum_value {
        ffi::cubesum_value { coefficients: self.0 }
    }

    pub(crate) fn as_ptr(&self) -> *const ffi::cubesum_value {
        (self as *const Self).cast()
    }

    pub(crate) fn as_mut_ptr(&mut self) -> *mut ffi::cubesum_value {
        (self as *mut Self).cast()
    }
}

/// Null for none.
pub(crate) fn optional_array<F: Field>(values: Option<&[Value<F>]>) -> *const ffi::cubesum_value {
    values.map_or(ptr::null(), |values| values.as_ptr().cast())
}

macro_rules! operator {
    ($trait:ident::$method:ident, $assign_trait:ident::$assign:ident, $call:ident) => {
        impl<F: Field> $trait for Value<F> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let mut out = Self::ZERO;
                // SAFETY: each pointer is to one value. Values are always in range, so this cannot fail.
                unsafe {
                    ffi::$call(F::ID, out.as_mut_ptr(), self.as_ptr(), other.as_ptr(), ptr::null_mut())
                };
                out
            }
        }

        impl<F: Field> $assign_trait for Value<F> {
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}

operator!(Add::add, AddAssign::add_assign, cubesum_value_add);
operator!(Sub::sub, SubAssign::sub_assign, cubesum_value_sub);
operator!(Mul::mul, MulAssign::mul_assign, cubesum_value_mul);

impl<F: Field> Neg for Value<F> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl<F: Field> iter::Sum for Value<F> {
    fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::ZERO, Add::add)
    }
}

impl<F: Field> iter::Product for Value<F> {
    fn product<I: Iterator<Item = Self>>(values: I) -> Self {
        values.fold(Self::ONE, Mul::mul)
    }
}

impl<F: Field> fmt::Debug for Value<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.coefficients().fmt(formatter)
    }
}
