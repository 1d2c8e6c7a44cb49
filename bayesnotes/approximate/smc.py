"""Sequential Monte Carlo: carry particles from the prior to the posterior by tempering."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from bayesnotes._inputs.checks import Array, Seed, generator, whole_number
from bayesnotes._inputs.false_edges import STABLE_FORMS
from bayesnotes._inputs.log_density import CheckedDensity, LogDensity
from bayesnotes._inputs.model import Model
from bayesnotes._inputs.names import Names
from bayesnotes._inputs.proposal import Proposal
from bayesnotes._numerics.peaks import Peaks, find_peaks
from bayesnotes._progress import progress
from bayesnotes._results import summary_table, warn, with_error
from bayesnotes.approximate._particles import Particles
from bayesnotes.approximate.estimates import Evidence, effective_draws, log_mean

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

GROUPS = 40  # each estimates the evidence by itself, and their spread gives the standard error
ESS_SHARE = 0.7  # of the particles, kept by each rise in temperature
MAX_STAGES = 1000
POINTS_PER_CALL = 1024
LOG_TINIEST = -740  # about the log of the smallest float
SCOUTS = 4000  # particles of each stage that are searched for other peaks
DOUBTFUL = 0.25  # nats: groups that disagree this much may understate their own error


@dataclass(frozen=True, eq=False, repr=False)
class SMCResult(Evidence):
    r"""What `tempered_smc` returns.

    - `estimator` says what gave `log_evidence`, `standard_error` and `draws`: ``"tempering"``,
      which is plain SMC, or ``"peaks"``, the safeguard that `tempered_smc` describes.
    - `reason` says why the plain run was set aside, and is empty if it was not.
    - `plain` is always the plain run's `Evidence`, with the cost of that run alone.
      `evaluations` counts the safeguard too.
    - `temperatures` holds each :math:`\xi` of the plain run, from 0 to 1.
    - `draws` (particles, d) are equally weighted, though not independent, draws from the
      posterior, and `names` labels their parameters.

    >>> from scipy import stats
    >>> run = bn.tempered_smc(lambda p: -50 * p[..., 0] ** 2, stats.norm(), rng=0)
    >>> run.temperatures.round(2), run.draws.shape
    (array([0.  , 0.02, 0.11, 0.42, 1.  ]), (4000, 1))
    >>> run.estimator, run.plain.log_evidence == run.log_evidence
    ('tempering', True)
    >>> list(run.summary())
    ['mean', 'sd', '2.5%', '97.5%']
    >>> line = run.plot(matplotlib.figure.Figure().subplots())
    """

    temperatures: Array
    draws: Array
    plain: Evidence
    reason: str = ""
    names: Names = None

    @property
    def estimator(self) -> str:
        """``"tempering"`` if the result is that of plain SMC, and otherwise ``"peaks"``."""
        return "peaks" if self.reason else "tempering"

    def summary(self, mass: float = 0.95) -> pd.DataFrame:
        """A row for each parameter: the mean, sd and central interval of its draws."""
        theta = self.draws
        mean, sd = theta.mean(axis=0), theta.std(axis=0, ddof=1)
        return summary_table(self.names, mean, sd, lambda q: np.quantile(theta, q, axis=0), mass)

    def plot(self, ax: Axes, **style: Any) -> Line2D:
        """Draw the temperature at each stage after the prior, and return the line."""
        ax.set(yscale="log", xlabel="stage", ylabel="power of the likelihood")
        stages = np.arange(1, len(self.temperatures))
        return ax.plot(stages, self.temperatures[1:], **{"marker": "o", **style})[0]

    def __repr__(self) -> str:
        text = f"{super().__repr__()[:-1]}, estimator={self.estimator!r})"
        if not self.reason:
            return text
        plain = with_error(self.plain.log_evidence, self.plain.standard_error)
        return f"{text}\nPlain SMC gave {plain}, and was set aside: {self.reason}."


def tempered_smc(
    log_likelihood: LogDensity,
    prior: Any,
    *,
    particles: int = 4000,
    names: Iterable[str] | None = None,
    rng: Seed = None,
) -> SMCResult:
    r"""Estimate the evidence, and draw from the posterior, even if it has separated modes.

    Particles start as draws from the prior, and follow
    :math:`p(\theta) \, p(D \mid \theta)^\xi` as :math:`\xi` rises from 0 to 1. Each stage
    weights, resamples and moves them, and contributes a factor to

    .. math:: Z = \prod_t \operatorname{E}_{\xi_t}[p(D \mid \theta)^{\xi_{t+1} - \xi_t}].

    `log_likelihood` maps (..., d) to (...). `prior` is a distribution from this package or scipy,
    anything else with a normalised `logpdf` and `rvs`, or a list of independent ones. `names`
    labels the parameters. `particles` is rounded up to fill 40 equal groups, and a
    `RuntimeWarning` says when the groups disagree.

    Tempering starves a mode that is much narrower than another. So, as a safeguard, the peaks on
    which particles stood are climbed, and weighed by importance sampling. The plain run stands if
    its standard error is below 0.1 and it agrees with those weights. Otherwise the result is
    a second estimator: those weights, plus a new run that tempers only the rest of the posterior.
    The result's `estimator` says which it is, and its `plain` always holds the plain estimate.
    A spike on which no particle ever stood is missed.

    >>> from scipy import stats
    >>> def coin(p):
    ...     return 140 * np.log(p[..., 0]) + 110 * np.log(1 - p[..., 0])
    >>> run = bn.tempered_smc(coin, stats.uniform(), rng=0)
    >>> print(f"{run.log_evidence:.3f} ± {run.standard_error:.3f}")
    -174.031 ± 0.021
    """
    rng = generator(rng)
    model, start = _checked(log_likelihood, Proposal("prior", prior, names), particles, rng)
    S, names = len(start), model.prior.names

    run = _temper(Particles(model, start, names, rng))
    plain = Evidence(*_evidence(run.log_weights), model.log_likelihood.evaluations)

    peaks = _weighed_peaks(model, run, rng)
    points, log_weights = run.points, run.log_weights
    if reason := peaks.objection(run.points, plain.log_evidence, plain.standard_error):
        rest = _temper(Particles(peaks.rest, model.prior.rvs(S, rng), names, rng))
        points, log_weights = _together(peaks, rest)

    log_Z, standard_error = _evidence(log_weights)
    draws = points[rng.permutation(_resampled(scipy.special.softmax(log_weights), S, rng))]
    model.log_likelihood.review(draws, model.prior.logpdf)
    _warn_if_groups_disagree(standard_error)
    cost = model.log_likelihood.evaluations
    return SMCResult(log_Z, standard_error, cost, run.temperatures, draws, plain, reason, names)


class _Run(NamedTuple):
    temperatures: Array
    points: Array  # the final particles
    log_weights: Array  # theirs, with a row for each group: its weights sum to its estimate of Z
    history: list[tuple[Array, Array]]  # particles of every stage, with their log likelihoods


def _temper(particles: Particles) -> _Run:
    """Plain SMC: carry particles from the prior to the posterior."""
    _require_a_start_in_each_group(particles.log_likelihood)
    S, rng = len(particles.points), particles.rng
    powers, log_Z, history = [0.0], np.zeros((GROUPS, 1)), [particles.first(SCOUTS)]
    with progress("tempered SMC") as report:
        while (xi := powers[-1]) < 1:
            _refuse_endless_run(powers)
            next_xi = _next_power(particles.log_likelihood, xi)
            # Weight by the extra power of the likelihood, and record each group's average weight.
            log_r = _by_group((next_xi - xi) * particles.log_likelihood)
            log_Z += np.logaddexp.reduce(log_r, axis=1, keepdims=True) - np.log(S / GROUPS)
            # Resample within each group, and move.
            particles.keep(_resampled(scipy.special.softmax(log_r, axis=1) / GROUPS, S, rng))
            particles.move(next_xi)

            powers.append(next_xi)
            history.append(particles.first(SCOUTS))
            report(_share_done(powers))
    log_weights = np.repeat(log_Z - np.log(S / GROUPS), S // GROUPS, axis=1)
    return _Run(np.array(powers), particles.points, log_weights, history)


def _next_power(log_likelihood: Array, xi: float) -> float:
    """The power at which the weights keep `ESS_SHARE` of the particles."""
    relative = log_likelihood[np.isfinite(log_likelihood)] - log_likelihood.max()

    def surplus(log_rise: float) -> float:
        weights = np.exp(np.exp(log_rise) * relative)
        return effective_draws(weights) / len(weights) - ESS_SHARE

    if surplus(np.log(1 - xi)) >= 0:
        return 1.0
    log_rise = scipy.optimize.brentq(surplus, LOG_TINIEST, np.log(1 - xi), xtol=1e-6)
    return min(xi + math.exp(log_rise), 1.0)


def _resampled(shares: Array, size: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Pick indices at equal steps through the shares, so each group refills its own places."""
    marks = (np.arange(size) + rng.random()) / size
    return np.searchsorted(shares.cumsum()[:-1], marks, side="right")


