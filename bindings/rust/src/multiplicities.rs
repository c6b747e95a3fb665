//! Counting how often each entry of a range or index table is looked up.

use crate::{ffi, Columns, Context, Field, Order, Result};
use std::ptr;

/// Base columns of one table, each of whose cells names an entry, for [`Context::count_multiplicities`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Uses<'a, F: Field> {
    height: u64,
    indices: Columns<'a, F>,
    enabled: Option<Columns<'a, F>>,
}

impl<'a, F: Field> Uses<'a, F> {
    /// `height` counts the rows of all ranks, and is at least 1.
    pub fn new(height: u64, indices: Columns<'a, F>) -> Self {
        Self { height, indices, enabled: None }
    }

    /// As many base columns again. A cell is passed over where these have 0.
    pub fn enabled(self, flags: Columns<'a, F>) -> Self {
        Self { enabled: Some(flags), ..self }
    }
}

impl Context {
    /// Collective. Sets `counts[i]` to the number of cells, on all ranks, that hold i. An index beyond `counts`
    /// is invalid. The columns have this rank's [rows](Self::rows), and are not streamed.
    pub fn count_multiplicities<F: Field>(
        &self,
        order: Order,
        uses: &[Uses<'_, F>],
        counts: &mut [u64],
    ) -> Result<()> {
        let to_raw =
            |each: &Uses<'_, F>| Ok((each.indices.to_raw()?, each.enabled.map(Columns::to_raw).transpose()?));
        let sources: Vec<_> = self.share_failure(uses.iter().map(to_raw).collect())?;
        let mut raw_uses = Vec::new();
        for (each, (indices, enabled)) in uses.iter().zip(&sources) {
            let enabled = enabled.as_ref().map_or(ptr::null(), |source| source);
            raw_uses.push(ffi::sized!(cubesum_uses { height: each.height, indices, enabled }));
        }
        let config = ffi::sized!(cubesum_count_config {
            field: F::ID,
            order: order as ffi::cubesum_order,
            uses: raw_uses.as_ptr(),
            use_count: raw_uses.len(),
        });
        // SAFETY: the sources are checked, and the number of entries is the slice's.
        self.call(|context, error| unsafe {
            ffi::cubesum_count_multiplicities(context, counts.as_mut_ptr(), counts.len(), &config, error)
        })
    }
}
