//! The functions.

use super::types::*;
use std::ffi::{c_char, c_int, c_uint, c_void};

extern "C" {
    pub fn cubesum_version() -> *const c_char;

    pub fn cubesum_value_add(
        field: c_int,
        out: *mut cubesum_value,
        a: *const cubesum_value,
        b: *const cubesum_value,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_value_sub(
        field: c_int,
        out: *mut cubesum_value,
        a: *const cubesum_value,
        b: *const cubesum_value,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_value_mul(
        field: c_int,
        out: *mut cubesum_value,
        a: *const cubesum_value,
        b: *const cubesum_value,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_value_invert(
        field: c_int,
        out: *mut cubesum_value,
        a: *const cubesum_value,
        error: *mut cubesum_error,
    ) -> c_int;

    pub fn cubesum_context_create(
        context: *mut *mut cubesum_context,
        options: *const cubesum_context_options,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_context_destroy(context: *mut cubesum_context);
    pub fn cubesum_context_describe(context: *const cubesum_context) -> *const cubesum_context_info;
    pub fn cubesum_folded_rows(
        context: *const cubesum_context,
        rows: *mut cubesum_rows,
        order: c_int,
        height: u64,
        variables: c_uint,
        bound: c_uint,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_comm_create_callbacks(
        comm: *mut *mut cubesum_comm,
        callbacks: *const cubesum_comm_callbacks,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_comm_agree(comm: *mut cubesum_comm, status: c_int, error: *mut cubesum_error) -> c_int;
    pub fn cubesum_comm_destroy(comm: *mut cubesum_comm);

    pub fn cubesum_builder_create(
        builder: *mut *mut cubesum_builder,
        field: c_int,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_builder_destroy(builder: *mut cubesum_builder);
    pub fn cubesum_builder_status(builder: *const cubesum_builder, error: *mut cubesum_error) -> c_int;
    pub fn cubesum_expr_column(
        builder: *mut cubesum_builder,
        name: *const c_char,
        r#type: c_int,
    ) -> cubesum_expr;
    pub fn cubesum_expr_public(builder: *mut cubesum_builder, name: *const c_char) -> cubesum_expr;
    pub fn cubesum_expr_let(builder: *mut cubesum_builder, name: *const c_char) -> cubesum_expr;
    pub fn cubesum_expr_define(
        builder: *mut cubesum_builder,
        r#let: cubesum_expr,
        value: cubesum_expr,
    ) -> cubesum_expr;
    pub fn cubesum_expr_next(builder: *mut cubesum_builder, column: cubesum_expr) -> cubesum_expr;
    pub fn cubesum_expr_selector(builder: *mut cubesum_builder, selector: c_int) -> cubesum_expr;
    pub fn cubesum_expr_constant(builder: *mut cubesum_builder, value: u64) -> cubesum_expr;
    pub fn cubesum_expr_add(builder: *mut cubesum_builder, a: cubesum_expr, b: cubesum_expr) -> cubesum_expr;
    pub fn cubesum_expr_sub(builder: *mut cubesum_builder, a: cubesum_expr, b: cubesum_expr) -> cubesum_expr;
    pub fn cubesum_expr_mul(builder: *mut cubesum_builder, a: cubesum_expr, b: cubesum_expr) -> cubesum_expr;
    pub fn cubesum_expr_neg(builder: *mut cubesum_builder, a: cubesum_expr) -> cubesum_expr;
    pub fn cubesum_expr_pow(builder: *mut cubesum_builder, a: cubesum_expr, exponent: u64) -> cubesum_expr;
    pub fn cubesum_expr_parse(builder: *mut cubesum_builder, text: *const c_char) -> cubesum_expr;

    pub fn cubesum_program_compile(
        builder: *mut cubesum_builder,
        program: *mut *mut cubesum_program,
        outputs: *const cubesum_expr,
        output_count: usize,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_program_destroy(program: *mut cubesum_program);
    pub fn cubesum_program_describe(program: *const cubesum_program) -> *const cubesum_program_info;
    pub fn cubesum_program_prepare(
        context: *mut cubesum_context,
        program: *const cubesum_program,
        error: *mut cubesum_error,
    ) -> c_int;

    pub fn cubesum_session_workspace(
        context: *const cubesum_context,
        bytes: *mut usize,
        config: *const cubesum_session_config,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_session_create(
        context: *mut cubesum_context,
        session: *mut *mut cubesum_session,
        config: *const cubesum_session_config,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_session_destroy(session: *mut cubesum_session);
    pub fn cubesum_session_rounds(session: *const cubesum_session) -> c_uint;
    pub fn cubesum_session_sum(
        session: *const cubesum_session,
        sum: *mut cubesum_value,
        claim: usize,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_session_polynomial(
        session: *const cubesum_session,
        coefficients: *mut cubesum_value,
        count: *mut usize,
        claim: usize,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_session_bind(
        session: *mut cubesum_session,
        challenge: *const cubesum_value,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_session_folded_rows(
        session: *const cubesum_session,
        rows: *mut cubesum_rows,
        table: usize,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_session_read_folded(
        session: *mut cubesum_session,
        target: *const cubesum_target,
        table: usize,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_session_evaluations(
        session: *const cubesum_session,
        evaluations: *mut cubesum_value,
        table: usize,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_session_next_evaluations(
        session: *const cubesum_session,
        evaluations: *mut cubesum_value,
        columns: *mut usize,
        count: *mut usize,
        table: usize,
        error: *mut cubesum_error,
    ) -> c_int;

    pub fn cubesum_transcript_create(
        transcript: *mut *mut cubesum_transcript,
        field: c_int,
        sponge: c_int,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_transcript_destroy(transcript: *mut cubesum_transcript);
    pub fn cubesum_transcript_observe(
        transcript: *mut cubesum_transcript,
        words: *const u64,
        count: usize,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_transcript_observe_values(
        transcript: *mut cubesum_transcript,
        values: *const cubesum_value,
        count: usize,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_transcript_sample(transcript: *mut cubesum_transcript) -> u64;
    pub fn cubesum_transcript_sample_value(transcript: *mut cubesum_transcript) -> cubesum_value;
    pub fn cubesum_transcript_sample_bits(
        transcript: *mut cubesum_transcript,
        sample: *mut u64,
        bits: c_uint,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_transcript_grind(
        transcript: *mut cubesum_transcript,
        witness: *mut u64,
        bits: c_uint,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_transcript_check_witness(
        transcript: *mut cubesum_transcript,
        bits: c_uint,
        witness: u64,
        error: *mut cubesum_error,
    ) -> c_int;

    pub fn cubesum_gkr_proof_length(
        length: *mut usize,
        config: *const cubesum_gkr_config,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_gkr_workspace(
        context: *const cubesum_context,
        bytes: *mut usize,
        config: *const cubesum_gkr_config,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_gkr_prove(
        context: *mut cubesum_context,
        claims: *mut cubesum_tree_claim,
        proof: *mut cubesum_value,
        length: usize,
        config: *const cubesum_gkr_config,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_gkr_verify(
        claims: *mut cubesum_tree_claim,
        proof: *const cubesum_value,
        length: usize,
        config: *const cubesum_gkr_config,
        error: *mut cubesum_error,
    ) -> c_int;

    pub fn cubesum_statement_create(
        statement: *mut *mut cubesum_statement,
        field: c_int,
        order: c_int,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_statement_destroy(statement: *mut cubesum_statement);
    pub fn cubesum_statement_add_public(
        statement: *mut cubesum_statement,
        name: *const c_char,
        value: *const cubesum_value,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_statement_add_table(
        statement: *mut cubesum_statement,
        builder: *mut *mut cubesum_builder,
        table: *const cubesum_table_spec,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_statement_add_sum(
        statement: *mut cubesum_statement,
        sum: *const cubesum_sum_spec,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_statement_add_zero(
        statement: *mut cubesum_statement,
        constraint: cubesum_expr,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_statement_add_lookup(
        statement: *mut cubesum_statement,
        lookup: *const cubesum_lookup_spec,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_statement_set_lookup_pow_bits(
        statement: *mut cubesum_statement,
        bits: c_uint,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_statement_set_min_bits(
        statement: *mut cubesum_statement,
        bits: c_uint,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_statement_set_skip(
        statement: *mut cubesum_statement,
        skip: c_uint,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_statement_finish(statement: *mut cubesum_statement, error: *mut cubesum_error) -> c_int;
    pub fn cubesum_statement_soundness(
        statement: *const cubesum_statement,
        bits: *mut f64,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_statement_prepare(
        context: *mut cubesum_context,
        statement: *const cubesum_statement,
        error: *mut cubesum_error,
    ) -> c_int;

    pub fn cubesum_prove(
        context: *mut cubesum_context,
        proof: *mut *mut cubesum_proof,
        statement: *const cubesum_statement,
        data: *const cubesum_data,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_proof_decode(
        proof: *mut *mut cubesum_proof,
        bytes: *const c_void,
        byte_count: usize,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_proof_destroy(proof: *mut cubesum_proof);
    pub fn cubesum_verify(
        context: *mut cubesum_context,
        statement: *const cubesum_statement,
        proof: *const cubesum_proof,
        data: *const cubesum_data,
        error: *mut cubesum_error,
    ) -> c_int;
    pub fn cubesum_verify_rounds(
        statement: *const cubesum_statement,
        challenges: *mut cubesum_value,
        proof: *const cubesum_proof,
        commitment: *const c_void,
        commitment_bytes: usize,
        error: *mut cubesum_error,
    ) -> c_int;
}
