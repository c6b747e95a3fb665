"""A verifier and a naive prover in big integers, written from docs/protocol.md and docs/statements.md alone.

They share nothing with the C code, so that agreement checks both it and the docs. They read clean input only.
"""
