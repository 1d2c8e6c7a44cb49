"""Tell the edge of a density's support from a place where only its arithmetic fails.

Both give NaN or -inf. But `y * log(q) + (1 - y) * log(1 - q)` is NaN as soon as q rounds to 1,
and to stop there would cut off real probability in silence.
"""

import contextlib
import io
import re
import sys
import warnings
from collections.abc import Callable

import numpy as np

from bayesnotes._inputs.checks import Array
from bayesnotes._inputs.names import Names, parameter_label
from bayesnotes._results import brief_point

Function = Callable[[Array], Array]  # points (m, d) to log densities (m,), with NaN left in

TOLERATED = 5e-4  # of all jumps; about this many are stopped by an edge that cuts off 0.1%
MAX_LINES = 128
CLIFF = 100  # so far below the typical points, a penalty such as -1e10 acts as -inf does
_ZERO_TIMES_INF = "invalid value encountered in multiply"
_LARGEST_GAMMA = 171.6243769563027  # past this, scipy's gamma overflows without a word

STABLE_FORMS = (
    "stay on the log scale: scipy.special.log_expit(z) and log_expit(-z) for log(q) and "
    "log(1 - q), xlogy(y, q) for y * log(q), np.logaddexp(0, z) for log(1 + exp(z)), gammaln for "
    "log(gamma), and a sum of logpdf for the log of a pdf or a product"
)


def refuse_false_edge(name: str, log_f: Function, starts: Array, ends: Array, names: Names) -> None:
    """Refuse if too many jumps from typical points are stopped by failed arithmetic alone."""
    log_f = _without_penalties(log_f, log_f(starts[:MAX_LINES]).min() - CLIFF)
    jumps, heights = len(starts), log_f(ends)
    starts, ends = starts[~np.isfinite(heights)], ends[~np.isfinite(heights)]
    if len(ends) == 0:
        return
    said = complaints(log_f, ends)
    if not (
        np.isnan(heights).any()
        or re.search("overflow|by zero", said)
        or _passes_largest_gamma(starts, ends)
        or _is_finite_with_more_digits(log_f, ends[:MAX_LINES]).any()
    ):
        return  # every -inf was written on purpose
    if not re.search("invalid value .* (power|sqrt)", said):  # x**1.5 may have meant |x|**1.5
        ends = _kept_in_natural_range(log_f, starts, ends)
    stopped = np.flatnonzero(~np.isfinite(log_f(ends)))
    if len(stopped) == 0:
        return
    starts, ends = starts[stopped[:MAX_LINES]], ends[stopped[:MAX_LINES]]
    inside, outside = _either_side_of_edge(log_f, starts, ends)
    at_edge = log_f(inside)
    # Towards a true edge, such as that of k * log(p), the log density never levels off.
    is_level = np.abs(at_edge - log_f(inside + 1e-6 * (starts - inside))) < 0.05
    # Each jump counts by the chance that Metropolis would have accepted it as far as the edge.
    chances = np.exp(np.minimum(at_edge - log_f(starts), 0)) * len(stopped) / len(starts) / jumps
    lost = 0.0
    for i in np.flatnonzero(is_level & (chances > TOLERATED / MAX_LINES / 10)):
        if fault := _fault(log_f, inside[i], outside[i], ends[i] - starts[i]):
            lost += chances[i]
            if lost > TOLERATED:
                raise ValueError(
                    f"{name} {fault} just beyond {brief_point(inside[i], names)}, where the "
                    "density is still high. Either the arithmetic fails there and cuts off real "
                    "probability, or the support ends there and must say so. For the first, "
                    f"{STABLE_FORMS}; or add a little to the diagonal of a covariance matrix. For "
                    "the second, use np.where(inside, value, -np.inf), and take no log of 0 in "
                    "value"
                )


def refuse_lost_edge(name: str, log_f: Function, draws: Array, names: Names) -> None:
    """Refuse draws beyond 0 or 1, if the density vanishes there and then starts again.

    That is the mark of a sum that skips NaN: past the edge, the likelihood has no terms left.
    """
    low, high = draws.min(axis=0), draws.max(axis=0)
    reach = 3 * (high - low)
    for edge, outwards, is_passed in (
        (0, -1, (low < 0) & (high + reach > 0)),
        (1, 1, (high > 1) & (low - reach < 1)),
    ):
        for j in np.flatnonzero(is_passed).tolist():
            furthest = draws[(outwards * draws[:, j]).argmax()]
            line = np.tile(furthest, (4, 1))
            line[:, j] = edge + outwards * np.array([-1e-7, -1e-14, 1e-14, 1e-7])
            near, nearest, beyond, further = log_f(line)
            if nearest < min(near, beyond) - 8 and abs(further - beyond) < 0.01:
                raise ValueError(
                    f"{name} falls to -inf as {parameter_label(names, j)} nears {edge}, yet is "
                    f"finite beyond, where there are draws such as {brief_point(furthest, names)}. "
                    "A sum in pandas, like np.nansum, skips NaN, which makes invalid values look "
                    "likely: use .to_numpy(dtype=float) and .sum(), and give -np.inf outside the "
                    "support"
                )


