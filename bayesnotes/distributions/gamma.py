"""The Gamma family: beliefs about a Poisson rate, or about a precision."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bayesnotes._inputs import checks, pandas_labels
from bayesnotes._inputs.checks import Array, Values
from bayesnotes._numerics import hpd
from bayesnotes._numerics.log_densities import (
    log_gamma_kernel,
    log_multinomial,
    log_negative_binomial,
    log_poisson,
)
from bayesnotes._numerics.quantiles import match_quantiles
from bayesnotes._numerics.tails import gamma_tail, logit_beta_cdf
from bayesnotes.distributions.base import Shape, plain
from bayesnotes.distributions.counts import NegativeBinomial
from bayesnotes.distributions.univariate import Continuous


class Gamma(Continuous):
    r"""The conjugate prior for a Poisson rate. It takes a rate, where scipy takes a scale.

    .. math::

        p(\lambda) = \frac{\beta^\alpha}{\Gamma(\alpha)}
        \lambda^{\alpha-1} e^{-\beta\lambda}

    With `shape` or `rate` at 0 it is improper, and can only be updated.

    >>> bn.Gamma(2, 1).update([3, 0, 4])
    Gamma(shape=9, rate=4)
    """

    shape: Values
    rate: Values
    _support = (0.0, np.inf)

    def __init__(self, shape: ArrayLike, rate: ArrayLike) -> None:
        self._set(_axes=pandas_labels.same_index(shape=shape, rate=rate))
        shape = checks.shape_parameter("shape", shape)
        self._store(shape=shape, rate=checks.scale_parameter("rate", rate, improper=0))

    @classmethod
    def from_quantiles(cls, quantiles: Mapping[float, float]) -> "Gamma":
        r"""The Gamma with :math:`\Pr(\lambda \le x) = q` for two pairs ``{q: x}``.

        >>> prior = bn.Gamma.from_quantiles({0.05: 2, 0.95: 30})
        >>> np.round(prior.interval(0.9), 6)
        array([ 2., 30.])
        """
        return match_quantiles(cls, quantiles)

    def update(self, data: ArrayLike, exposure: ArrayLike = 1) -> "Gamma":
        r"""The posterior, with shape :math:`\alpha + \sum x_i` and rate :math:`\beta + \sum t_i`.

        `data` is one sample of counts. `exposure` is one number, or one for each count.

        >>> bn.Gamma(2, 3).update([4, 1], exposure=[2.5, 0.5])
        Gamma(shape=7, rate=6)
        """
        x, t = checks.counts_and_exposures(self._one_sample(data), exposure)
        return Gamma(self.shape + x.sum(), self.rate + t.sum())._labelled_like(batch=self)

    def log_evidence(self, data: ArrayLike, exposure: ArrayLike = 1) -> Values:
        r"""The log probability of the counts: that of their total, times that of its sharing out.

        .. math::

            p(D) &= \frac{\Gamma(\alpha_n)}{\Gamma(\alpha)}
            \frac{\beta^\alpha}{\beta_n^{\alpha_n}}
            \prod_i \frac{t_i^{x_i}}{x_i!} \\
            &= p(\textstyle\sum_i x_i) \, p(x_1, \dots, x_n \mid \sum_i x_i)

        The total is negative binomial, and it is shared out in proportion to the exposures.

        >>> round(bn.Gamma(1, 1).log_evidence([0]), 4)  # log(1/2)
        -0.6931
        """
        self._require_proper()
        x, t = checks.counts_and_exposures(self._one_sample(data), exposure)
        if len(x) == 0:
            return self._for_each_member(0.0)
        log_of_total = log_negative_binomial(x.sum(), self.shape, self.rate, t.sum())
        return plain(np.minimum(log_of_total, 0) + log_multinomial(x, shares=t))

    def predictive(self, exposure: ArrayLike = 1) -> NegativeBinomial:
        r"""The next count, :math:`\operatorname{NegBinomial}(\alpha, \beta / (\beta + t))`.

        >>> bn.Gamma(9, 4).predictive(exposure=2).mean()
        4.5
        """
        self._require_proper()
        predictive = NegativeBinomial(self.shape, self.rate, exposure)
        return predictive._labelled_like(batch=self, exposure=exposure)

    def mean(self) -> Values:
        r"""The mean, :math:`\alpha / \beta`.

        >>> bn.Gamma(9, 4).mean()
        2.25
        """
        self._require_proper()
        return self.shape / self.rate

    def var(self) -> Values:
        r"""The variance, :math:`\alpha / \beta^2`.

        >>> bn.Gamma(9, 4).var()
        0.5625
        """
        return self.mean() / self.rate

    def mode(self) -> Values:
        r"""The densest point, :math:`\max(\alpha - 1, 0) / \beta`.

        >>> bn.Gamma(9, 4).mode()
        2.0
        """
        self._require_proper()
        return plain(np.maximum(self.shape - 1, 0) / self.rate)

    def _log_bayes_factor(self, null: Any, /, data: Any, exposure: Any = 1) -> Values:
        rate = self._null(null, checks.non_negative)
        x, t = checks.counts_and_exposures(self._one_sample(data), exposure)
        if len(x) == 0:
            return self._for_each_member(0 * rate)
        # The totals are enough: both hypotheses share them out alike.
        k, total = x.sum(), t.sum()
        log_likelihood, point = log_poisson(k, rate * total), np.where(rate > 0, rate, 1)
        return self._log_either_ratio(point, rate > 0, log_likelihood, data=k, exposure=total)

    def _log_relative_evidence(self, data: Any, exposure: Any = 1) -> Values:
        x, t = checks.counts_and_exposures(self._one_sample(data), exposure)
        return log_negative_binomial(x.sum(), self.shape, self.rate, t.sum())

    def _require_proper(self) -> None:
        self._require_positive("shape", "rate")

    @np.errstate(all="ignore")
    def _log_density(self, x: Values) -> Values:
        inside = log_gamma_kernel(self.shape, x, self.rate) - np.log(x)
        at_zero = scipy.special.xlogy(self.shape - 1, 0) + np.log(self.rate)
        return np.asarray(np.select([(x > 0) & (x < np.inf), x == 0], [inside, at_zero], -np.inf))

    def _slope(self, x: Values) -> Values:
        return (self.shape - 1) / x - self.rate

    @np.errstate(over="ignore")
    def _tail(self, x: Values, upper: bool) -> Values:
        return gamma_tail(self.shape, self.rate * np.maximum(x, 0), upper=upper)

    def _quantile(self, tail: Values, upper: bool) -> Values:
        inverse = scipy.special.gammainccinv if upper else scipy.special.gammaincinv
        return self._checked(inverse(self.shape, tail) / self.rate, tail, upper)

    def _draw(self, shape: Shape, rng: np.random.Generator) -> Array:
        return rng.standard_gamma(self.shape, shape) / self.rate

    def _prob_greater(self, other: "Gamma") -> Values:
        """At unit rates, Y / (X + Y) is a Beta."""
        return logit_beta_cdf(other.shape, self.shape, np.log(other.rate / self.rate))

    def _hpd(self, mass: Values) -> hpd.Pieces:
        """One piece, round the peak or from zero."""
        shape, rate, mass = np.broadcast_arrays(self.shape, self.rate, mass)
        low, high, peak = np.zeros(shape.shape), np.zeros(shape.shape), shape > 1
        low[peak], high[peak] = hpd.around_gamma_peak(shape[peak], rate[peak], mass[peak])
        if (falls := ~peak).any():
            high[falls] = Gamma(shape[falls], rate[falls]).ppf(mass[falls])
        return [(low, high)]
