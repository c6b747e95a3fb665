//! Trees of fractions, and what a GKR says of them.

use crate::rows::variables_of;
use crate::{ffi, Columns, Field, Value};

/// Some fractions on each row of a table. Both counts are padded to powers of two with 0/1, which is not
/// stored.
#[derive(Clone, Debug)]
pub struct Tree<'a, F: Field> {
    pub(crate) height: u64,
    pub(crate) columns: usize,
    /// The numerators and the denominators.
    pub(crate) leaves: Option<[Columns<'a, F>; 2]>,
}

impl<'a, F: Field> Tree<'a, F> {
    /// `height` counts the rows of all ranks. There are as many columns of numerators as of denominators.
    pub fn new(height: u64, numerators: Columns<'a, F>, denominators: Columns<'a, F>) -> Self {
        Self { height, columns: numerators.count, leaves: Some([numerators, denominators]) }
    }

    /// A tree without its leaves, for a verifier.
    pub fn shape(height: u64, columns: usize) -> Self {
        Self { height, columns, leaves: None }
    }

    pub(crate) fn read_claim(&self, raw: &ffi::cubesum_tree_claim) -> TreeClaim<F> {
        let depth = variables_of(self.height) + variables_of(self.columns as u64);
        let fraction = |raw: &ffi::cubesum_fraction| Fraction {
            numerator: Value::from_raw(&raw.numerator),
            denominator: Value::from_raw(&raw.denominator),
        };
        TreeClaim {
            sum: fraction(&raw.sum),
            leaves: fraction(&raw.leaves),
            point: raw.point[..depth].iter().map(Value::from_raw).collect(),
        }
    }
}

/// A fraction that is not reduced: two are equal only if both parts are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction<F: Field> {
    /// p.
    pub numerator: Value<F>,
    /// q.
    pub denominator: Value<F>,
}

/// A tree's fractions add up to `sum`, **if** the multilinear extensions of its padded numerators and
/// denominators are `leaves` at `point`. Nothing is proved until you check that.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TreeClaim<F: Field> {
    /// Its denominator is not 0.
    pub sum: Fraction<F>,
    /// What is still open.
    pub leaves: Fraction<F>,
    /// A coordinate for each bit of the row, then for each of the column.
    pub point: Vec<Value<F>>,
}
