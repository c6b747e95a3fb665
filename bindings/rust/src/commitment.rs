//! The polynomial commitment by itself.

use crate::error::{check, check_length};
use crate::matrix::RawMatrices;
use crate::{ffi, Context, Evaluations, Field, Matrix, Order, Result, Rows, Sponge};
use std::ptr;

/// A Merkle root, or the hash of a key.
pub type Digest = [u8; ffi::CUBESUM_DIGEST_BYTES as usize];

/// The hash of a commitment's Merkle trees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MerkleHash {
    /// The faster one.
    #[default]
    Sha256 = ffi::CUBESUM_SHA256 as isize,
    /// Cheaper to check inside another proof.
    Poseidon2 = ffi::CUBESUM_POSEIDON2 as isize,
}

/// What a [`Commitment`] is to. A verifier has the same, with [`Columns::shape`](crate::Columns::shape).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Matrices<'a, F: Field> {
    matrices: Vec<Matrix<'a, F>>,
    order: Order,
    hash: MerkleHash,
    slabs: u32,
}

impl<'a, F: Field> Matrices<'a, F> {
    /// Begins without matrices.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a matrix, which has this rank's [rows](Self::rows).
    pub fn matrix(mut self, matrix: Matrix<'a, F>) -> Self {
        self.matrices.push(matrix);
        self
    }

    /// [`Order::Low`] by default.
    pub fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    /// [`MerkleHash::Sha256`] by default.
    pub fn hash(mut self, hash: MerkleHash) -> Self {
        self.hash = hash;
        self
    }

    /// A power of two up to 256; the default, 0, stands for 16. At most so many ranks get rows.
    pub fn slabs(mut self, count: u32) -> Self {
        self.slabs = count;
        self
    }

    /// The rows that this rank holds of a matrix of `height` rows, with the order and slabs that are set.
    pub fn rows(&self, context: &Context, height: u64) -> Result<Rows> {
        context.slab_rows(self.order, height, self.slabs)
    }

    /// Collective. Observe the [root](Commitment::root) before you draw any point to open it at.
    pub fn commit(self, context: &'a Context) -> Result<Commitment<'a, F>> {
        let config = context.share_failure(self.to_raw())?;
        let (mut raw, mut root) = (ptr::null_mut(), Digest::default());
        // SAFETY: the configuration is checked, and copied. The commitment borrows the context and the
        // columns.
        context.call(|context, error| unsafe {
            ffi::cubesum_commit(context, &mut raw, root.as_mut_ptr(), &config.raw, error)
        })?;
        Ok(Commitment { raw, root, context, matrices: self })
    }

    /// Checks what [`Commitment::open`] gave, for the same claims and on a transcript in the same state. No
    /// column is read.
    pub fn verify_opening(
        &self,
        root: &Digest,
        claims: &[Option<Evaluations<'_, F>>],
        opening: &[u8],
        transcript: &mut Sponge<F>,
    ) -> Result<()> {
        let (config, claims) = (self.to_raw()?, self.raw_claims(claims)?);
        // SAFETY: the configuration and the claims are checked, and the count is the slice's.
        check(|error| unsafe {
            let (root, claims, bytes) = (root.as_ptr(), claims.as_ptr(), opening.as_ptr().cast());
            ffi::cubesum_opening_verify(
                &config.raw,
                root,
                claims,
                bytes,
                opening.len(),
                transcript.raw,
                error,
            )
        })
    }

    fn raw_claims(
        &self,
        claims: &[Option<Evaluations<'_, F>>],
    ) -> Result<Vec<ffi::cubesum_evaluation_claim>> {
        check_length("the claims", claims, self.matrices.len())?;
        let to_raw = |(claim, matrix): (&Option<Evaluations<'_, F>>, _)| match claim {
            Some(claim) => claim.to_raw(matrix),
            None => Ok(ffi::sized!(cubesum_evaluation_claim {})),
        };
        claims.iter().zip(&self.matrices).map(to_raw).collect()
    }

    fn to_raw(&self) -> Result<RawConfig> {
        let matrices = RawMatrices::new(self.order, &self.matrices)?;
        let raw = ffi::sized!(cubesum_commitment_config {
            matrices: matrices.all.as_ptr(),
            matrix_count: matrices.all.len(),
            hash: self.hash as ffi::cubesum_hash,
            slabs: self.slabs,
        });
        Ok(RawConfig { raw, _matrices: matrices })
    }
}

/// Keeps the arrays that `raw` points to.
struct RawConfig {
    raw: ffi::cubesum_commitment_config,
    _matrices: RawMatrices,
}

/// Some encoded matrices and their Merkle tree, from [`Matrices::commit`]. It hides nothing.
///
/// It borrows its context and columns, which cannot change while it lives:
///
/// ```compile_fail,E0502
/// # use cubesum::*;
/// let (context, mut words) = (Context::new()?, vec![1, 2]);
/// let matrix = Matrix::<BabyBear>::new(2).columns(Columns::column_major(&words, 1));
/// let commitment = Matrices::new().matrix(matrix).commit(&context)?;
/// words[0] = 3;
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Commitment<'a, F: Field> {
    raw: *mut ffi::cubesum_commitment,
    root: Digest,
    context: &'a Context,
    matrices: Matrices<'a, F>,
}

impl<F: Field> Commitment<'_, F> {
    /// The same on any ranks and back end.
    pub fn root(&self) -> Digest {
        self.root
    }

    /// Collective. Proves a claim for each matrix that has one, and is rejected if one is false. It can be
    /// called again. The transcript observes the root, the shapes, the claims and the opening.
    pub fn open(&self, claims: &[Option<Evaluations<'_, F>>], transcript: &mut Sponge<F>) -> Result<Vec<u8>> {
        let (claims, mut opening) = (self.context.agree(self.matrices.raw_claims(claims))?, ptr::null_mut());
        // SAFETY: the claims are checked, and everything is live.
        self.context.call(|_, error| unsafe {
            ffi::cubesum_open(self.raw, &mut opening, claims.as_ptr(), transcript.raw, error)
        })?;
        // SAFETY: the opening is ours, and owns its bytes.
        unsafe {
            let bytes = ffi::slice((*opening).bytes, (*opening).byte_count).to_vec();
            ffi::cubesum_opening_destroy(opening);
            Ok(bytes)
        }
    }
}

impl<F: Field> Drop for Commitment<'_, F> {
    fn drop(&mut self) {
        // SAFETY: it is ours, and its context is live.
        unsafe { ffi::cubesum_commitment_destroy(self.raw) }
    }
}
