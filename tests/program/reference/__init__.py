"""A verifier and a naive prover, written from protocol.md, commitment.md and statements.md in docs/ alone.

They share nothing with the C code, so that agreement checks both it and the docs. They read clean input only.
"""
