"""The methods that all distributions of one number share, under scipy's names.

A family supplies its log density, its two tails and its moments. The rest is written here, once.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bayesnotes._inputs import checks, pandas_labels
from bayesnotes._inputs.checks import Array, Values
from bayesnotes._numerics import hpd, quantiles
from bayesnotes._numerics.hpd import Pieces
from bayesnotes.distributions.base import Distribution, Size, density, finite, plain, show

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D


class Univariate(Distribution):
    """A distribution of one number. Arguments broadcast against the batch.

    >>> bn.Beta([1, 2], 1).cdf(0.5)
    array([0.5 , 0.25])
    """

    _support: tuple[Values, Values] = (-np.inf, np.inf)

    def _log_density(self, x: Values) -> Values:
        raise NotImplementedError

    def _tail(self, x: Values, upper: bool) -> Values:
        """Pr(X > x) if `upper`, or else Pr(X <= x). Neither is computed as 1 less the other."""
        raise NotImplementedError

    def mean(self) -> Values:
        raise NotImplementedError

    def var(self) -> Values:
        raise NotImplementedError

    def mode(self) -> Values:
        raise NotImplementedError

    def std(self) -> Values:
        r"""The standard deviation, :math:`\sqrt{\operatorname{Var}[X]}`.

        >>> bn.Gamma(4, 1).std()
        2.0
        """
        return plain(np.sqrt(self.var()))

    def cdf(self, x: ArrayLike) -> Values:
        r"""The lower tail, :math:`\Pr(X \le x)`.

        >>> bn.Beta(2, 1).cdf(0.5)
        0.25
        """
        return plain(self._tail(self._points(x), upper=False))

    def sf(self, x: ArrayLike) -> Values:
        r"""The upper tail, :math:`\Pr(X > x)`, accurate even where `cdf` rounds to 1.

        >>> f"{bn.Normal(0, 1).sf(10):.3g}"
        '7.62e-24'
        """
        return plain(self._tail(self._points(x), upper=True))

    def ppf(self, q: ArrayLike) -> Values:
        r"""The quantile: the least :math:`x` with :math:`\Pr(X \le x) \ge q`.

        >>> bn.Beta(2, 1).ppf(0.25)
        0.5
        """
        return self._quantile_from_nearer_end(q, upper=False)

    def isf(self, q: ArrayLike) -> Values:
        r"""The quantile from above: the least :math:`x` with :math:`\Pr(X > x) \le q`.

        >>> round(bn.Normal(0, 1).isf(1e-20), 3)
        9.262
        """
        return self._quantile_from_nearer_end(q, upper=True)

    def median(self) -> Values:
        """The quantile at :math:`1/2`.

        >>> bn.Beta(3, 3).median()
        0.5
        """
        return self.ppf(0.5)

    def interval(self, mass: ArrayLike = 0.95) -> tuple[Values, Values]:
        r"""The central interval, with :math:`(1 - \gamma)/2` left out on each side.

        An interval of counts includes both ends, and holds at least `mass`.

        >>> np.round(bn.Beta(48, 54).interval(0.95), 3)
        array([0.375, 0.567])
        """
        tail = (1 - self._mass(mass)) / 2
        low, high = self._quantile(tail, upper=False), self._quantile(tail, upper=True)
        return plain(finite("the lower end", low)), plain(finite("the upper end", high))

    def rvs(self, size: Size = (), rng: checks.Seed = None) -> Values:
        """Draw at random, in an array of shape ``size + batch_shape``.

        The members of a batch are drawn independently, unless they come from one `Regression`
        or one `Dirichlet`: those share each draw of its parameters.

        >>> bn.Beta([1, 2, 3], 2).rvs(1000, rng=0).shape
        (1000, 3)
        """
        draws = self._draw_together(self._shape_of_draws(size), checks.generator(rng))
        return plain(finite("draw", draws))

    def plot(
        self, ax: Axes, *, between: tuple[float, float] | None = None, **line_style: Any
    ) -> Line2D:
        """Draw the density on `ax`, over nearly all its mass or `between` two values.

        Counts are drawn as markers. Other keywords go to ``ax.plot``.

        >>> from matplotlib.figure import Figure
        >>> ax = Figure().subplots()
        >>> bn.Beta(3, 9).plot(ax, label="prior").get_label()
        'prior'
        """
        self._require_single("plot")
        self._require_proper()
        ends = self._plot_range() if between is None else checks.numbers("between", between)
        if np.shape(ends) != (2,) or ends[0] > ends[1]:
            raise ValueError(f"between = {between!r} is no range; give (low, high)")
        x = np.union1d(np.linspace(ends[0], ends[1], 401), self._plot_points())
        x, line_style = self._as_drawn(x, line_style)
        x = x[(x >= ends[0]) & (x <= ends[1])]
        log_height = np.asarray(self._log_density(x))
        drawable = log_height < 700
        if not drawable.any():
            raise ValueError(f"{self} has nothing to draw in this range; give between=(low, high)")
        return ax.plot(x[drawable], np.exp(log_height[drawable]), **line_style)[0]

    def _as_drawn(self, x: Array, style: dict[str, Any]) -> tuple[Array, dict[str, Any]]:
        return x, style

    def _plot_range(self) -> Array:
        """Nearly all the mass, less of a heavy tail, and an end of the support if it is near."""
        low, left, right, high = np.asarray(self.ppf([0.0005, 0.05, 0.95, 0.9995]))
        reach = right - left
        low, high = max(low, left - 2 * reach), min(high, right + 2 * reach)
        first, last = self._support
        low = first if low - first < reach / 4 else low
        high = last if last - high < reach / 4 else high
        return np.array([low, high])

    def _plot_points(self) -> Array:
        """Points that a curve must visit, so as not to step over a narrow peak."""
        low, high = self._plot_range()
        return np.linspace(low, high, 101)

    def _summary(self) -> str:
        low, high = np.array(self.interval())
        # Enough digits to tell the ends apart, however far they lie from zero.
        digits = 3 + int(np.log10(max(abs(low), abs(high)) / (high - low) + 1) if high > low else 0)
        moments = ""
        with suppress(ValueError):  # a heavy tail has none
            moments = f"mean {show(self.mean(), digits)}, sd {show(self.std(), 3)}, "
        return f"{moments}95% interval {show(low, digits)} to {show(high, digits)}"

    def _points(self, x: ArrayLike, name: str = "x") -> Array:
        self._require_proper()
        pandas_labels.same_index(True, batch=self, **{name: x})
        x = checks.numbers(name, x, infinite=True)
        self._shape_with(**{name: x})
        return x[()]

    def _mass(self, mass: ArrayLike) -> Values:
        inside = self._points(mass, "mass")
        remedy = "is not between 0 and 1; for 95%, give 0.95"
        checks.require((inside > 0) & (inside < 1), "mass", inside, remedy)
        return inside

    def _quantile_from_nearer_end(self, q: ArrayLike, upper: bool) -> Values:
        """From the nearer end the tail is small, and keeps its digits."""
        chance = self._points(q, "q")
        remedy = "is no probability; give one from 0 to 1"
        checks.require((chance >= 0) & (chance <= 1), "q", chance, remedy)
        tail, from_above = np.minimum(chance, 1 - chance), (chance > 0.5) != upper
        x = np.where(from_above, self._support[1], self._support[0]) + np.zeros(self.batch_shape)
        for side in (False, True):
            wanted = (tail > 0) & (from_above == side)
            if wanted.any():
                stand_in = np.exp(-1)  # a round number could fall in a mixture's gap
                found = self._quantile(np.where(wanted, tail, stand_in), side)
                x = np.where(wanted, finite("the quantile", found), x)
        return plain(x)

    def _quantile(self, tail: Values, upper: bool) -> Values:
        """The point that cuts off this much of the upper or lower tail."""
        return quantiles.by_bisection(self._tail, tail, upper, self._range_for(tail))

    def _range_for(self, tail: Values) -> quantiles.Range:
        """The ends of the support, for each quantile that is wanted."""
        zeros = np.zeros(np.broadcast_shapes(np.shape(tail), self.batch_shape))
        return self._support[0] + zeros, self._support[1] + zeros


class Continuous(Univariate):
    """A distribution with a density.

    >>> bn.Beta(2, 1).hpd(0.75)
    [(0.5, 1.0)]
    """

    def _slope(self, x: Values) -> Values:
        """The derivative of the log density."""
        raise NotImplementedError

    def logpdf(self, x: ArrayLike) -> Values:
        r"""The log density, :math:`\log p(x)`.

        >>> round(bn.Normal(0, 1).logpdf(100), 2)
        -5000.92
        """
        return plain(self._log_density(self._points(x)))

    def pdf(self, x: ArrayLike) -> Values:
        """The density, :math:`p(x)`.

        >>> round(bn.Beta(2, 2).pdf(0.5), 6)
        1.5
        """
        return density(self.logpdf(x))

    def hpd(self, mass: ArrayLike = 0.95) -> Pieces:
        r"""The highest-density region: :math:`\{x : p(x) \ge c\}`, with probability `mass`.

        It is a list of ``(low, high)`` pieces from left to right; for a batch, each end is an
        array. A uniform density has many such regions, and gets the central one.

        >>> np.round(bn.Beta(0.5, 0.5).hpd(0.95), 3)
        array([[0.   , 0.461],
               [0.539, 1.   ]])
        """
        return [(plain(low), plain(high)) for low, high in self._hpd(self._mass(mass))]

    def _hpd(self, mass: Values) -> Pieces:
        """Right for a density of any shape. A family with a quicker way replaces it."""
        self._require_single("hpd")
        if np.ndim(mass):
            raise ValueError(f"hpd takes one mass, not {show(mass)}, for {self!r}")
        if (varying := self._without_uniform()) is None:
            return [self.interval(mass)]
        x = np.union1d(self._grid(), varying._turning_points())
        return hpd.above_water_line(varying._log_density, self.cdf, x, float(mass))

    def _without_uniform(self) -> Continuous | None:
        """A density that rises and falls with this one, or None if this one is flat."""
        return self

    def _grid(self) -> Array:
        """Points that follow the density however narrow it is, and the floats round its edges."""
        tails, edges = scipy.special.ndtr(np.linspace(-8, 0, 65)), self._edges()
        points = [self._quantile(tails, False), self._quantile(tails, True), edges]
        return np.unique(np.hstack([*points, *(np.nextafter(edges, end) for end in self._support)]))

    def _edges(self) -> Array:
        """The points at which the density may jump."""
        return np.array(self._support)

    def _turning_points(self) -> Array:
        return np.union1d(hpd.turning_points(self._slope, self._grid()), self._edges())

    def _checked(self, x: Values, tail: Values, upper: bool) -> Values:
        """Test scipy's quantile `x`, which is quick and nearly always right. Bisect if not."""
        if (wrong := quantiles.fails_round_trip(self._tail, x, tail, upper)) is None:
            return x
        x, tail = np.array(x), np.broadcast_to(tail, wrong.shape)
        found = Univariate._quantile(self._members((wrong,), wrong.shape), tail[wrong], upper)
        x[wrong] = np.where(np.abs(found) < 1e-300, 0, found)  # show an underflow as one
        return x

    def _prob_greater(self, other: Self) -> Values | None:
        """Pr(X > Y) within the family, if it has a quicker way than the general integral."""
        return None

    def _expected_loss(self, other: Self) -> Values | None:
        """E[max(Y - X, 0)], likewise."""
        return None

    def _require_light_tails(self) -> None:
        """Refuse to go on if the area under a tail cannot be integrated."""

    def _log_bayes_factor(self: Any, null: Any, /, *data: Any, **named_data: Any) -> Any:
        """The Savage-Dickey ratio, p(null) / p(null | D)."""
        point, remedy = self._null(null), "is where the prior has no finite density; move it inside"
        checks.require(np.isfinite(self.logpdf(point)), "null", point, remedy)
        return self.logpdf(point) - self.update(*data, **named_data).logpdf(point)


