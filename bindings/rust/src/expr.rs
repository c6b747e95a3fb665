//! Expressions and their operators.

use crate::{ffi, Builder, Field};
use std::ops::{Add, Mul, Neg, Sub};

/// An expression of one [`Builder`]. It has `+`, `-` and `*` with others of that builder, and with integers
/// below p.
#[derive(Clone, Copy, Debug)]
pub struct Expr<'b, F: Field> {
    pub(crate) builder: &'b Builder<F>,
    pub(crate) id: ffi::cubesum_expr,
}

impl<F: Field> Expr<'_, F> {
    /// A column's value on the row after this one. Each table has its [rule](crate::Next) for the last row.
    #[must_use]
    pub fn next(self) -> Self {
        // SAFETY: the builder is live, and checks expressions.
        self.builder.wrap(unsafe { ffi::cubesum_expr_next(self.builder.raw, self.id) })
    }

    /// This to a power.
    #[must_use]
    pub fn pow(self, exponent: u64) -> Self {
        // SAFETY: the builder is live, and checks expressions.
        self.builder.wrap(unsafe { ffi::cubesum_expr_pow(self.builder.raw, self.id, exponent) })
    }
}

impl<F: Field> Neg for Expr<'_, F> {
    type Output = Self;

    fn neg(self) -> Self {
        // SAFETY: the builder is live, and checks expressions.
        self.builder.wrap(unsafe { ffi::cubesum_expr_neg(self.builder.raw, self.id) })
    }
}

macro_rules! operator {
    ($trait:ident::$method:ident, $call:ident) => {
        impl<F: Field> $trait for Expr<'_, F> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let builder = self.builder;
                // SAFETY: the builder is live, and checks expressions.
                builder.wrap(unsafe { ffi::$call(builder.raw, self.id, builder.id_of(other)) })
            }
        }

        impl<F: Field> $trait<u64> for Expr<'_, F> {
            type Output = Self;

            fn $method(self, constant: u64) -> Self {
                self.$method(self.builder.constant(constant))
            }
        }

        impl<'b, F: Field> $trait<Expr<'b, F>> for u64 {
            type Output = Expr<'b, F>;

            fn $method(self, expr: Expr<'b, F>) -> Expr<'b, F> {
                expr.builder.constant(self).$method(expr)
            }
        }
    };
}

operator!(Add::add, cubesum_expr_add);
operator!(Sub::sub, cubesum_expr_sub);
operator!(Mul::mul, cubesum_expr_mul);