def _by_group(values: NDArray[Any]) -> NDArray[Any]:
    return values.reshape(GROUPS, -1, *values.shape[1:])


def _evidence(log_weights: Array) -> tuple[float, float]:
    """The log of the groups' mean estimate, and its standard error."""
    return log_mean(np.logaddexp.reduce(log_weights, axis=1))


def _share_done(powers: list[float]) -> float:
    """The powers rise about geometrically."""
    return float(np.interp(np.log(powers[-1]), [np.log(powers[1]), 0], [0, 1]))


def _weighed_peaks(model: Model, run: _Run, rng: np.random.Generator) -> Peaks:
    """Climb the peaks on which particles stood, and weigh them by importance sampling."""
    visited, log_likelihoods = (np.concatenate(part) for part in zip(*run.history, strict=True))
    fits, S = find_peaks(model, visited, log_likelihoods, rng), len(run.points)
    # In a large run the peaks share their draws out, to keep the memory in step with the particles.
    each = max(min(S, SCOUTS), GROUPS * math.ceil(S / GROUPS / len(fits)))
    return Peaks(model, fits, each, rng)


def _together(peaks: Peaks, rest: _Run) -> tuple[Array, Array]:
    """Points and their log weights, with a part of the peaks' draws added to each group."""
    points = np.hstack([_by_group(rest.points), _by_group(peaks.points)])
    log_weights = np.hstack([rest.log_weights, _by_group(peaks.log_weights) + np.log(GROUPS)])
    return np.concatenate(points), log_weights


