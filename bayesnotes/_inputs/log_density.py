"""The contract for a user's log density: points of shape (..., d) in, values (...) out."""

import contextlib
import re
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from bayesnotes._inputs.checks import Array
from bayesnotes._inputs.false_edges import (
    CLIFF,
    STABLE_FORMS,
    Function,
    complaints,
    refuse_false_edge,
    refuse_filled_nan,
    refuse_lost_edge,
)
from bayesnotes._inputs.names import Names
from bayesnotes._results import brief_point, warn

LogDensity = Callable[[Array], ArrayLike]

BATCH = 4096  # points per call: a likelihood often builds a table of points by observations
PROBE_BATCH = 64  # so that checks need little more memory than a sampler's chains

_REMEDY = (
    "it must take an array whose last axis is the parameters and return one value per point: "
    "index with p[..., 0], sum with .sum(axis=-1), use np.log and np.where for math.log and if, "
    "and turn pandas data into arrays with .to_numpy(dtype=float). A function f of one point "
    "will do, slowly, as lambda p: np.apply_along_axis(f, -1, p)"
)


def retry_in_halves(compute: Function, points: Array, one_value: tuple[int, ...] = ()) -> Array:
    """Compute a batch in which a matrix could not be factorised, with NaN at the points to blame.

    A search tries points so wild that a sound covariance matrix rounds to a singular one. numpy
    then raises an error for the whole batch, where other failed arithmetic gives NaN at one point.
    """
    if len(points) == 1:
        return np.full((1, *one_value), np.nan)
    return np.concatenate([compute(half) for half in np.array_split(points, 2)])


