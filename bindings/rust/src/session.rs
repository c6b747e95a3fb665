//! A sumcheck that the caller drives.

use crate::error::check;
use crate::{ffi, Context, Field, Result, Rows, SessionBuilder, Target, Value};

/// A sumcheck that you drive: read the round's polynomials, bind a challenge, repeat, and read the final
/// evaluations. Transcript and batching are yours.
///
/// It borrows its context, programs and columns, so none of them can go first:
///
/// ```compile_fail,E0505
/// # use cubesum::*;
/// let (context, words) = (Context::new()?, vec![1, 2]);
/// let table = Table::<BabyBear>::new(2).columns(Columns::column_major(&words, 1));
/// let mut session = Session::builder().table(table).build(&context)?;
/// drop(words);
/// session.bind(Value::ONE)?;
/// # Ok::<(), Error>(())
/// ```
///
/// And it stays on the thread that has its context:
///
/// ```compile_fail,E0277
/// fn send(session: cubesum::Session<'static, cubesum::BabyBear>) {
///     std::thread::spawn(move || drop(session));
/// }
/// ```
#[derive(Debug)]
pub struct Session<'a, F: Field> {
    raw: *mut ffi::cubesum_session,
    context: &'a Context,
    config: SessionBuilder<'a, F>,
    /// Of each claim's program.
    degrees: Vec<usize>,
}

impl<'a, F: Field> Session<'a, F> {
    /// Begins a session without tables.
    pub fn builder() -> SessionBuilder<'a, F> {
        SessionBuilder::new()
    }

    pub(crate) fn from_raw(
        raw: *mut ffi::cubesum_session,
        context: &'a Context,
        config: SessionBuilder<'a, F>,
    ) -> Self {
        let claims = config.tables.iter().flat_map(|table| &table.claims);
        let degrees = claims.map(|claim| claim.program.degree()).collect();
        Self { raw, context, config, degrees }
    }

    /// The number of challenges that it takes in all.
    pub fn rounds(&self) -> usize {
        // SAFETY: the session is live.
        unsafe { ffi::cubesum_session_rounds(self.raw) as usize }
    }

    /// A claim's sum over the variables that are not bound yet: at first the claimed sum, and in the end the
    /// summand at the final point.
    pub fn sum(&self, claim: usize) -> Result<Value<F>> {
        let mut sum = Value::ZERO;
        // SAFETY: the session is live, and checks the index.
        check(|error| unsafe { ffi::cubesum_session_sum(self.raw, sum.as_mut_ptr(), claim, error) })?;
        Ok(sum)
    }

    /// A claim's polynomial in this round, eq factor included, as ascending coefficients: the program's
    /// degree plus 1, plus 1 more with eq; or none if the table sits this round out. A skip's has
    /// degree * (2^skip - 1) + 1, and the claim's sum is then the polynomial's over the subgroup.
    pub fn polynomial(&self, claim: usize) -> Result<Vec<Value<F>>> {
        let room = self.degrees.get(claim).map_or(0, |degree| (degree + 2) << self.config.skip);
        let (mut coefficients, mut count) = (vec![Value::ZERO; room], 0);
        // SAFETY: the session checks the index, and there is room for a round of either kind.
        check(|error| unsafe {
            ffi::cubesum_session_polynomial(
                self.raw,
                coefficients.as_mut_ptr().cast(),
                &mut count,
                claim,
                error,
            )
        })?;
        coefficients.truncate(count);
        Ok(coefficients)
    }

    /// Collective. Ends this round and computes the next. After an error that is not about the number of
    /// rounds, every later call fails too.
    pub fn bind(&mut self, challenge: Value<F>) -> Result<()> {
        // SAFETY: the session and all that it borrows are live.
        self.context
            .call(|_, error| unsafe { ffi::cubesum_session_bind(self.raw, challenge.as_ptr(), error) })
    }

    /// The rows that this rank gets of a table, as it is folded by the challenges so far. Those after the last
    /// that any rank gets are zero.
    pub fn folded_rows(&self, table: usize) -> Result<Rows> {
        let mut rows = ffi::cubesum_rows::default();
        // SAFETY: the session is live, and checks the index.
        check(|error| unsafe { ffi::cubesum_session_folded_rows(self.raw, &mut rows, table, error) })?;
        Ok(Rows::from_raw(&rows))
    }

    /// Collective, between any two rounds. Writes [those rows](Self::folded_rows) of the table's columns.
    pub fn read_folded(&mut self, table: usize, target: Target<'_, F>) -> Result<()> {
        let checked = self
            .folded_rows(table)
            .and_then(|rows| target.to_raw(rows.count, self.column_count(table), ffi::CUBESUM_EXT));
        let raw = self.context.share_failure(checked)?;
        // SAFETY: the session and all that it borrows are live, and the target has room.
        self.context
            .call(|_, error| unsafe { ffi::cubesum_session_read_folded(self.raw, &raw, table, error) })
    }

    /// Once all of a table's variables are bound: each column's multilinear extension at the challenges.
    /// They are still open, so check them against your commitments.
    pub fn evaluations(&self, table: usize) -> Result<Vec<Value<F>>> {
        let mut values = vec![Value::ZERO; self.column_count(table)];
        // SAFETY: the session checks the index, and there is room for every column.
        check(|error| unsafe {
            ffi::cubesum_session_evaluations(self.raw, values.as_mut_ptr().cast(), table, error)
        })?;
        Ok(values)
    }

    /// The same for the next-row columns that the table's claims name, each with its column's number,
    /// ascending.
    pub fn next_evaluations(&self, table: usize) -> Result<Vec<(usize, Value<F>)>> {
        let room = self.column_count(table);
        let (mut values, mut columns, mut count) = (vec![Value::ZERO; room], vec![0; room], 0);
        // SAFETY: the session checks the index, and both arrays have room for every column.
        check(|error| unsafe {
            let (values, columns) = (values.as_mut_ptr().cast(), columns.as_mut_ptr());
            ffi::cubesum_session_next_evaluations(self.raw, values, columns, &mut count, table, error)
        })?;
        Ok(columns.into_iter().zip(values).take(count).collect())
    }

    fn column_count(&self, table: usize) -> usize {
        self.config.tables.get(table).map_or(0, |table| table.columns.iter().map(|part| part.count).sum())
    }
}

impl<F: Field> Drop for Session<'_, F> {
    fn drop(&mut self) {
        // Under its context's callback this is refused, and the session leaks.
        let _ = self.context.call(|_, _| {
            // SAFETY: it is ours, and its context is live.
            unsafe { ffi::cubesum_session_destroy(self.raw) };
            ffi::CUBESUM_OK
        });
    }
}
