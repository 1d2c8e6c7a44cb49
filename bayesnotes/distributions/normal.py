"""The normal and Student t distributions: beliefs about a mean."""

from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bayesnotes._inputs import checks, pandas_labels
from bayesnotes._inputs.checks import Array, Values
from bayesnotes._numerics.hpd import Pieces
from bayesnotes._numerics.log_densities import log_gamma_ratio, log_normal
from bayesnotes._numerics.sample_means import drop_in_squares, mean_and_standard_error
from bayesnotes._numerics.tails import logit_beta_cdf
from bayesnotes.distributions.base import Shape, finite, plain
from bayesnotes.distributions.univariate import Continuous


class Symmetric(Continuous):
    """A density with one symmetric peak at `loc`, whose width is set by `scale`.

    >>> bn.Normal(0, 1).hpd(0.9) == [bn.Normal(0, 1).interval(0.9)]
    True
    """

    loc: Values
    scale: Values

    def mode(self) -> Values:
        """The densest point, which is `loc`.

        >>> bn.StudentT(1, 5, 3).mode()
        5.0
        """
        self._require_proper()
        return self._for_each_member(self.loc)

    def _hpd(self, mass: Values) -> Pieces:
        return [self.interval(mass)]


class Normal(Symmetric):
    r"""The conjugate prior for a mean, when the noise is known. `scale` is its standard deviation.

    .. math::

        p(\mu) = \frac{1}{\tau\sqrt{2\pi}}
        e^{-(\mu - \mu_0)^2 / 2\tau^2}

    With ``scale=np.inf`` it is flat and improper, and can only be updated.

    >>> bn.Normal(0, np.inf).update([1, 2, 3, 6], noise_sd=1)
    Normal(loc=3, scale=0.5)
    """

    def __init__(self, loc: ArrayLike, scale: ArrayLike) -> None:
        self._set(_axes=pandas_labels.same_index(loc=loc, scale=scale))
        scale = checks.scale_parameter("scale", scale, improper=np.inf)
        self._store(loc=checks.moderate("loc", checks.numbers("loc", loc)), scale=scale)

    def update(self, data: ArrayLike, noise_sd: ArrayLike) -> "Normal":
        r"""The posterior: precisions add, and they weight the means.

        .. math::

            \frac{1}{\tau_n^2} &= \frac{1}{\tau_0^2} + \frac{n}{\sigma^2} \\
            \frac{\mu_n}{\tau_n^2} &= \frac{\mu_0}{\tau_0^2} + \frac{n \bar x}{\sigma^2}

        `data` is one sample. `noise_sd` is one number, or one for each observation.

        >>> bn.Normal(0, 3).update([5], noise_sd=4)
        Normal(loc=1.8, scale=2.4)
        """
        x, sd = checks.sample_with(self._one_sample(data), "noise_sd", noise_sd)
        if len(x) == 0:
            return self
        mean, standard_error = mean_and_standard_error(x, sd)
        of_prior, of_data = 1 / self.scale**2, 1 / standard_error**2
        precision = of_prior + of_data
        loc = of_prior / precision * self.loc + of_data / precision * mean.value
        return Normal(loc, 1 / np.sqrt(precision))._labelled_like(batch=self)

    def log_evidence(self, data: ArrayLike, noise_sd: ArrayLike) -> Values:
        r"""The log density of the data, which share one unknown mean.

        .. math::

            p(D) = {} & \operatorname{Normal}(\bar x \mid \mu_0, \tau_0^2 + \sigma^2/n) \\
            & \times \frac{\prod_i \operatorname{Normal}(x_i \mid \bar x, \sigma^2)}
            {\operatorname{Normal}(\bar x \mid \bar x, \sigma^2/n)}

        The first factor judges the mean of the data, and the second their scatter around it.

        >>> round(bn.Normal(0, 1).log_evidence([3], noise_sd=1), 4)
        -3.5155
        """
        self._require_proper()
        x, sd = checks.sample_with(self._one_sample(data), "noise_sd", noise_sd)
        if len(x) == 0:
            return self._for_each_member(0.0)
        mean, standard_error = mean_and_standard_error(x, sd)
        of_mean = log_normal(mean.minus(self.loc), np.hypot(self.scale, standard_error))
        of_scatter = np.sum(log_normal(mean.minus(x), sd)) - log_normal(0, standard_error)
        return plain(finite("the log evidence", of_mean + of_scatter))

    def predictive(self, noise_sd: ArrayLike) -> "Normal":
        r"""The next observation, :math:`\operatorname{Normal}(\mu_n, \tau_n^2 + \sigma^2)`.

        >>> bn.Normal(1, 3).predictive(noise_sd=4)
        Normal(loc=1, scale=5)
        """
        self._require_proper()
        sd = checks.scale_parameter("noise_sd", noise_sd)
        self._shape_with(noise_sd=sd)
        predictive = Normal(self.loc, np.hypot(self.scale, sd))
        return predictive._labelled_like(batch=self, noise_sd=noise_sd)

    def mean(self) -> Values:
        """The mean, which is `loc`.

        >>> bn.Normal(1, 3).mean()
        1.0
        """
        return self.mode()

    def var(self) -> Values:
        """The variance, which is `scale` squared.

        >>> bn.Normal(1, 3).var()
        9.0
        """
        self._require_proper()
        return self._for_each_member(self.scale**2)

    @np.errstate(over="ignore", invalid="ignore")  # what overflows is refused
    def _log_bayes_factor(self, null: Any, /, data: Any, noise_sd: Any) -> Values:
        """exp([z^2 - (z - shift)^2 / (1 + rho)] / 2) / sqrt(1 + rho), in standard errors."""
        mu = self._null(null)
        x, sd = checks.sample_with(self._one_sample(data), "noise_sd", noise_sd)
        if len(x) == 0:
            return self._for_each_member(0 * mu)
        mean, standard_error = mean_and_standard_error(x, sd)
        z, shift = mean.minus(mu) / standard_error, (self.loc - mu) / standard_error
        rho = (self.scale / standard_error) ** 2
        return finite("the Bayes factor", (drop_in_squares(z, shift, rho) - np.log1p(rho)) / 2)

    def _require_proper(self) -> None:
        checks.require(self.scale < np.inf, "scale", self.scale, checks.IMPROPER)

    @np.errstate(over="ignore")
    def _log_density(self, x: Values) -> Values:
        return log_normal(x - self.loc, self.scale)

    def _slope(self, x: Values) -> Values:
        return (self.loc - x) / self.scale / self.scale

    @np.errstate(over="ignore")
    def _tail(self, x: Values, upper: bool) -> Values:
        z = (x - self.loc) / self.scale
        return np.asarray(scipy.special.ndtr(-z if upper else z))

    def _quantile(self, tail: Values, upper: bool) -> Values:
        return np.asarray(self.loc + self.scale * scipy.special.ndtri(tail) * (-1 if upper else 1))

    def _draw(self, shape: Shape, rng: np.random.Generator) -> Array:
        return rng.normal(self.loc, self.scale, shape)

    def _prob_greater(self, other: "Normal") -> Values:
        """X - Y is normal."""
        return Normal(self.loc - other.loc, np.hypot(self.scale, other.scale)).sf(0)