def _checked(
    log_likelihood: LogDensity, prior: Proposal, particles: int, rng: np.random.Generator
) -> tuple[Model, Array]:
    """The model, and the particles' start: draws from the prior."""
    S = GROUPS * math.ceil(whole_number("particles", particles, at_least=10 * GROUPS) / GROUPS)
    start = prior.rvs(S, rng)
    whole_number("particles per parameter", S // prior.d, at_least=20)
    checked = CheckedDensity(log_likelihood, start, "log_likelihood", prior.names)
    checked.evaluations, checked.batch = 0, POINTS_PER_CALL
    return Model(prior, checked), start


def _require_a_start_in_each_group(log_likelihood: Array) -> None:
    is_possible = np.isfinite(log_likelihood)
    if not _by_group(is_possible).any(axis=1).all():
        raise ValueError(
            f"log_likelihood is finite at only {is_possible.sum()} of {len(is_possible)} draws "
            "from the prior; check the data for missing values, narrow the prior, add particles, "
            f"and {STABLE_FORMS}"
        )


def _refuse_endless_run(powers: list[float]) -> None:
    if len(powers) > MAX_STAGES:
        raise ValueError(
            f"log_likelihood is still at the power {powers[-1]:.2g} after {MAX_STAGES} stages; "
            "check that it is bounded, and that the prior is not far from the data"
        )


def _warn_if_groups_disagree(standard_error: float) -> None:
    if standard_error > DOUBTFUL:
        warn(
            f"the groups of particles disagree, so the standard error of {standard_error:.2f} may "
            "be too small; use more particles"
        )
