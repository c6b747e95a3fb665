//! What the crate uses of `include/cubesum`, under the same names.
#![allow(non_camel_case_types)]

/// Declares C structs, which start as zeros. Tests compare them with the headers.
macro_rules! structs {
    ($(struct $name:ident { $($member:ident: $type:ty,)* })*) => {
        $(
            #[repr(C)]
            pub struct $name { $(pub $member: $type,)* }

            impl Default for $name {
                fn default() -> Self {
                    // SAFETY: every member is a number, a raw pointer or an optional function.
                    unsafe { std::mem::zeroed() }
                }
            }
        )*

        #[cfg(test)]
        pub(super) fn layouts() -> Vec<(String, usize)> {
            let mut facts = Vec::new();
            $(
                let whole = $name::default();
                facts.push((format!("sizeof({})", stringify!($name)), std::mem::size_of::<$name>()));
                $(facts.extend(super::agreement::member(
                    (stringify!($name), &whole),
                    (stringify!($member), &whole.$member),
                ));)*
            )*
            facts
        }
    };
}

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

#[cfg(test)]
mod agreement;
mod constants;
mod functions;
mod types;

pub use constants::*;
pub use functions::*;
pub(crate) use sized;
pub use types::*;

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
