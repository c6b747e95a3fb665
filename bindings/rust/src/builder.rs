//! Declaring columns, and compiling expressions over them.

use crate::error::check;
use crate::{ffi, text, Expr, Field, Program, Result};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr;

/// Makes [`Expr`]s over a table's columns, and compiles them.
///
/// So that expressions can nest, a call that fails still gives one. The builder keeps its first error, which
/// [`status`](Self::status) and [`compile`](Self::compile) report. Names are C identifiers.
#[derive(Debug)]
pub struct Builder<F: Field> {
    pub(crate) raw: *mut ffi::cubesum_builder,
    pub(crate) column_count: Cell<usize>,
    field: PhantomData<F>,
}

// SAFETY: the library ties a builder to no thread.
unsafe impl<F: Field> Send for Builder<F> {}

impl<F: Field> Builder<F> {
    /// An empty builder. Panics if there is no memory for one.
    pub fn new() -> Self {
        let mut raw = ptr::null_mut();
        // SAFETY: the pointers are to live objects.
        check(|error| unsafe { ffi::cubesum_builder_create(&mut raw, F::ID, error) }).expect("a builder");
        Self::from_raw(raw)
    }

    pub(crate) fn from_raw(raw: *mut ffi::cubesum_builder) -> Self {
        Self { raw, column_count: Cell::new(0), field: PhantomData }
    }

    /// Declares the next column, of base elements. Its name may end in an index, as in `c[3]`, or be empty if
    /// no text refers to it.
    pub fn column(&self, name: &str) -> Expr<'_, F> {
        self.typed_column(name, ffi::CUBESUM_BASE)
    }

    /// Declares the next column, of extension elements.
    pub fn extension_column(&self, name: &str) -> Expr<'_, F> {
        self.typed_column(name, ffi::CUBESUM_EXT)
    }

    fn typed_column(&self, name: &str, kind: ffi::cubesum_type) -> Expr<'_, F> {
        let name = text::escaped(name);
        self.column_count.set(self.column_count.get() + 1);
        // SAFETY: the builder is live, and copies the name.
        self.wrap(unsafe { ffi::cubesum_expr_column(self.raw, text::null_if_empty(&name), kind) })
    }

    /// Declares a column that repeats these values, each below p, down the table. Their number is a power of
    /// two up to 65,536. It has no source and no evaluation, and is not numbered among the columns. The programs
    /// of one table that read such columns come from one builder.
    pub fn periodic_column(&self, name: &str, values: &[u64]) -> Expr<'_, F> {
        let name = text::escaped(name);
        // SAFETY: the builder is live, and copies the name and the values, whose count is the slice's.
        self.wrap(unsafe {
            ffi::cubesum_expr_periodic(self.raw, text::null_if_empty(&name), values.as_ptr(), values.len())
        })
    }

    /// Declares the next public: a constant whose value each [claim](crate::Claim::publics) gives. Its name
    /// may end in an index, as in `out[3]`.
    pub fn public(&self, name: &str) -> Expr<'_, F> {
        // SAFETY: the builder is live, and copies the name.
        self.wrap(unsafe { ffi::cubesum_expr_public(self.raw, text::escaped(name).as_ptr()) })
    }

    /// Names a subexpression, as a statement file's `let` does.
    pub fn define(&self, name: &str, value: Expr<'_, F>) -> Expr<'_, F> {
        // SAFETY: the builder is live, copies the name and checks expressions.
        self.wrap(unsafe {
            let declared = ffi::cubesum_expr_let(self.raw, text::escaped(name).as_ptr());
            ffi::cubesum_expr_define(self.raw, declared, self.id_of(value))
        })
    }

    /// `value` is below p.
    pub fn constant(&self, value: u64) -> Expr<'_, F> {
        // SAFETY: the builder is live.
        self.wrap(unsafe { ffi::cubesum_expr_constant(self.raw, value) })
    }

    /// 1 on the first row, else 0.
    pub fn is_first(&self) -> Expr<'_, F> {
        self.selector(ffi::CUBESUM_IS_FIRST)
    }

    /// 1 on the last real row, else 0.
    pub fn is_last(&self) -> Expr<'_, F> {
        self.selector(ffi::CUBESUM_IS_LAST)
    }

    /// 1 on every real row but the last, else 0.
    pub fn is_transition(&self) -> Expr<'_, F> {
        self.selector(ffi::CUBESUM_IS_TRANSITION)
    }

    /// The row's number, from 0.
    pub fn row_index(&self) -> Expr<'_, F> {
        // SAFETY: the builder is live.
        self.wrap(unsafe { ffi::cubesum_expr_row_index(self.raw) })
    }

    fn selector(&self, selector: ffi::cubesum_selector) -> Expr<'_, F> {
        // SAFETY: the builder is live.
        self.wrap(unsafe { ffi::cubesum_expr_selector(self.raw, selector) })
    }

    /// Text with `+ - * ^`, parentheses, integers, declared names, `a'` for a column's next row, `is_first`,
    /// `is_last`, `is_transition`, and `row_index` unless that name is declared.
    pub fn parse(&self, text: &str) -> Expr<'_, F> {
        // SAFETY: the builder is live, and the text lasts through the call.
        self.wrap(unsafe { ffi::cubesum_expr_parse(self.raw, text::escaped(text).as_ptr()) })
    }

    /// The first error so far.
    pub fn status(&self) -> Result<()> {
        // SAFETY: the builder is live.
        check(|error| unsafe { ffi::cubesum_builder_status(self.raw, error) })
    }

    /// Compiles one or more outputs, which a claim combines with its [weights](crate::Claim::weights).
    pub fn compile(&self, outputs: &[Expr<'_, F>]) -> Result<Program<F>> {
        let (outputs, mut program) = (self.ids_of(outputs), ptr::null_mut());
        // SAFETY: the builder is live, and the count is the array's.
        check(|error| unsafe {
            ffi::cubesum_program_compile(self.raw, &mut program, outputs.as_ptr(), outputs.len(), error)
        })?;
        Ok(Program::from_raw(program))
    }

    pub(crate) fn wrap(&self, id: ffi::cubesum_expr) -> Expr<'_, F> {
        Expr { builder: self, id }
    }

    /// Another builder's expression becomes 0, which the library refuses.
    pub(crate) fn id_of(&self, expr: Expr<'_, F>) -> ffi::cubesum_expr {
        if expr.builder.raw == self.raw {
            expr.id
        } else {
            0
        }
    }

    pub(crate) fn ids_of(&self, exprs: &[Expr<'_, F>]) -> Vec<ffi::cubesum_expr> {
        exprs.iter().map(|&expr| self.id_of(expr)).collect()
    }
}

impl<F: Field> Default for Builder<F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<F: Field> Drop for Builder<F> {
    fn drop(&mut self) {
        // SAFETY: it is ours; one that a statement has lent is never dropped.
        unsafe { ffi::cubesum_builder_destroy(self.raw) }
    }
}
