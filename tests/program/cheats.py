"""Provers that try to pass a false claim."""

from reference.field import Value
from reference.prover import Prover
from reference.statement import Statement


class FalseSums(Prover):
    """Adds errors to the sums, and is honest from there on."""

    def __init__(self, parsed: Statement, *errors: Value) -> None:
        super().__init__(parsed)
        self.errors = errors

    def send_sums(self, sums: list[Value]) -> list[Value]:
        changed = [total + error for total, error in zip(sums, self.errors, strict=False)]
        return changed + sums[len(changed) :]


class ConsistentRounds(FalseSums):
    """Bends each round to add up to the false claim."""

    def send_skip(self, message: list[Value]) -> list[Value]:
        if self.statement.version == 1:
            return message
        size = self.statement.field(2**self.statement.skip)
        return [message[0] + self.transcript.skip_gap(message) / size, *message[1:]]

    def send_round(self, polynomial: list[Value]) -> list[Value]:
        return [polynomial[0], polynomial[1] + self.transcript.gap(polynomial), *polynomial[2:]]


class MadeUpEvaluation(ConsistentRounds):
    """Also solves the last check for the first evaluation, in which it must be linear."""

    place = 0

    def send_evaluations(self, evaluations: list[Value]) -> list[Value]:
        def with_value(x: Value) -> list[Value]:
            forged = list(evaluations)
            forged[self.place] = x
            return forged

        at_0, at_1 = (self.transcript.final_value(with_value(self.statement.field(x))) for x in (0, 1))
        return with_value((self.transcript.claim - at_0) / (at_1 - at_0))


class MadeUpLastEvaluation(MadeUpEvaluation):
    """That is a next-row column's, if the last table has one."""

    place = -1


# Each with the check of the reference verifier that stops it.
CHEATS = [(FalseSums, "round 0"), (ConsistentRounds, "last check"), (MadeUpEvaluation, "not the table's")]
