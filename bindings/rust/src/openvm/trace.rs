//! The tables of a proof.

use crate::columns::raw_sources;
use crate::{ffi, BabyBear, Columns, Result};

/// The columns and public values of an AIR that is present in a proof.
#[derive(Clone, Debug)]
#[must_use]
pub struct Trace<'a> {
    air_id: usize,
    height: u64,
    columns: Vec<Columns<'a, BabyBear>>,
    publics: Vec<u64>,
}

impl<'a> Trace<'a> {
    /// `air_id` is the AIR's place in the key. `height` is a power of two, and counts the rows of all ranks.
    pub fn new(air_id: usize, height: u64) -> Self {
        Self { air_id, height, columns: Vec::new(), publics: Vec::new() }
    }

    /// Adds base columns: first the preprocessed ones, then each cached main's, and last the common main's. A
    /// rank has its [rows](crate::Context::rows) in [`Order::Low`](crate::Order::Low).
    pub fn columns(mut self, columns: Columns<'a, BabyBear>) -> Self {
        self.columns.push(columns);
        self
    }

    /// Adds public values, each below p.
    pub fn publics(mut self, values: impl IntoIterator<Item = u32>) -> Self {
        self.publics.extend(values.into_iter().map(u64::from));
        self
    }

    /// Also gives the sources that the result points to.
    pub(super) fn to_raw(&self) -> Result<(ffi::cubesum_openvm_trace, Vec<ffi::cubesum_source>)> {
        let sources = raw_sources(&self.columns)?;
        let raw = ffi::sized!(cubesum_openvm_trace {
            air_id: self.air_id,
            height: self.height,
            sources: sources.as_ptr(),
            source_count: sources.len(),
            public_values: self.publics.as_ptr(),
            public_count: self.publics.len(),
        });
        Ok((raw, sources))
    }
}
