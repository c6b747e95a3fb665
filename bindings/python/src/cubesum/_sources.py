"""Making a cubesum_source of a rank's rows. Of device arrays, only Boolean ones are converted."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import Block
from ._devices import downloaded, empty_beside, is_on_device, wait_for
from ._errors import Invalid
from ._field import Field
from ._layout import Layout
from ._library import FORMS, CData, core, sized
from ._shard import all_rows, table_row
from ._statement import Random

HOST, DEVICE = core.CUBESUM_HOST, core.CUBESUM_DEVICE
MISSING = "is masked or missing; fill it in, or drop the row"


def origin_of(array: object) -> int:
    return int(DEVICE if is_on_device(array) else HOST)


class Source:
    """`struct` points into `array`, so this must outlive the library's use of it."""

    def __init__(self, block: Block, array: Any, shard: CData, field: Field) -> None:
        self._block, self._shard, self._field = block, shard, field
        self.struct = sized(
            "cubesum_source", type=block.type, form=block.form, columns=len(block.column_names)
        )
        if isinstance(block.given, Random):
            self.struct.origin, self.struct.seed = core.CUBESUM_RANDOM, block.given.seed
            return
        self.array = self._device_words(array) if is_on_device(array) else self._host_words(array)
        self.struct.origin, self.struct.rows = origin_of(self.array), array.shape[0]
        for member, value in Layout(self.array, block.is_ext).members.items():
            setattr(self.struct, member, value)

    def _host_words(self, array: NDArray[Any]) -> NDArray[Any]:
        field, word = self._field, np.dtype(f"u{self._field.word_bytes}")
        self._refuse_missing(array)
        array = np.asarray(array)
        if array.dtype.kind == "O":
            return self._objects_as_words(array, word)
        if array.size == 0:  # of any dtype, as NumPy and data frames make floats of no numbers
            return np.empty(array.shape, word)
        if array.dtype.kind not in "iub":
            raise Invalid(f"holds {array.dtype}, not integers")
        least = int(array.min()) if array.dtype.kind == "i" else 0
        self._check_magnitude(array, least)
        self._check_magnitude(array, int(array.max()))
        layout = Layout(array, self._block.is_ext)
        if least >= 0 and layout.holds_words(field) and layout.is_walkable(field):
            return array
        words = array.astype(word, order="C" if self._block.is_ext else "K")
        if least < 0:  # the cast has wrapped those, and adding p wraps them back
            np.add(words, word.type(field.modulus), out=words, where=array < 0)
        return words

    def _refuse_missing(self, array: NDArray[Any]) -> None:
        """Data frames hand over integers with a gap as floats, with NaN in it."""
        missing = np.ma.getmask(array) if array.dtype.names is None else np.ma.nomask
        if array.dtype.kind == "f":
            missing = missing | np.isnan(np.asarray(array))
        if missing.any():
            raise Invalid(f"{self._place(array, int(missing.argmax()))}: {MISSING}")

    def _objects_as_words(self, array: NDArray[Any], word: np.dtype[Any]) -> NDArray[Any]:
        elements: list[int] = []
        try:
            for item in array.flat:
                if item is None or (isinstance(item, np.ndarray) and np.ma.is_masked(item)):
                    raise Invalid(MISSING)
                elements.append(int(item) if isinstance(item, bool | np.bool_) else self._field.element(item))
        except Invalid as error:
            raise Invalid(f"{self._place(array, len(elements))}: {error}") from None
        return np.array(elements, word).reshape(array.shape)

    def _device_words(self, array: Any) -> Any:
        field, is_ext = self._field, self._block.is_ext
        if Layout(array, is_ext).dtype.kind == "b":
            flags, array = array, empty_beside(array, tuple(array.shape), f"int{8 * field.word_bytes}")
            array[...] = flags
        layout = Layout(array, is_ext)
        is_int64 = layout.dtype == np.dtype("<i8")
        # The low half of an int64 is a word, but such halves are not adjacent as coefficients must be.
        if not (layout.holds_words(field) or (is_int64 and not is_ext)):
            bits = 8 * field.word_bytes
            raise Invalid(f"holds {layout.dtype} on a GPU; convert it to int{bits} or uint{bits}")
        if array.shape[0] == 0:
            return array
        if not layout.is_walkable(field):
            raise Invalid("has strides that cannot be read in place on a GPU; make it contiguous")
        if is_int64:
            self._check_int64(array)
        wait_for(array)
        return array

    def _check_int64(self, array: Any) -> None:
        """The library checks words, but cannot tell a negative int64 or a large one from another value."""
        # PyTorch's min and max copy a strided tensor, and its amin and amax do not.
        least = int(getattr(array, "amin", array.min)())
        if least < 0:
            remedy = "view it as uint64 if it holds words" if self._field.word_bytes == 8 else "take it mod p"
            raise Invalid(f"{self._place_of(array, least)}: {least} is negative, and on a GPU; {remedy}")
        if self._field.word_bytes < 8:
            self._check_magnitude(array, int(getattr(array, "amax", array.max)()))

    def _check_magnitude(self, array: Any, extreme: int) -> None:
        try:
            self._field.element(extreme)
        except Invalid as error:
            raise Invalid(f"{self._place_of(array, extreme)}: {error}") from None

    def _place_of(self, array: Any, number: int) -> str:
        matches = (array == number).reshape(-1) * 1  # PyTorch has no argmax of bools
        return self._place(array, int(matches.argmax()))

    def _place(self, array: Any, flat_index: int) -> str:
        row, rest = divmod(flat_index, math.prod(array.shape[1:]))
        column = self._block.column_names[rest // self._field.degree if self._block.is_ext else rest]
        return f"row {table_row(self._shard, row)}, column {column}"


def canonical_words(block: Block, field: Field) -> NDArray[Any]:
    """All rows of the block's array, checked, on the host, and with an axis of columns."""
    if block.rows is None:
        raise Invalid(f"must be an array, not a {type(block.given).__name__}")
    shard = all_rows(block.rows)
    words: NDArray[Any] = Source(block, block.array, shard, field).array
    if is_on_device(words):  # only the library would check these against p
        words = downloaded(words)
        words = Source(block, words.view(f"u{words.itemsize}"), shard, field).array
    if FORMS[block.form] == "montgomery":
        if not core.cubesum_field_describe(field.number).has_montgomery_form:
            raise Invalid(f"{field.name} has no Montgomery form")
        words = words.astype(np.uint64) * pow(1 << 32, -1, field.modulus) % field.modulus
    words = words.astype(f"u{field.word_bytes}", copy=False)
    return words if block.column_axis else words[:, np.newaxis]
