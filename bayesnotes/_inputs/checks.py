"""Turn what a user passes into float64 arrays, or say what is wrong and how to mend it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import wraps
from numbers import Real
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesnotes._inputs.pandas_labels import rows, same_index

Array = NDArray[np.float64]
Values = float | Array  # one number, or an array of them for a batch
Mask = bool | np.bool_ | NDArray[np.bool_]
Seed = int | np.random.Generator | None
P = ParamSpec("P")
T = TypeVar("T")

MAX_COUNT = 1e12
MAX_SHAPE = 1e13  # room for a prior and several updates at the largest count
SMALLEST, LARGEST = 1e-100, 1e100  # between these, products and ratios cannot overflow
MAX_ELEMENTS = 100_000_000  # 800 MB of float64
BLOCK = 16_384  # rows to work on at once, so that long data need little more memory

IMPROPER = "makes the distribution improper; update it with more varied data, or use a proper prior"

_FEW = 200  # a table this small is converted sooner than its dtypes are listed
_NUMBER = (Real, Decimal, np.bool_)
_MISSING = "is missing; drop or fill the missing values first, for instance with .dropna()"
_TOO_LONG = "has more digits than a float holds; subtract an offset, or round it with float()"
_TEXT = (
    "is not a number; convert it first: read decimal commas with pd.read_csv(..., decimal=','), "
    "and turn words into 0 and 1 with .map({'yes': 1, 'no': 0})"
)


def require(ok: ArrayLike, name: str, values: ArrayLike, remedy: str) -> None:
    """Refuse the first of `values` that is not `ok`, as "name[i] = value <remedy>"."""
    if ok is True or ok is np.True_:  # the commonest case, at a twentieth of the cost
        return
    ok = np.asarray(ok)
    if ok.all():
        return
    index = np.unravel_index(ok.argmin(), ok.shape)
    value = np.broadcast_to(values, ok.shape)[index]
    shown = f"{value:.15g}" if isinstance(value, float) else repr(np.asarray(value).item())
    position = f"[{', '.join(map(str, index))}]" if index else ""
    raise ValueError(f"{name}{position} = {shown} {remedy}")


def numbers(name: str, values: Any, *, infinite: bool = False) -> Array:
    """Convert to float64, refusing text, missing values and, unless allowed, infinities."""
    if isinstance(values, float | int) and abs(values) < 1e300:
        return np.array(float(values))
    try:
        array = _as_array(values)
    except ValueError:
        raise ValueError(f"{name} has rows of unequal length; give each row as many") from None
    is_nested = array.ndim > 1 and isinstance(values, list | tuple)
    if any(hasattr(kind, "compressed") for kind in types_in(values if is_nested else [values])):
        masked = np.ma.getmaskarray(np.ma.asarray(values))
        require(~masked, name, array, "is masked; use .compressed()")
    if array.dtype.kind not in "biuf":
        array = _objects_as_floats(name, array, values)
    if array.dtype.kind in "iu" and array.dtype.itemsize == 8:
        require((array <= 2**53) & (array >= -(2**53)), name, array, _TOO_LONG)
    array = array.astype(np.float64, copy=False)
    if not np.isfinite(array).all():
        require(~np.isnan(array), name, array, _MISSING)
        require(np.isfinite(array) | infinite, name, array, "is infinite; give a finite number")
    return array


def types_in(items: Iterable[Any]) -> set[type]:
    """The types that occur. This is many times quicker than testing each item."""
    return set(map(type, items))


def _as_array(values: Any) -> NDArray[Any]:
    """As np.asarray, but a table of booleans and numbers does not become one of Python objects."""
    if hasattr(type(values), "iloc"):
        if values.ndim == 2 and values.size > _FEW and all(map(_is_numeric, values.dtypes)):
            floats: Array = values.to_numpy(float, na_value=np.nan)
            if floats.min() > -(2**53) and floats.max() < 2**53:  # or an integer may be rounded
                return floats
        values = values.to_numpy()
    return np.asarray(values)


def _is_numeric(dtype: Any) -> bool:
    return (dtype.categories.dtype if hasattr(dtype, "categories") else dtype).kind in "biuf"


def _objects_as_floats(name: str, array: NDArray[Any], values: Any) -> Array:
    if array.dtype.kind == "O" and all(issubclass(t, _NUMBER) for t in types_in(array.flat)):
        with suppress(OverflowError):
            floats = array.astype(np.float64)
            if not (np.abs(floats) >= 2**53).any():
                return floats
    if array.dtype.kind in "cmM":
        raise ValueError(f"{name} holds {array.dtype} values; convert them to real numbers first")
    if isinstance(values, Mapping):
        raise ValueError(f"{name} is a dict, which is not a number; use pd.Series({name})")
    if array.ndim == 0 and np.iterable(values) and not isinstance(values, str | bytes):
        raise ValueError(f"{name} is a {type(values).__name__}, which is not a number; give a list")
    items = np.asarray(values, dtype=object)  # np.asarray alone turns [1, "a"] into two strings
    is_missing = np.vectorize(lambda x: x is None or str(x) == "<NA>", otypes=[bool])
    is_number = np.vectorize(lambda x: isinstance(x, _NUMBER), otypes=[bool])
    require(~is_missing(items), name, items, _MISSING)
    has_text = any(isinstance(item, str) for item in items.flat)
    require(is_number(items), name, items, _TEXT if has_text else "is not a number; give one")
    is_too_long = np.vectorize(lambda x: isinstance(x, int) and abs(x) > 2**53, otypes=[bool])
    require(~is_too_long(items), name, items, _TOO_LONG)
    return array.astype(np.float64)


def positive(name: str, values: ArrayLike) -> Array:
    """Convert to float64 values above zero."""
    array = numbers(name, values)
    require(array > 0, name, array, "is not positive; give a value above 0")
    return array


def non_negative(name: str, values: ArrayLike) -> Array:
    """Convert to float64 values of zero or more."""
    array = numbers(name, values)
    require(array[()] >= 0, name, array, "is negative; give 0 or more")
    return array


def moderate(name: str, values: Array) -> Array:
    """Refuse numbers that are too large to square."""
    small = (values > -LARGEST) & (values < LARGEST)
    require(small, name, values, "is too large to square; rescale it")
    return values


def scale_parameter(name: str, values: ArrayLike, *, improper: float | None = None) -> Array:
    """Convert to positive values that are safe to divide by. `improper` is allowed as well."""
    array = numbers(name, values, infinite=improper == np.inf)
    proper = array if improper is None else np.where(array == improper, 1, array)
    require(proper >= 0, name, array, "is negative, not positive; give a value above 0")
    require(proper > 0, name, array, "is not positive; give a value above 0")
    remedy = "is past the range that is safe in floats; keep it from 1e-100 to 1e100"
    require((proper >= SMALLEST) & (proper <= LARGEST), name, array, remedy)
    return array


def shape_parameter(name: str, values: ArrayLike, *, improper: float | None = 0) -> Array:
    """Convert to shape parameters, which count observations. Zero makes a prior improper."""
    if isinstance(values, float | int) and SMALLEST <= values <= MAX_SHAPE:  # the commonest case
        return np.array(float(values))
    array = scale_parameter(name, values, improper=improper)
    require(array <= MAX_SHAPE, name, array, "is past the limit; keep it to 1e13 or less")
    return array


def noise_shape(alpha: ArrayLike, least: float) -> Array:
    """Convert the shape of a precision's Gamma, which an improper prior takes down to `least`."""
    array = numbers("alpha", alpha)
    remedy = f"is out of range; give a shape above 0 (or down to {least:g} if improper), up to 1e13"
    require((array >= least) & (array <= MAX_SHAPE), "alpha", array, remedy)
    return array