def refuse_filled_nan(name: str, log_f: Function, start: Array, draw: Array, names: Names) -> None:
    """Refuse if the density leaps where 0 * log(0) begins, on the way from `start` to `draw`.

    To skip that one term is harmless, but `np.nan_to_num` of the sum makes the likelihood 1.
    """

    def fails(point: Array) -> bool:
        said = complaints(log_f, point[None])
        return _ZERO_TIMES_INF in said and "by zero" in said

    if not fails(draw):
        return
    if fails(start) and fails(start := np.zeros_like(start)):
        return
    for _ in range(2000):  # with no prior, the draws may have run off as far as floats go
        middle = (start + draw) / 2
        start, draw = (start, middle) if fails(middle) else (middle, draw)
        if np.allclose(start, draw, rtol=1e-10, atol=0):
            break
    before, after = log_f(start[None])[0], log_f(draw[None])[0]
    if after > before + 1 > -np.inf:
        raise ValueError(
            f"{name} leaps from {before:.4g} to {after:.4g} just beyond "
            f"{brief_point(start, names)}, where it replaces the NaN of 0 * log(0) by a number, "
            f"as np.nan_to_num does; {STABLE_FORMS}"
        )


def complaints(log_f: Function, points: Array) -> str:
    """What numpy and scipy have to say about the arithmetic at these points, a line for each."""
    log = io.StringIO()
    with (
        np.errstate(all="log", under="ignore", call=log),
        warnings.catch_warnings(record=True) as w,
    ):
        if special := sys.modules.get("scipy.special"):  # slow to import, and silent unless asked
            warnings.simplefilter("always", special.SpecialFunctionWarning)
            with special.errstate(singular="warn"):
                log_f(points)
        else:
            log_f(points)
    return log.getvalue().replace("Warning: ", "") + "".join({f"{x.message}\n" for x in w})


def _without_penalties(log_f: Function, floor: float) -> Function:
    def floored(points: Array) -> Array:
        values = log_f(points)
        return np.where(values < floor, -np.inf, values)

    return floored


def _passes_largest_gamma(starts: Array, ends: Array) -> bool:
    """Whether a shape parameter, or its log, leaves the range of the gamma function."""
    limits = _LARGEST_GAMMA, np.log(_LARGEST_GAMMA)
    return any(((starts < limit) & (limit < ends)).any() for limit in limits)


def _is_finite_with_more_digits(log_f: Function, points: Array) -> Array:
    """Long doubles move a false edge and leave a true one. Some systems have none."""
    with contextlib.suppress(Exception):  # compiled code refuses them, each library in its own way
        return np.asarray(np.isfinite(log_f(points.astype(np.longdouble))))
    return np.zeros(len(points))


def _kept_in_natural_range(log_f: Function, starts: Array, ends: Array) -> Array:
    """Stop jumps short of an edge at exactly 0 or 1, as in 0 * log(p). Rounding makes none."""
    least, most = starts.min(axis=0), starts.max(axis=0)

    def clipped(margin: float) -> Array:
        low = np.where(least > 0, margin * least, -np.inf)
        return np.asarray(ends.clip(low, np.where(most < 1, 1 - margin, np.inf)))

    return np.where(np.isfinite(log_f(clipped(-1e-12)))[:, None], ends, clipped(1e-12))


def _either_side_of_edge(log_f: Function, inside: Array, outside: Array) -> tuple[Array, Array]:
    for _ in range(45):
        middle = (inside + outside) / 2
        is_in = np.isfinite(log_f(middle))[:, None]
        inside, outside = np.where(is_in, middle, inside), np.where(is_in, outside, middle)
    return inside, outside


def _fault(log_f: Function, inside: Array, outside: Array, jump: Array) -> str:
    """Say what went wrong between two neighbouring points, or nothing if the edge is meant."""
    outside = outside + 1e-9 * jump  # a single point may be rounded otherwise than a batch
    if _ends_a_simplex(inside):
        return ""
    if np.isnan(log_f(outside[None])[0]):
        return "is NaN"
    safe = inside - 1e-9 * jump
    before, after = (complaints(log_f, point[None]) for point in (safe, outside))
    if after.count("overflow") > before.count("overflow") or _passes_largest_gamma(safe, outside):
        return "overflows to -inf"
    if "by zero" in after:  # which may be meant, as in the log of an indicator
        if after.count(_ZERO_TIMES_INF) > before.count(_ZERO_TIMES_INF):
            return "turns the NaN of 0 * log(0) into -inf or a penalty"
        if _falls_in_steps_of_rounding(log_f, inside, jump):
            return "rounds to log(0) = -inf"
    further = (outside + 1e-3 * jump)[None]
    if _is_finite_with_more_digits(log_f, further)[0] and not np.isfinite(log_f(further)[0]):
        return "is -inf only through overflow or rounding"
    return ""


def _ends_a_simplex(point: Array) -> bool:
    """Whether neighbouring probabilities sum to 1, as at the edge of 0 * log(1 - p - q)."""
    totals = np.append(0, np.where((point > 0) & (point < 1 - 1e-9), point, 2).cumsum())
    return bool((abs(totals[:, None] - totals - 1) < 1e-11).any())


def _falls_in_steps_of_rounding(log_f: Function, inside: Array, jump: Array) -> bool:
    """A number that rounds to 0 is first two units in the last place, and then one."""
    rises = np.diff(log_f(inside - np.geomspace(1e-4, 8, 256)[:, None] * jump))
    neighbours = np.array([rises[:-2], rises[2:]])
    steps = (rises[1:-1] - neighbours.mean(axis=0))[rises[1:-1] - neighbours.max(axis=0) > 0.4]
    halvings = steps[:1] / np.log(2)
    return bool((abs(halvings - halvings.round()) < 0.05).any())
