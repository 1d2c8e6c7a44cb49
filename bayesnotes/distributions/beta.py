"""The Beta family: beliefs about the chance of a success."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bayesnotes._inputs import checks, pandas_labels
from bayesnotes._inputs.checks import Array, Values
from bayesnotes._numerics import comparisons, hpd
from bayesnotes._numerics.log_densities import log_beta_binomial, log_beta_kernel, log_beta_ratio
from bayesnotes._numerics.quantiles import match_quantiles
from bayesnotes._numerics.tails import beta_cdf, lost_near_top
from bayesnotes.distributions.base import Shape, plain
from bayesnotes.distributions.counts import BetaBinomial
from bayesnotes.distributions.univariate import Continuous

Data = ArrayLike | None


class Beta(Continuous):
    r"""The conjugate prior for a chance of success.

    .. math:: p(\theta) = \frac{\theta^{a-1} (1-\theta)^{b-1}}{B(a, b)}

    With `a` or `b` at 0 it is improper, and can only be updated.

    >>> bn.Beta(1, 1).update(successes=140, trials=250)
    Beta(a=141, b=111)
    """

    a: Values
    b: Values
    _support = (0.0, 1.0)

    def __init__(self, a: ArrayLike, b: ArrayLike) -> None:
        self._store(a=checks.shape_parameter("a", a), b=checks.shape_parameter("b", b))
        self._set(_axes=pandas_labels.same_index(a=a, b=b))

    @classmethod
    def from_mean(cls, mean: ArrayLike, strength: ArrayLike) -> "Beta":
        """The Beta with mean :math:`a/(a+b)`, worth `strength` :math:`= a+b` trials.

        >>> bn.Beta.from_mean(0.25, strength=20)
        Beta(a=5, b=15)
        """
        pandas_labels.same_index(mean=mean, strength=strength)
        m, s = checks.positive("mean", mean), checks.positive("strength", strength)
        checks.require(m < 1, "mean", m, "is not below 1; for 30%, give 0.3")
        checks.common_shape(mean=m.shape, strength=s.shape)
        return cls(m * s, (1 - m) * s)._labelled_like(mean=mean, strength=strength)

    @classmethod
    def from_quantiles(cls, quantiles: Mapping[float, float]) -> "Beta":
        r"""The Beta with :math:`\Pr(\theta \le x) = q` for two pairs ``{q: x}``.

        >>> prior = bn.Beta.from_quantiles({0.05: 0.2, 0.95: 0.6})
        >>> np.round(prior.interval(0.9), 6)
        array([0.2, 0.6])
        """
        return match_quantiles(cls, quantiles)

    @checks.totals_by_name
    def update(self, data: Data = None, *, successes: Data = None, trials: Data = None) -> "Beta":
        r"""The posterior, :math:`\operatorname{Beta}(a + k,\ b + n - k)`.

        Give `data`, one sample of 0s and 1s, or its totals, which broadcast.

        >>> bn.Beta(2, 2).update([1, 0, 1])
        Beta(a=4, b=3)
        """
        k, n = self._totals(data, successes, trials)
        posterior = Beta(self.a + k, self.b + (n - k))
        return posterior._labelled_like(prior=self, successes=successes, trials=trials)

    @checks.totals_by_name
    def log_evidence(
        self, data: Data = None, *, successes: Data = None, trials: Data = None
    ) -> Values:
        r"""The log probability of the outcomes in the order seen.

        .. math:: p(D) = \frac{B(a + k,\ b + n - k)}{B(a, b)}

        >>> round(bn.Beta(1, 1).log_evidence([1, 0]), 4)  # log(1/6)
        -1.7918
        """
        self._require_proper()
        k, n = self._totals(data, successes, trials)
        return plain(log_beta_ratio(self.a, self.b, k, n - k))

    def predictive(self, trials: ArrayLike) -> BetaBinomial:
        r"""The successes in :math:`m` more trials: :math:`\operatorname{BetaBinomial}(m, a, b)`.

        >>> bn.Beta(3, 2).predictive(10)
        BetaBinomial(trials=10, a=3, b=2)
        """
        self._require_proper()
        return BetaBinomial(trials, self.a, self.b)._labelled_like(batch=self, trials=trials)

    def mean(self) -> Values:
        """The mean, :math:`a/(a+b)`.

        >>> bn.Beta(3, 2).mean()
        0.6
        """
        self._require_proper()
        return self.a / (self.a + self.b)

    def var(self) -> Values:
        r"""The variance, :math:`\frac{a}{a+b} \, \frac{b}{a+b} \, \frac{1}{a+b+1}`.

        >>> round(bn.Beta(3, 2).var(), 6)
        0.04
        """
        self._require_proper()
        a, b = self.a, self.b
        return a / (a + b) * (b / (a + b)) / (a + b + 1)

    def mode(self) -> Values:
        """The densest point: :math:`(a-1)/(a+b-2)`, or the end towards which the density rises.

        A flat or U-shaped density has no single mode, and is refused.

        >>> bn.Beta(4, 2).mode()
        0.75
        """
        self._require_proper()
        single = (np.maximum(self.a, self.b) >= 1) & ((self.a != 1) | (self.b != 1))
        remedy = "and b make the density flat or U-shaped, with no single mode; use mean or hpd"
        checks.require(single, "a", self.a, remedy)
        rise, fall = np.maximum(self.a - 1, 0), np.maximum(self.b - 1, 0)
        with np.errstate(invalid="ignore"):
            return plain(np.where(rise + fall > 0, rise / (rise + fall), self.a > self.b))

    @checks.totals_by_name
    def _log_bayes_factor(self, null: Any, /, data: Data = None, **totals: Data) -> Values:
        pandas_labels.same_index(True, null=null, **totals)
        theta = self._null(null, checks.non_negative)
        checks.require(theta <= 1, "null", theta, "is no chance; give a value from 0 to 1")
        k, n = self._totals(data, **totals)
        self._shape_with(null=theta, successes=k, trials=n)
        log_likelihood = scipy.special.xlogy(k, theta) + scipy.special.xlog1py(n - k, -theta)
        inside = (theta > 0) & (theta < 1)
        point = np.where(inside, theta, 0.5)
        return self._log_either_ratio(point, inside, log_likelihood, successes=k, trials=n)

    def _log_relative_evidence(self, data: Data = None, **totals: Data) -> Values:
        return log_beta_binomial(*self._totals(data, **totals), self.a, self.b)

    def _totals(self, data: Data, successes: Any = None, trials: Any = None) -> tuple[Array, Array]:
        """Successes and trials, if they match the batch in shape and in labels."""
        k, n = checks.successes_and_trials(self._one_sample(data), successes, trials)
        self._shape_with(successes=k, trials=n)
        pandas_labels.same_index(prior=self, successes=successes, trials=trials)
        return k, n

    def _require_proper(self) -> None:
        self._require_positive("a", "b")

    @np.errstate(all="ignore")
    def _log_density(self, x: Values) -> Values:
        a, b = self.a, self.b
        inside = log_beta_kernel(a, b, x, 1 - x) - np.log(x) - np.log1p(-x)
        at_zero = scipy.special.xlogy(a - 1, 0) + np.log(b)
        at_one = scipy.special.xlogy(b - 1, 0) + np.log(a)
        places = [(x > 0) & (x < 1), x == 0, x == 1]
        return np.asarray(np.select(places, [inside, at_zero, at_one], -np.inf))

    def _slope(self, x: Values) -> Values:
        return (self.a - 1) / x - (self.b - 1) / (1 - x)

    def _tail(self, x: Values, upper: bool) -> Values:
        x = np.minimum(np.maximum(x, 0.0), 1.0)
        return beta_cdf(self.b, self.a, 1 - x, x) if upper else beta_cdf(self.a, self.b, x, 1 - x)

    def _quantile(self, tail: Values, upper: bool) -> Values:
        inverse = scipy.special.betainccinv if upper else scipy.special.betaincinv
        return self._checked(inverse(self.a, self.b, tail), tail, upper)

    def _draw(self, shape: Shape, rng: np.random.Generator) -> Array:
        return rng.beta(self.a, self.b, shape)

    def _hpd(self, mass: Values) -> hpd.Pieces:
        """Two pieces for a U-shaped density; or else one, round the peak or against an end."""
        a, b, mass = np.broadcast_arrays(self.a, self.b, mass)
        peak, valley, flat = (a > 1) & (b > 1), (a < 1) & (b < 1), (a == 1) & (b == 1)
        if valley.any():
            remedy = "and b give a region in one piece, and others two; split the batch"
            checks.require(valley, "a", a, remedy)
            left, right = hpd.around_beta_valley(a, b, mass)
            return [(np.zeros(a.shape), left), (right, np.ones(a.shape))]

        low, high = np.where(flat, (1 - mass) / 2, 0), np.where(flat, (1 + mass) / 2, 1)
        low[peak], high[peak] = hpd.around_beta_peak(a[peak], b[peak], mass[peak])
        if (falls := ~peak & (a < b)).any():
            high[falls] = Beta(a[falls], b[falls]).ppf(mass[falls])
        if (rises := ~peak & (a > b)).any():
            low[rises] = Beta(a[rises], b[rises]).isf(mass[rises])
        return [(low, high)]

    def _prob_greater(self, other: "Beta") -> Values:
        return comparisons.beta_greater(self.a, self.b, other.a, other.b)

    def _expected_loss(self, other: "Beta") -> Values:
        return comparisons.beta_loss(self.a, self.b, other.a, other.b)

    def _without_uniform(self) -> "Beta | None":
        return None if self.a == self.b == 1 else self

    def _lost_from_mean(self) -> Values:
        return lost_near_top(self.mean(), 1, self.b / (self.a + self.b))