def counts(name: str, values: ArrayLike) -> Array:
    """Convert to whole numbers from 0 to `MAX_COUNT`, held as float64."""
    array = numbers(name, values)
    value = array[()]  # a single number compares faster outside its array
    require(value >= 0, name, array, "is negative; a count is 0 or more")
    require(value == np.floor(value), name, array, "is not whole; give a count, not a proportion")
    require(value <= MAX_COUNT, name, array, "is past the limit; keep counts to 1e12 or less")
    return array


def sample(name: str, values: ArrayLike) -> Array:
    """Convert to one sample: a flat array. A single number or a single column will do."""
    array = numbers(name, values)
    if array.ndim > 1 and array.shape[1:] != (1,):
        raise ValueError(f"{name} has shape {array.shape}; give one sample, such as one column")
    return array.reshape(-1)


def successes_and_trials(
    data: ArrayLike | None, successes: ArrayLike | None, trials: ArrayLike | None
) -> tuple[Array, Array]:
    """Count successes and trials, from one sample of 0s and 1s or else from totals."""
    if data is not None and successes is None and trials is None:
        outcomes = sample("data", data)
        remedy = "is not 0 or 1; for totals, give successes= and trials="
        require((outcomes == 0) | (outcomes == 1), "data", outcomes, remedy)
        ones: Any = outcomes.sum()  # a numpy scalar, which serves as an array of no axes
        return ones, np.array(float(len(outcomes)))[()]
    if data is not None or successes is None or trials is None:
        raise ValueError("give either data, of 0s and 1s, or both successes= and trials=")
    k, n = counts("successes", successes)[()], counts("trials", trials)[()]
    common_shape(successes=k.shape, trials=n.shape)
    same_index(successes=successes, trials=trials)
    require(k <= n, "successes", k, "is more than trials; count failures in trials too")
    return k, n