class StudentT(Symmetric):
    r"""A normal distribution whose precision is uncertain. With :math:`z = (x - \mu)/\sigma`,

    .. math::

        p(x) = \frac{(1 + z^2/\nu)^{-(\nu+1)/2}}
        {\sigma \sqrt\nu \, B(\nu/2, 1/2)}

    >>> np.round(bn.StudentT(df=9, loc=0, scale=1).interval(0.95), 3)
    array([-2.262,  2.262])
    """

    df: Values

    def __init__(self, df: ArrayLike, loc: ArrayLike, scale: ArrayLike) -> None:
        self._set(_axes=pandas_labels.same_index(df=df, loc=loc, scale=scale))
        df, scale = checks.scale_parameter("df", df), checks.scale_parameter("scale", scale)
        self._store(df=df, loc=checks.moderate("loc", checks.numbers("loc", loc)), scale=scale)

    def mean(self) -> Values:
        r"""The mean, which is `loc`. It exists only for :math:`\nu > 1`.

        >>> bn.StudentT(4, 1, 3).mean()
        1.0
        """
        remedy = "gives tails too heavy to have a mean or variance; use median and interval"
        checks.require(self.df > 1, "df", self.df, remedy)
        return self.mode()

    def var(self) -> Values:
        r"""The variance, :math:`\sigma^2 \nu / (\nu - 2)`; infinite for :math:`1 < \nu \le 2`.

        >>> bn.StudentT(4, 1, 3).var()
        18.0
        """
        self.mean()  # refuses tails that are too heavy
        with np.errstate(divide="ignore"):
            return self._for_each_member(self.scale**2 * self.df / np.maximum(self.df - 2, 0))

    @np.errstate(divide="ignore")
    def _log_odds(self, x: Values) -> Values:
        """log(z^2 / df), which cannot overflow as z^2 can."""
        return np.asarray(2 * (np.log(np.abs(x - self.loc)) - np.log(self.scale)) - np.log(self.df))

    def _log_density(self, x: Values) -> Values:
        at_peak = log_gamma_ratio(self.df / 2, 0.5) - np.log(np.pi * self.df) / 2
        return at_peak - np.log(self.scale) - (self.df + 1) / 2 * np.logaddexp(0, self._log_odds(x))

    def _slope(self, x: Values) -> Values:
        z = (x - self.loc) / self.scale
        return -(self.df + 1) * z / (self.df + z * z) / self.scale

    def _tail(self, x: Values, upper: bool) -> Values:
        beyond = logit_beta_cdf(self.df / 2, 0.5, -self._log_odds(x)) / 2
        return np.where((x > self.loc) == upper, beyond, 1 - beyond)

    @np.errstate(over="ignore")
    def _quantile(self, tail: Values, upper: bool) -> Values:
        z = scipy.special.stdtrit(self.df, tail) * (-1 if upper else 1)
        return self._checked(self.loc + self.scale * z, tail, upper)

    def _require_light_tails(self) -> None:
        remedy = "gives tails too heavy to integrate; expected_loss needs 1.1 or more"
        checks.require(self.df >= 1.1, "df", self.df, remedy)

    def _grid(self) -> Array:
        if self.df >= 1:
            return super()._grid()
        # The quantiles of so heavy a tail step over the peak.
        peak = self.loc + self.scale * np.sqrt(self.df) * np.sinh(np.linspace(-20, 20, 81))
        return np.union1d(super()._grid(), peak)

    def _draw(self, shape: Shape, rng: np.random.Generator) -> Array:
        return self.loc + self.scale * rng.standard_t(self.df, shape)
