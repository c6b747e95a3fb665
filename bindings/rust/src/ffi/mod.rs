//! The declarations of `include/cubesum`, and aids for using them.

/// A struct that the caller fills: with its `size`, and zero for the members that are left out.
macro_rules! sized {
    ($name:ident { $($member:ident $(: $value:expr)?),* $(,)? }) => {{
        #[allow(clippy::needless_update)]
        let filled = $crate::ffi::$name {
            size: std::mem::size_of::<$crate::ffi::$name>(),
            $($member $(: $value)?,)*
            ..Default::default()
        };
        filled
    }};
}

// The script `generate`, beside Cargo.toml, writes this module.
#[allow(dead_code, non_camel_case_types, clippy::undocumented_unsafe_blocks)]
mod generated;

pub use generated::*;
pub(crate) use sized;

/// A C array, whose pointer may be null if it is empty.
///
/// # Safety
/// Otherwise it points to `count` items, which do not change for `'a`.
pub unsafe fn slice<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(first, count) }
}

/// The same to write to.
///
/// # Safety
/// Unless it is empty, it points to `count` items, which nothing else uses for `'a`.
pub unsafe fn slice_mut<'a, T>(first: *mut T, count: usize) -> &'a mut [T] {
    if count == 0 {
        return &mut [];
    }
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(first, count) }
}