def totals_by_name(method: Callable[P, T]) -> Callable[P, T]:
    """Explain why `update(47, 100)` will not do, which Python's own error does not."""

    @wraps(method)
    def explained(*unnamed: P.args, **named: P.kwargs) -> T:
        if len(unnamed) > method.__code__.co_argcount:
            raise TypeError(
                "totals need their names, so that they cannot be swapped; write "
                "successes=47, trials=100, or give one list of 0s and 1s"
            )
        return method(*unnamed, **named)

    return explained


def sample_with(data: ArrayLike, name: str, values: ArrayLike) -> tuple[Array, Array]:
    """Convert one sample, and a positive value for each observation or one for them all."""
    x, array = moderate("data", sample("data", data)), scale_parameter(name, values)
    if array.ndim:
        array = sample(name, array)
        if len(array) != len(x):
            raise ValueError(
                f"{name} has length {len(array)} and data has length {len(x)}; "
                "give one number, or one for each observation"
            )
    same_index(data=rows(data), **{name: rows(values)})
    return x, np.broadcast_to(array, x.shape)


def counts_and_exposures(data: ArrayLike, exposure: ArrayLike) -> tuple[Array, Array]:
    """Convert one sample of counts, and the exposure of each."""
    x, exposures = sample_with(data, "exposure", exposure)
    return counts("data", x), exposures


def probabilities(name: str, values: ArrayLike) -> Array:
    """Convert to probabilities that sum to 1 along the last axis."""
    array = np.atleast_1d(non_negative(name, values))
    total, is_single = array.sum(-1), np.asarray(values).dtype == np.float32
    close = abs(total - 1) < (1e-6 if is_single else 1e-9)
    require(close, f"the sum of {name}", total, "is not 1; divide by the sum")
    # Large counts would magnify a sum of 0.9999999999. Dividing cannot mend mere rounding.
    return array / np.where(abs(total - 1) > 1e-15, total, 1)[..., None]


def common_shape(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    """Broadcast the shapes of named arguments, if they agree and the result fits in memory."""
    if not any(shapes.values()):
        return ()
    try:
        shape = np.broadcast_shapes(*shapes.values())
    except ValueError:
        described = " and ".join(f"{name} has shape {shape}" for name, shape in shapes.items())
        raise ValueError(f"{described}; make them equal, or use [:, None] for all pairs") from None
    fits_in_memory(" by ".join(shapes), shape)
    return shape


def whole_number(name: str, value: ArrayLike, *, at_least: int = 1) -> int:
    """Convert a size, such as a number of draws, to an int."""
    count = counts(name, value)
    if count.ndim or count < at_least:
        raise ValueError(f"{name} = {value!r} will not do; give one number, {at_least} or more")
    return int(count)


def fraction(name: str, value: ArrayLike) -> float:
    """Convert to one number strictly between 0 and 1."""
    share = numbers(name, value)
    if share.ndim or not 0 < share < 1:
        raise ValueError(f"{name} = {value!r} will not do; give one number in (0, 1), such as 0.95")
    return float(share)


def generator(rng: Seed) -> np.random.Generator:
    """Convert a seed to a random generator. A generator comes back as it is."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(f"rng = {rng!r} is no seed; give 0, 1, 2, ... or a Generator") from None


def fits_in_memory(name: str, shape: Sequence[int]) -> None:
    """Refuse to build an array of this shape if it would pass `MAX_ELEMENTS`."""
    if (size := math.prod(shape)) > MAX_ELEMENTS:
        raise ValueError(
            f"{name} = {' x '.join(f'{length:,}' for length in shape)} asks for {size:,} numbers, "
            f"past the limit of {MAX_ELEMENTS:,}; ask for fewer, or work in pieces"
        )


def blocks(length: int) -> Iterator[slice]:
    """Cut a long axis into slices of `BLOCK` rows."""
    return (slice(start, start + BLOCK) for start in range(0, length, BLOCK))
