//! A session's tables and claims.

use crate::error::check_length;
use crate::rows::variables_of;
use crate::value::optional_array;
use crate::{ffi, text, Columns, Field, Next, Program, Result, Value};
use std::ffi::CString;

/// The sum of a program's outputs over a table's real rows. The values that it is given are copied.
#[derive(Clone, Debug)]
#[must_use]
pub struct Claim<'a, F: Field> {
    pub(crate) program: &'a Program<F>,
    publics: Vec<Value<F>>,
    weights: Option<Vec<Value<F>>>,
    eq: Option<Vec<Value<F>>>,
    is_zero: bool,
}

impl<'a, F: Field> Claim<'a, F> {
    /// The plain sum of all outputs.
    pub fn new(program: &'a Program<F>) -> Self {
        Self { program, publics: Vec::new(), weights: None, eq: None, is_zero: false }
    }

    /// One for each public that was declared.
    pub fn publics(mut self, values: &[Value<F>]) -> Self {
        self.publics = values.to_vec();
        self
    }

    /// One for each output; all are 1 by default, but a [zerocheck](Self::zerocheck) of several needs them.
    pub fn weights(mut self, values: &[Value<F>]) -> Self {
        self.weights = Some(values.to_vec());
        self
    }

    /// Multiplies row x by eq(point, x). The point has a coordinate for each of the table's variables.
    pub fn eq_point(mut self, point: &[Value<F>]) -> Self {
        self.eq = Some(point.to_vec());
        self
    }

    /// Claims that every output vanishes on every real row. It needs an [eq point](Self::eq_point). If that,
    /// the weights and the challenges are random and a row fails, then building the session or one of its
    /// binds is rejected, with the first such row in the message.
    pub fn zerocheck(mut self) -> Self {
        self.is_zero = true;
        self
    }

    fn to_raw(&self, variables: usize) -> Result<ffi::cubesum_claim> {
        check_length("a claim's publics", &self.publics, self.program.public_count())?;
        if let Some(weights) = &self.weights {
            check_length("a claim's weights", weights, self.program.output_count())?;
        }
        if let Some(point) = &self.eq {
            check_length("a claim's eq point", point, variables)?;
        }
        Ok(ffi::sized!(cubesum_claim {
            program: self.program.raw,
            publics: self.publics.as_ptr().cast(),
            weights: optional_array(self.weights.as_deref()),
            eq: optional_array(self.eq.as_deref()),
            is_zero: self.is_zero,
        }))
    }
}

/// Columns of one height, and claims about them. Without claims, the columns are only evaluated.
#[derive(Clone, Debug)]
#[must_use]
pub struct Table<'a, F: Field> {
    pub(crate) height: u64,
    pub(crate) variables: u32,
    pub(crate) name: Option<CString>,
    pub(crate) next: Next,
    pub(crate) columns: Vec<Columns<'a, F>>,
    pub(crate) claims: Vec<Claim<'a, F>>,
}

impl<'a, F: Field> Table<'a, F> {
    /// `height` counts the rows of all ranks, and is at least 1.
    pub fn new(height: u64) -> Self {
        Self { height, variables: 0, name: None, next: Next::Wrap, columns: Vec::new(), claims: Vec::new() }
    }

    /// Adds columns, in the order that the programs declare them.
    pub fn columns(mut self, columns: Columns<'a, F>) -> Self {
        self.columns.push(columns);
        self
    }

    /// Adds a claim.
    pub fn claim(mut self, claim: Claim<'a, F>) -> Self {
        self.claims.push(claim);
        self
    }

    /// Its name in messages.
    pub fn name(mut self, name: &str) -> Self {
        self.name = Some(text::escaped(name));
        self
    }

    /// [`Next::Wrap`] by default.
    pub fn next(mut self, rule: Next) -> Self {
        self.next = rule;
        self
    }

    /// The default, 0, stands for ceil(log2 height). More pad the table further with zeros.
    pub fn variables(mut self, count: u32) -> Self {
        self.variables = count;
        self
    }

    pub(crate) fn raw_claims(&self) -> Result<Vec<ffi::cubesum_claim>> {
        let variables = if self.variables == 0 { variables_of(self.height) } else { self.variables as usize };
        self.claims.iter().map(|claim| claim.to_raw(variables)).collect()
    }
}
