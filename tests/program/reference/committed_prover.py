"""The prover of committed proofs."""

from .binding import sha
from .committed_verifier import keyed_sponge, table_claims
from .kernels import TableClaim
from .key import Key
from .keygen import commit, named_heights
from .opening_prover import OpeningProver
from .proof import COMMITTED, Proof
from .prover import Prover
from .statement import Sumcheck

Claims = tuple[OpeningProver, list[TableClaim]]  # of one commitment


class CommittedProver:
    """Honest as it stands. A cheat replaces one of its three provers, or overrides a send_ method."""

    def __init__(self, key: Key, sumcheck: Prover) -> None:
        """The sumcheck's statement is the key's, with cells."""
        self.key, self.sumcheck, self.statement = key, sumcheck, sumcheck.statement
        self.fixed, self.witness = OpeningProver(), OpeningProver()

    def send_header(self, proof: Proof) -> Proof:
        return proof

    def send_sumchecks(self, parts: list[Sumcheck]) -> list[Sumcheck]:
        return parts

    def send_claims(self, claims: list[Claims]) -> list[Claims]:
        return claims

    def prove(self) -> Proof:
        key, statement = self.key, self.statement
        commit(self.fixed, key, statement, is_witness=False)
        root = commit(self.witness, key, statement, is_witness=True)
        proof = Proof(key.field, key.high, sha(key.encode()), root, [], 1, [], [], version=COMMITTED)
        proof.publics = [statement.publics[name] for name in key.publics]
        proof.heights = named_heights(statement)
        proof = self.send_header(proof)

        sponge = keyed_sponge(key, proof, statement.skip)
        self.sumcheck.play_all(proof, sponge, self.send_sumchecks(statement.sumchecks[:1]))
        transcript = self.sumcheck.transcript
        evaluations = (proof.skip if transcript.part.skip and proof.skip else proof).evaluations
        fixed, witness = (table_claims(transcript, evaluations, is_witness) for is_witness in (False, True))
        for prover, claims in self.send_claims([(self.fixed, fixed), (self.witness, witness)]):
            if any(claim.evaluations for claim in claims):
                proof.openings += prover.open(claims, sponge)
        return proof