class Discrete(Univariate):
    """A distribution of a count.

    >>> bn.Beta(1, 1).predictive(99).interval(0.9)
    (4.0, 94.0)
    """

    _support: tuple[Values, Values] = (0.0, np.inf)

    def _log_mass(self, k: Values) -> Values:
        raise NotImplementedError

    def _log_density(self, x: Values) -> Values:
        possible = (x >= 0) & (x <= self._support[1]) & (x == np.floor(x)) & np.isfinite(x)
        return np.where(possible, np.minimum(self._log_mass(np.where(possible, x, 0)), 0), -np.inf)

    def logpmf(self, k: ArrayLike) -> Values:
        r"""The log probability of a count, :math:`\log \Pr(X = k)`.

        >>> round(bn.Beta(1, 1).predictive(9).logpmf(3), 4)
        -2.3026
        """
        return plain(self._log_density(self._points(k, "k")))

    def pmf(self, k: ArrayLike) -> Values:
        r"""The probability of a count, :math:`\Pr(X = k)`.

        >>> round(bn.Beta(3, 2).predictive(2).pmf(2), 6)
        0.4
        """
        return density(self.logpmf(k))

    def _quantile(self, tail: Values, upper: bool) -> Values:
        support, near = self._range_for(tail), self._near_quantile(tail, upper)
        return quantiles.by_bisection(self._tail, tail, upper, support, whole=True, near=near)

    def _near_quantile(self, tail: Values, upper: bool) -> Values | None:
        """A guess that can spare the search."""
        return None

    def _as_drawn(self, x: Array, style: dict[str, Any]) -> tuple[Array, dict[str, Any]]:
        no_line = {"ls" if "ls" in style else "linestyle": "none"}
        return np.unique(np.round(x)), {"marker": "o"} | no_line | style
