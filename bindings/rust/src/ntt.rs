//! The number-theoretic transform.

use crate::field::subgroup_size;
use crate::target::Mapping;
use crate::{ffi, Columns, ColumnsMut, Context, Error, Field, Result, Target};

/// A transform of whole columns, on one rank alone. An extension column is transformed coefficient by
/// coefficient. Natural input and [reversed output](Self::reversed_output) is fastest.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Ntt {
    log_size: u32,
    is_inverse: bool,
    has_reversed_input: bool,
    has_reversed_output: bool,
    shift: u64,
}

impl Ntt {
    /// Takes a column of 2^log_size rows for a polynomial's coefficients, lowest first, and gives in row k its
    /// value at g^k, where g is the [subgroup's generator](crate::Value::subgroup_generator).
    pub fn forward(log_size: u32) -> Self {
        Self { log_size, is_inverse: false, has_reversed_input: false, has_reversed_output: false, shift: 1 }
    }

    /// Gives the coefficients from those values.
    pub fn inverse(log_size: u32) -> Self {
        Self { is_inverse: true, ..Self::forward(log_size) }
    }

    /// The values are those at shift * g^k. The shift is from 1 to p - 1.
    pub fn coset(self, shift: u64) -> Self {
        Self { shift, ..self }
    }

    /// Row i of the input lies at the index whose bits are those of i in reverse.
    pub fn reversed_input(self) -> Self {
        Self { has_reversed_input: true, ..self }
    }

    /// The same for the output.
    pub fn reversed_output(self) -> Self {
        Self { has_reversed_output: true, ..self }
    }

    /// The target gets as many columns, and of the same type.
    pub fn apply<F: Field>(
        self,
        context: &Context,
        columns: Columns<'_, F>,
        target: Target<'_, F>,
    ) -> Result<()> {
        let rows = subgroup_size::<F>(self.log_size)?;
        self.run::<F>(context, &Mapping::new(rows, columns, &target)?)
    }

    /// Overwrites the columns with their transforms.
    pub fn apply_in_place<F: Field>(self, context: &Context, columns: ColumnsMut<'_, F>) -> Result<()> {
        self.run::<F>(context, &columns.to_raw()?)
    }

    fn run<F: Field>(self, context: &Context, mapping: &Mapping) -> Result<()> {
        // The library would take it for 1.
        if self.shift == 0 {
            return Err(Error::invalid("a coset's shift cannot be 0"));
        }
        let config = ffi::sized!(cubesum_ntt_config {
            field: F::ID,
            log_size: self.log_size,
            source: &mapping.source,
            is_inverse: self.is_inverse,
            has_reversed_input: self.has_reversed_input,
            has_reversed_output: self.has_reversed_output,
            shift: self.shift,
        });
        // SAFETY: the source is checked, and the target has room for its rows.
        context.call(|context, error| unsafe { ffi::cubesum_ntt(context, &mapping.target, &config, error) })
    }
}
