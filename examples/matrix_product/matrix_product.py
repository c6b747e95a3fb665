"""Thaler's sumcheck that C = A B modulo p. The verifier has C, and as its key a commitment to A and B."""

import cubesum as cs
import numpy as np

F, N = cs.Field("koalabear"), 6  # the matrices have 2^N rows and columns
At = cs.Evaluations  # of a committed matrix, at a point
Proof = tuple[list[tuple[cs.Value, ...]], cs.Value, cs.Value, bytes]  # rounds, A(x, z), B(z, y), the opening


def prove(factors: cs.Commitment, a: np.ndarray, b: np.ndarray, c: np.ndarray) -> Proof:
    transcript, rounds = cs.Transcript(F).observe(factors.root, c), []
    x, y, z = transcript.sample_point(N), transcript.sample_point(N), []
    lines = {"a": cs.fold(F, a.T.ravel(), x), "b": cs.fold(F, b.ravel(), y)}  # A(x, k) and B(k, y) for each k
    with cs.Session(cs.Statement(F, [cs.Table("k", lines, sums=["a * b"])])) as session:
        for _ in range(N):
            rounds.append(session.polynomials()[0])
            z.append(transcript.observe(rounds[-1]).sample())
            session.bind(z[-1])
        u, v = session.evaluations()["k"].values()
    return rounds, u, v, factors.open({"a": At(x + z, {"m": u}), "b": At(y + z, {"m": v})})


def verify(key: bytes, c: np.ndarray, proof: Proof) -> None:
    transcript, (rounds, u, v, opening) = cs.Transcript(F).observe(key, c), proof
    x, y = transcript.sample_point(N), transcript.sample_point(N)
    z = [transcript.observe(g).sample() for g in rounds]
    claims = [cs.evaluate(F, c.ravel(), y + x), *map(cs.evaluate_polynomial, [F] * N, rounds, z)]
    sums = [sum(g[:1]) + sum(g) for g in rounds]  # g(0) + g(1)
    if [len(g) for g in rounds] != [3] * N or claims != [*sums, u * v]:
        raise cs.Rejected("the sumcheck fails")
    shapes = cs.Statement(F, [cs.Table(name, {"m": cs.Shape()}, rows=4**N) for name in "ab"])
    cs.verify_opening(shapes, key, {"a": At(x + z, {"m": u}), "b": At(y + z, {"m": v})}, opening)


a, b = np.random.default_rng(1).integers(-1000, 1000, (2, 2**N, 2**N))
factors = cs.Commitment(cs.Statement(F, [cs.Table("a", {"m": a.T.ravel()}), cs.Table("b", {"m": b.ravel()})]))
verify(factors.root, a @ b, prove(factors, a, b, a @ b))
print(f"verified the product under the key {factors.root.hex()}")
