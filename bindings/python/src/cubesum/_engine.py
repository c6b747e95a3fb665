"""A cubesum_context with its communicator, what borrows it, and the lock that guards them all."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ._errors import Error, Failed
from ._library import CData, Handle, call, core, ffi, status_of

_GOODBYE = "a rank has closed its context"


class Engine:
    def __init__(self) -> None:
        self.lock = threading.RLock()  # cffi lets go of the GIL during a call
        self.comm = Handle("comm")
        self.context = Handle("context")
        self.borrowers: set[Handle] = set()  # sessions and commitments

    @contextmanager
    def _listening(self) -> Iterator[None]:
        """Holds the lock for a call. All ranks hear a goodbye in the same agreement, and close together."""
        with self.lock:
            try:
                yield
            except Failed as failure:
                if failure.shared and str(failure).startswith(_GOODBYE):
                    failure.shared = False
                    self._destroy()
                raise

    def call(self, function: Callable[..., int], *arguments: object) -> None:
        with self._listening():
            call(function, self.context.pointer, *arguments)

    def rows(self, order: int, height: int, slabs: int | None = None) -> CData:
        """With `slabs`, those of a commitment."""
        shard = ffi.new("cubesum_rows *")
        if slabs is None:
            self.call(core.cubesum_context_rows, shard, order, height)
        else:
            self.call(core.cubesum_slab_rows, shard, order, height, slabs)
        return shard

    def folded_rows(self, order: int, height: int, bound: int) -> CData:
        shard = ffi.new("cubesum_rows *")
        self.call(core.cubesum_folded_rows, shard, order, height, 0, bound)
        return shard

    def agree(self, failure: BaseException | None = None) -> None:
        """Collective. Raises the error of the lowest rank that has one."""
        error = ffi.new("cubesum_error *")
        if failure is not None:
            message = str(failure) if isinstance(failure, Error) else repr(failure)
            error.status = status_of(failure)
            error.message = message.encode(errors="replace")[: len(error.message) - 1]
        with self._listening():
            if self.comm.is_open:
                call(core.cubesum_comm_agree, self.comm.pointer, error.status, error=error)

    @contextmanager
    def telling_peers(self) -> Iterator[None]:
        """If the block fails, the other ranks get its error from the collective call that follows it."""
        try:
            yield
        except Error as failure:
            try:
                self.agree(failure)
            except Error as agreed:
                raise agreed from None
            raise
        except Exception as failure:
            with suppress(Error):
                self.agree(failure)
            raise

    def close_borrower(self, borrower: Handle) -> None:
        with self.lock:
            self.borrowers.discard(borrower)
            borrower.close()

    def close(self) -> None:
        """Says goodbye first, or ranks that are in a call would wait the whole timeout for this one."""
        with self.lock:
            while self.comm.is_open:
                try:
                    self.agree(Failed(_GOODBYE))
                except Error as heard:
                    if not heard.shared:  # else a lower rank's error took its place, so say it again
                        break
            self._destroy()

    def _destroy(self) -> None:
        while self.borrowers:
            self.borrowers.pop().close()
        self.context.close()
        self.comm.close()
