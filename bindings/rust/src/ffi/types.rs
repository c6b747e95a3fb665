//! The structs and opaque types. The `padding` at a struct's end is zeroed: a later library may use it.

use super::{DIGEST_BYTES, MAX_COEFFICIENTS, MAX_VARIABLES};
use std::ffi::{c_char, c_int, c_uint, c_void};

pub type cubesum_expr = u32;
pub type ErrorText = [u8; 1024];

type UnusedCallback = Option<unsafe extern "C" fn()>;
type SumCallback = unsafe extern "C" fn(*mut c_void, *mut u64, usize, *mut cubesum_error) -> c_int;
type ExchangeCallback = unsafe extern "C" fn(
    *mut c_void,
    *mut cubesum_value,
    usize,
    c_int,
    *const cubesum_value,
    usize,
    *mut cubesum_error,
) -> c_int;

#[repr(C)]
pub struct cubesum_builder([u8; 0]);
#[repr(C)]
pub struct cubesum_comm([u8; 0]);
#[repr(C)]
pub struct cubesum_context([u8; 0]);
#[repr(C)]
pub struct cubesum_program([u8; 0]);
#[repr(C)]
pub struct cubesum_session([u8; 0]);
#[repr(C)]
pub struct cubesum_statement([u8; 0]);
#[repr(C)]
pub struct cubesum_transcript([u8; 0]);

structs! {
    struct cubesum_error {
        status: c_int,
        shared: bool,
        message: ErrorText,
    }

    struct cubesum_value {
        coefficients: [u64; MAX_COEFFICIENTS],
    }

    struct cubesum_context_options {
        size: usize,
        comm: *mut cubesum_comm,
        backend: c_int,
        device: c_int,
        threads: c_int,
        stream: *mut c_void,
        allocate: UnusedCallback,
        release: UnusedCallback,
        user: *mut c_void,
        memory_limit: usize,
        progress: UnusedCallback,
    }

    struct cubesum_context_info {
        backend: c_int,
        device: c_int,
        device_name: *const c_char,
        fallback: *const c_char,
        comm: *const c_char,
        rank: c_int,
        ranks: c_int,
        threads: c_int,
        cache_failure: *const c_char,
    }

    struct cubesum_comm_callbacks {
        size: usize,
        rank: c_int,
        ranks: c_int,
        backend: c_int,
        device: c_int,
        sum: Option<SumCallback>,
        sum_on_device: UnusedCallback,
        release: UnusedCallback,
        user: *mut c_void,
    }

    struct cubesum_rows {
        first: u64,
        run: u64,
        stride: u64,
        count: u64,
    }

    struct cubesum_program_info {
        degree: c_uint,
        output_count: usize,
        public_count: usize,
    }

    struct cubesum_target {
        size: usize,
        origin: c_int,
        form: c_int,
        data: *mut c_void,
        row_stride: usize,
        column_stride: usize,
    }

    struct cubesum_source {
        size: usize,
        origin: c_int,
        r#type: c_int,
        form: c_int,
        columns: usize,
        data: *const c_void,
        row_stride: usize,
        column_stride: usize,
        seed: u64,
        fill: UnusedCallback,
        user: *mut c_void,
        rows: u64,
    }

    struct cubesum_claim {
        size: usize,
        program: *const cubesum_program,
        publics: *const cubesum_value,
        weights: *const cubesum_value,
        eq: *const cubesum_value,
        is_zero: bool,
        padding: [u8; 7],
    }

    struct cubesum_table {
        size: usize,
        height: u64,
        variables: c_uint,
        sources: *const cubesum_source,
        source_count: usize,
        claims: *const cubesum_claim,
        claim_count: usize,
        name: *const c_char,
        next: c_int,
        padding: [u8; 4],
    }

    struct cubesum_session_config {
        size: usize,
        field: c_int,
        order: c_int,
        alignment: c_int,
        tables: *const cubesum_table,
        table_count: usize,
        skip: c_uint,
        padding: [u8; 4],
    }

    struct cubesum_tree {
        size: usize,
        height: u64,
        columns: usize,
        numerators: *const cubesum_source,
        denominators: *const cubesum_source,
    }

    struct cubesum_gkr_config {
        size: usize,
        field: c_int,
        order: c_int,
        trees: *const cubesum_tree,
        tree_count: usize,
        transcript: *mut cubesum_transcript,
        exchange: Option<ExchangeCallback>,
        user: *mut c_void,
    }

    struct cubesum_fraction {
        numerator: cubesum_value,
        denominator: cubesum_value,
    }

    struct cubesum_tree_claim {
        sum: cubesum_fraction,
        leaves: cubesum_fraction,
        point: [cubesum_value; MAX_VARIABLES],
    }

    struct cubesum_table_spec {
        size: usize,
        name: *const c_char,
        height: u64,
        next: c_int,
        padding: [u8; 4],
    }

    struct cubesum_sum_spec {
        size: usize,
        of: cubesum_expr,
        eq: *const cubesum_value,
        equals: *const cubesum_value,
    }

    struct cubesum_lookup_spec {
        size: usize,
        bus: *const c_char,
        values: *const cubesum_expr,
        value_count: usize,
        count: cubesum_expr,
        max_count: *const u64,
        free_count: bool,
    }

    struct cubesum_data {
        size: usize,
        sources: *const cubesum_source,
        source_count: usize,
        commitment: *const c_void,
        commitment_bytes: usize,
    }

    struct cubesum_sumcheck {
        skip: c_uint,
        quotient: *const cubesum_value,
        rounds: *const cubesum_value,
        evaluations: *const cubesum_value,
        quotient_count: usize,
        round_count: usize,
        round_coefficients: usize,
        evaluation_count: usize,
    }

    struct cubesum_proof {
        bytes: *const u8,
        byte_count: usize,
        version: c_uint,
        field: c_int,
        order: c_int,
        statement_digest: [u8; DIGEST_BYTES],
        binding: [u8; DIGEST_BYTES],
        sums: *const cubesum_value,
        sum_count: usize,
        witness: u64,
        gkr: *const cubesum_value,
        gkr_count: usize,
        sumcheck: *const cubesum_sumcheck,
        skipping: *const cubesum_sumcheck,
    }
}
