//! The limits and enumerators, without the prefix `CUBESUM_`.

use std::ffi::c_int;

macro_rules! constants {
    ($($name:ident: $type:ty = $value:literal;)*) => {
        $(pub const $name: $type = $value;)*

        #[cfg(test)]
        pub(super) const CONSTANTS: &[(&str, usize)] = &[$((stringify!($name), $value),)*];
    };
}

constants! {
    MAX_COEFFICIENTS: usize = 8;
    MAX_VARIABLES: usize = 40;
    MAX_CHALLENGES: usize = 80;
    DIGEST_BYTES: usize = 32;

    OK: c_int = 0;
    REJECTED: c_int = 1;
    INVALID: c_int = 2;
    FAILED: c_int = 3;

    BABYBEAR: c_int = 1;
    KOALABEAR: c_int = 2;
    GOLDILOCKS: c_int = 3;

    BASE: c_int = 0;
    EXT: c_int = 1;

    BACKEND_AUTO: c_int = 0;
    BACKEND_CPU: c_int = 1;
    BACKEND_CUDA: c_int = 2;

    IS_FIRST: c_int = 0;
    IS_LAST: c_int = 1;
    IS_TRANSITION: c_int = 2;

    LOW: c_int = 0;
    HIGH: c_int = 1;

    NEXT_WRAP: c_int = 0;
    NEXT_REPEAT: c_int = 1;

    HOST: c_int = 0;
    DEVICE: c_int = 1;
    RANDOM: c_int = 2;

    CANONICAL: c_int = 0;
    MONTGOMERY: c_int = 1;

    START_TOGETHER: c_int = 0;
    END_TOGETHER: c_int = 1;

    SPONGE_DEFAULT: c_int = 0;
    SPONGE_LEGACY: c_int = 1;

    GKR_ROOTS: c_int = 0;
    GKR_WEIGHTS: c_int = 1;
    GKR_ROUND: c_int = 2;
    GKR_CHILDREN: c_int = 3;
}