class CheckedDensity:
    """A user's function of points (m, d), once it has shown that it keeps them apart.

    `near` holds one or more points, of shape (d,) or (m, d), at which to try it. Messages call
    the function `name`, and its parameters `names`.
    Outside the support the result is -inf, also where the function says NaN; whoever makes draws
    must `review` them, to learn if that was safe. `evaluations` counts the points at which the
    function has been computed, reviews aside.
    """

    batch = BATCH  # a caller may lower it, so that the function's tables stay in the cache

    def __init__(
        self, function: LogDensity, near: Array, name: str = "log_density", names: Names = None
    ) -> None:
        self.function, self.name, self.names, self.evaluations = function, name, names, 0
        self.highest, self.has_met_an_edge = -np.inf, False
        self._failure: ValueError | None = None
        # d + 2 points, so that a function that mixes up the two axes cannot get the shape right.
        d = near.shape[-1]
        trial = np.resize(near, (d + 2, d))
        if (trial[0] == trial[-1]).all():
            nudges = 1e-3 * np.arange(d + 2)[:, None]
            trial = trial * (1 - nudges) + 1e-6 * nudges
            trial[-1] += 0.01  # near 0, a term that sums over the points would be too small to see
        together = self._evaluate(trial)
        if self._failure and together.max() == -np.inf:
            raise self._failure
        for i in (0, -1):
            self._same_alone(trial[i], together[i])
        self.first_point, self.good_point = trial[0], trial[together.argmax()]

    def __call__(self, points: Array) -> Array:
        values = np.empty(len(points))
        for first in range(0, len(points), self.batch):
            batch = slice(first, first + self.batch)
            values[batch] = self._evaluate(points[batch])
            self.highest = max(self.highest, values[batch].max())
            if values[batch].min() > self.highest - CLIFF:
                continue
            self.has_met_an_edge = True
            if len(points) > 1 and values[batch].max() == -np.inf:
                # After `if (p < 0).any()`, one point outside the support takes the rest with it.
                among_them = self._evaluate(np.vstack([self.good_point, points[batch]]))[0]
                self._same_alone(self.good_point, among_them)
            if (poles := points[batch][values[batch] == np.inf]).size:
                raise ValueError(
                    f"{self.name} is infinite at {brief_point(poles[0], self.names)}, so it has no "
                    "proper mode; check its sign, and put a bounded parameter on a log or logit "
                    f"scale. If it overflows, {STABLE_FORMS}"
                )
        return values

    def at_start(self, points: Array) -> Array:
        """Evaluate the points that a search or a chain starts from."""
        values = self(points)
        if values.min() == -np.inf:
            raise ValueError(
                f"start = {brief_point(points[values.argmin()], self.names)} has log density -inf "
                "or NaN; start inside the support, check the data for missing values, and "
                f"{STABLE_FORMS}"
            )
        return values

    def review(self, draws: Array, log_prior: LogDensity | None = None) -> None:
        """Look for faults that show only among the final `draws` (S, d), and at edges near them.

        A likelihood needs its `log_prior`.
        """
        rng = np.random.default_rng(0)  # the user's random numbers are left alone
        with np.errstate(all="ignore"):
            refuse_lost_edge(self.name, self._with_prior(log_prior), draws, self.names)
        self.check_arithmetic(draws[rng.integers(len(draws), size=512)])
        if self.has_met_an_edge:
            starts, a, b = draws[rng.integers(len(draws), size=(3, BATCH))]
            self.check_edges(starts, starts + (a - b) / np.sqrt(2), log_prior)

    def check_independence(self, points: Array) -> None:
        """Refuse if the first point's value depends on the others, as the start may not show."""
        counted = self.evaluations
        self._same_alone(points[0], self._evaluate(points)[0], tolerance=0.01)
        self.evaluations = counted

    def check_arithmetic(self, points: Array) -> None:
        """At points that a result rests on, refuse a mixing of points, and warn of hidden NaN."""
        self.check_independence(points[:PROBE_BATCH])
        if invalid := re.search("(?m)^invalid value.*", complaints(self.probe, points)):
            with np.errstate(all="ignore"):
                highest = points[np.fmax(self.probe(points), -np.inf).argmax()]
                refuse_filled_nan(self.name, self.probe, self.first_point, highest, self.names)
            warn(
                f"{self.name} makes NaN and then drops it, at points that the result rests on "
                f"(numpy says: {invalid[0]}). The sums of pandas skip NaN, which makes impossible "
                "values look likely: use .to_numpy(dtype=float), and give -np.inf outside the "
                "support. If np.where discards the NaN on purpose, compute it under "
                "np.errstate(invalid='ignore')"
            )

    def check_edges(self, starts: Array, ends: Array, log_prior: LogDensity | None = None) -> None:
        """Refuse a false edge of the support, on the lines from typical points to `ends`."""
        with np.errstate(all="ignore"):
            refuse_false_edge(self.name, self._with_prior(log_prior), starts, ends, self.names)

    def probe(self, points: Array) -> Array:
        """Evaluate for a check, with NaN left in. Where no result depends on it, it may fail."""
        values = np.full(len(points), -np.inf)
        for first in range(0, len(points), PROBE_BATCH):
            batch = slice(first, first + PROBE_BATCH)
            with contextlib.suppress(ValueError, ArithmeticError, AssertionError):
                values[batch] = self._compute(points[batch])
        return values

    def _with_prior(self, log_prior: LogDensity | None) -> Function:
        def log_f(points: Array) -> Array:
            if log_prior is None:
                return self.probe(points)
            values = np.fmax(log_prior(points), -np.inf)
            if (allowed := np.isfinite(values)).any():
                values[allowed] += self.probe(points[allowed])
            return np.asarray(values)

        return log_f

    def _evaluate(self, points: Array) -> Array:
        self.evaluations += len(points)
        with np.errstate(all="ignore"):  # searches and proposals stray outside the support
            return np.fmax(self._compute(points), -np.inf)  # NaN becomes -inf

    def _compute(self, points: Array) -> Array:
        try:
            values = np.ma.filled(self.function(points.copy()), np.nan)
            values = np.asarray(values, dtype=np.float64)
        except (ValueError, TypeError, LookupError) as error:
            self._failure = ValueError(
                f"{self.name} failed on shape {points.shape} ({error}); {_REMEDY}. "
                "Outside its support it must give -inf"
            )
            if isinstance(error, np.linalg.LinAlgError):
                return retry_in_halves(self._compute, points)
            raise self._failure from error
        if values.size != len(points) or values.shape[1:] not in [(), (1,)]:
            raise ValueError(f"{self.name} gave shape {values.shape} for {points.shape}; {_REMEDY}")
        return values.ravel()

    def _same_alone(self, point: Array, among_others: float, tolerance: float = 1e-8) -> None:
        alone = self._evaluate(point[None])[0]
        if np.isclose(among_others, alone, rtol=1e-9, atol=tolerance):
            return
        for _ in range(20):  # a simulated count can repeat itself by chance
            if (again := self._evaluate(point[None])[0]) != alone:
                raise ValueError(
                    f"{self.name} gave {alone} and then {again} for the same point, "
                    f"{brief_point(point, self.names)}, so it is random; draw any random numbers "
                    "once, outside it"
                )
        raise ValueError(
            f"{self.name} gave {alone} for {brief_point(point, self.names)} alone, and "
            f"{among_others} among other points; {_REMEDY}"
        )
