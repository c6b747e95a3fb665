"""The library's Fiat-Shamir transcript."""

import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Bytes, byte_string, choice, instance, is_list, listed, unsigned
from ._columns import read_block
from ._errors import Invalid, at
from ._field import Field, FieldLike, Value, field_given
from ._library import SPONGES, CData, Handle, call, core, ffi
from ._sources import canonical_words
from ._statement import Columns

SPONGE_BYTES = 64  # in any field


def _words(field: Field, item: Any) -> NDArray[Any]:
    if isinstance(item, Bytes):
        if len(digest := byte_string(item)) != core.CUBESUM_DIGEST_BYTES:
            raise Invalid(
                f"has {len(digest)} bytes, and a digest has {core.CUBESUM_DIGEST_BYTES}; hash it first"
            )
        return np.frombuffer(digest, "<u2")
    if isinstance(item, Value):
        return np.array(field(item), np.uint64)
    if is_list(item) and not isinstance(item, np.ndarray):
        return np.concatenate([np.empty(0, np.uint64), *(_words(field, part) for part in item)])
    if isinstance(item, Columns) or getattr(item, "ndim", 0) > 0:
        return canonical_words(read_block("array", item, field), field).ravel()
    return np.array([field.element(item)], np.uint64)


@dataclass(frozen=True, kw_only=True)
class SpongeState:
    """All that a transcript remembers. It has 16 words, or 8 in Goldilocks, and its rate is half of that."""

    words: Sequence[int]  # below p
    pending: int  # inputs since the last permutation, which are the first words; below the rate
    available: int  # outputs that are left, at most the rate. It has no effect beside pending inputs


def _state_to_c(state: SpongeState, width: int) -> CData:
    made = ffi.new("cubesum_sponge_state *")
    with at("words"):
        if len(words := listed(state.words)) != width:
            raise Invalid(f"are {len(words)}, and the sponge has {width}")
        made.words = [unsigned(word, 64) for word in words]
    with at("pending"):
        made.pending = unsigned(state.pending, 32)
    with at("available"):
        made.available = unsigned(state.available, 32)
    return made


class Transcript:
    """A Poseidon2 duplex sponge, bit for bit Plonky3's DuplexChallenger.

    The "legacy" sponge is that of Plonky3 0.4.3, in which messages of different lengths can collide.
    """

    def __init__(self, field: FieldLike, *, sponge: Literal["default", "legacy"] = "default") -> None:
        self._field, self._handle = field_given(field), Handle("transcript")
        self._width = SPONGE_BYTES // self._field.word_bytes
        self._lock = threading.RLock()  # cffi lets go of the GIL during a call
        with at("sponge"):
            number = choice(sponge, SPONGES)
        call(core.cubesum_transcript_create, self._handle.out, self._field.number, number)
        weakref.finalize(self, self._handle.close)

    def _call(self, function: Callable[..., int], *arguments: object) -> None:
        with self._lock:
            call(function, self._handle.pointer, *arguments)

    @property
    def state(self) -> SpongeState:
        """Assign it to go on from another sponge of this field and kind. A bad one changes nothing."""
        with self._lock:
            found = core.cubesum_transcript_state(self._handle.pointer)
        words = tuple(found.words)[: self._width]
        return SpongeState(words=words, pending=found.pending, available=found.available)

    @state.setter
    def state(self, state: SpongeState) -> None:
        with at("state"):
            self._call(
                core.cubesum_transcript_set_state, _state_to_c(instance(state, SpongeState), self._width)
            )

    def observe(self, *items: Value | ArrayLike | Columns | Bytes) -> "Transcript":
        """Takes in integers, values, digests of 32 bytes, arrays, and lists of those; none, if one is bad.

        An integer is one base element, a value its coefficients, and an array its cells row after row.
        No length is observed, so your protocol must fix each one, or observe it. Returns the transcript.
        """
        words = _words(self._field, items)
        self._call(core.cubesum_transcript_observe, ffi.from_buffer("uint64_t[]", words), len(words))
        return self

    def sample(self) -> Value:
        """Draws a challenge from the extension."""
        with self._lock:
            return self._field.from_c(core.cubesum_transcript_sample_value(self._handle.pointer))

    def sample_point(self, variables: int) -> list[Value]:
        """Draws so many challenges."""
        with at("variables"), self._lock:
            return [self.sample() for _ in range(unsigned(variables, 32))]

    def sample_base(self) -> int:
        """Draws a base element, which is too small for a sumcheck's challenge."""
        with self._lock:
            return int(core.cubesum_transcript_sample(self._handle.pointer))

    def sample_bits(self, bits: int) -> int:
        """Draws a base element, and keeps its low bits."""
        return self._number(core.cubesum_transcript_sample_bits, bits)

    def grind(self, bits: int) -> int:
        """Does a proof of work, advances as `check_nonce` does, and returns the least nonce that passes."""
        return self._number(core.cubesum_transcript_grind, bits)

    def check_nonce(self, bits: int, nonce: int) -> None:
        """Raises Rejected unless the nonce is a proof of work of so many bits."""
        with at("bits"):
            bits = unsigned(bits, 32)
        with at("nonce"):
            nonce = unsigned(nonce, 64)
        self._call(core.cubesum_transcript_check_witness, bits, nonce)

    def _number(self, function: Callable[..., int], bits: int) -> int:
        number = ffi.new("uint64_t *")
        with at("bits"):
            self._call(function, number, unsigned(bits, 32))
        return int(number[0])

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Transcript cannot be copied or pickled")


@contextmanager
def lent(transcript: Transcript | None) -> Iterator[CData]:
    """For a call of the library, which takes NULL for a new one."""
    if transcript is None:
        yield ffi.NULL
        return
    with at("transcript"):
        instance(transcript, Transcript)
    with transcript._lock:
        yield transcript._handle.pointer
