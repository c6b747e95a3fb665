"""An object of the library that goes on reading a job's arrays."""

import weakref
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, NoReturn

from ._job import Job
from ._library import Handle, call

if TYPE_CHECKING:
    from typing_extensions import Self


class Borrower:
    """It keeps the arrays and the context alive, and closes before that context does."""

    def __init__(
        self, kind: str, cleanup: ExitStack, job: Job, create: Callable[..., int], *arguments: object
    ) -> None:
        """Collective. Takes over what `cleanup` would close."""
        self._handle, self._engine = Handle(kind), job.engine
        # The callback holds the job, and so the arrays and the context, until the object is destroyed.
        cleanup.callback(lambda handle: job.engine.close_borrower(handle), self._handle)
        with job.engine.lock:
            job.engine.borrowers.add(self._handle)
            job.run(create, self._handle.out, *arguments)
        self._close = weakref.finalize(self, cleanup.pop_all().close)

    def _call(self, function: Callable[..., int], *arguments: object) -> None:
        with self._engine.lock:
            call(function, self._handle.pointer, *arguments)

    def close(self) -> None:
        """Frees its memory and lets go of the arrays. A second call does nothing."""
        self._close()

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")
