"""A sumcheck that the caller drives, round by round."""

from contextlib import ExitStack

from ._borrower import Borrower
from ._context import Context
from ._errors import at
from ._field import Value, ValueLike
from ._job import Job, build, engine_of
from ._library import call, core, ffi
from ._statement import Statement


class Session(Borrower):
    """The rounds of a statement's sums, with your challenges. Constraints and lookups are no part of it.

    Making one is collective, and raises Rejected if a sum is not its `equals`.
    The arrays must not change before the last `bind`.
    """

    def __init__(self, statement: Statement, *, context: Context | None = None) -> None:
        with ExitStack() as cleanup:
            with engine_of(context).telling_peers():
                built = build(cleanup, statement)
                job = Job(cleanup, built, context)
            self._field, self._sum_count = built.field, built.sum_count
            self._column_names = {table.name: table.column_names for table in built.tables}
            create = core.cubesum_session_from_statement
            with job.engine.lock:
                super().__init__("session", cleanup, job, create, built.handle.pointer, job.data)
                self._rounds: int = core.cubesum_session_rounds(self._handle.pointer)

    @property
    def rounds(self) -> int:
        """How many challenges it takes in all: the variables of the tallest table."""
        return self._rounds

    @property
    def sums(self) -> tuple[Value, ...]:
        """Each sum over the variables that are not bound yet: at first whole, in the end its summand."""
        value, sums = ffi.new("cubesum_value *"), []
        with self._engine.lock:
            for claim in range(self._sum_count):
                self._call(core.cubesum_session_sum, value, claim)
                sums.append(self._field.from_c(value))
        return tuple(sums)

    def polynomials(self) -> tuple[tuple[Value, ...], ...]:
        """Each sum's polynomial in this round, lowest coefficient first; empty once its table is bound."""
        values = ffi.new("cubesum_value[]", core.CUBESUM_MAX_ROUND_COEFFICIENTS)
        count, polynomials = ffi.new("size_t *"), []
        with self._engine.lock:
            for claim in range(self._sum_count):
                self._call(core.cubesum_session_polynomial, values, count, claim)
                polynomials.append(tuple(map(self._field.from_c, values[0 : count[0]])))
        return tuple(polynomials)

    def bind(self, challenge: ValueLike) -> None:
        """Collective, with the same challenge on every rank. Ends this round and computes the next."""
        with self._engine.lock:
            with self._engine.telling_peers():
                session = self._handle.pointer
                with at("challenge"):
                    value = self._field.to_c(challenge)
            self._engine.agree()  # a bind itself does not listen for a peer's failure
            call(core.cubesum_session_bind, session, value)

    def evaluations(self) -> dict[str, dict[str, Value]]:
        """After the last round: by table and column, the value at the challenges; "a'" if a sum reads it."""
        return {
            name: self._evaluations_of(table, columns)
            for table, (name, columns) in enumerate(self._column_names.items())
        }

    def _evaluations_of(self, table: int, names: list[str]) -> dict[str, Value]:
        values, columns = ffi.new("cubesum_value[]", len(names)), ffi.new("size_t[]", len(names))
        count = ffi.new("size_t *")
        self._call(core.cubesum_session_evaluations, values, table)
        found = dict(zip(names, map(self._field.from_c, values), strict=True))
        self._call(core.cubesum_session_next_evaluations, values, columns, count, table)
        return found | {f"{names[columns[i]]}'": self._field.from_c(values[i]) for i in range(count[0])}
