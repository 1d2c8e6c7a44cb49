"""Bridge sampling: the evidence, from posterior draws that you already have."""

from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bayesnotes._inputs.checks import Array, Seed, generator, require
from bayesnotes._inputs.draws import by_axis_names, require_chains_first
from bayesnotes._inputs.false_edges import STABLE_FORMS
from bayesnotes._inputs.log_density import CheckedDensity, LogDensity
from bayesnotes._numerics.bell import fitted_normal
from bayesnotes._results import warn
from bayesnotes.approximate.estimates import Evidence, mean_with_error
from bayesnotes.mcmc.diagnostics import error_of_mean, rhat


def bridge_sampling(log_density: LogDensity, draws: ArrayLike, *, rng: Seed = None) -> Evidence:
    r"""Estimate the evidence :math:`Z` from draws of the posterior :math:`p = f / Z`.

    A normal :math:`q` is fitted to the first half of each chain. With the second half, and
    as many new draws from :math:`q`, Meng and Wong's (1996) estimate solves

    .. math::

        \sum_{\theta \sim q} \frac{f}{f + Z q}
        = \sum_{\theta \sim p} \frac{Z q}{f + Z q}.

    `draws` has shape (chain, draw, d), or (draw, d) or (draw,) for one chain or independent
    draws. Autocorrelation enters the standard error. A `RuntimeWarning` says when chains
    disagree, plainly do not come from :math:`f`, or barely overlap :math:`q`. A mode that no
    chain visited is left out.

    >>> draws = np.random.default_rng(0).beta(141, 111, size=4000)
    >>> def coin(p):
    ...     return 140 * np.log(p[..., 0]) + 110 * np.log(1 - p[..., 0])
    >>> bn.bridge_sampling(coin, draws, rng=1)
    Evidence(log_evidence=-174.02743 ± 0.00050, evaluations=4000)
    """
    chains, names = _as_chains(draws), getattr(draws, "names", None)
    first, second = _halves(chains)
    q = fitted_normal("draws", first, names)
    # A child generator, so that the seed that made `draws` does not make them again.
    proposed = q.rvs(len(second), generator(rng).spawn(1)[0])
    log_f = CheckedDensity(log_density, second, names=names)
    at_p = log_f(second) - q.logpdf(second)
    at_q = log_f(proposed) - q.logpdf(proposed)
    _require_density_at_draws(at_p)
    log_f.review(second)

    def terms(log_Z: float) -> tuple[Array, Array]:
        """f / (f + Z q) at the draws from q, and Z q / (f + Z q) at those from the posterior."""
        return scipy.special.expit(at_q - log_Z), scipy.special.expit(log_Z - at_p)

    def imbalance(log_Z: float) -> float:
        left, right = terms(log_Z)
        return float(left.sum() - right.sum())

    log_Z = _root(imbalance, near=np.concatenate([at_p, at_q]))
    left, right = terms(log_Z)
    right = right.reshape(len(chains), -1)
    _check_bridge(chains, left, right)
    standard_error = _error_of_gap(left, right) / float(right.mean())
    return Evidence(log_Z, standard_error, evaluations=len(second) + len(proposed))


def _halves(chains: Array) -> tuple[Array, Array]:
    """The first half of every chain, and the second, each of shape (S, d)."""
    middle = chains.shape[1] // 2
    return np.concatenate(chains[:, :middle]), np.concatenate(chains[:, middle:])


def _root(falling: Callable[[float], float], near: Array) -> float:
    """Where a falling function is zero. If nowhere, a value so low that the overlap is refused."""
    near = near[np.isfinite(near)]
    low, high = near.min() - 30, near.max() + 30  # so far out, every term is 0 or 1
    has_root = falling(low) > 0 > falling(high)
    return float(scipy.optimize.brentq(falling, low, high, maxiter=2000) if has_root else low)


def _error_of_gap(independent: Array, chains: Array) -> float:
    """The standard error of the difference between two means."""
    return float(np.hypot(mean_with_error(independent).standard_error, error_of_mean(chains)))


def _check_bridge(chains: Array, left: Array, right: Array) -> None:
    """Refuse draws that do not overlap q, and warn of any other sign of trouble."""
    if (overlap := right.sum()) < 1:
        raise ValueError(
            f"draws overlap their fitted normal in {overlap:.1f} points; check that they come "
            "from log_density, and put bounded parameters on a log or logit scale"
        )
    # The equation holds with any common factor in its terms, but only if the draws come from f.
    check_left, check_right = left * (left - 1 / 2), right * (1 / 2 - right)
    misfit = abs(check_left.mean() - check_right.mean()) / _error_of_gap(check_left, check_right)
    if (disagreement := np.max(rhat(chains))) > 1.1 or overlap < 20 or misfit > 5:
        warn(
            f"the evidence cannot be trusted (R-hat = {disagreement:.2f}, overlap = {overlap:.0f} "
            f"draws, misfit = {misfit:.1f} standard errors); check that the draws come from "
            "log_density, run longer chains, or use tempered_smc"
        )


def _require_density_at_draws(at_p: Array) -> None:
    remedy = "or NaN where there is a draw; give the density that made the draws, on the same scale"
    require(np.isfinite(at_p), "log_density", at_p, f"{remedy}, and {STABLE_FORMS}")


def _as_chains(draws: ArrayLike) -> Array:
    draws, is_named = by_axis_names(draws)
    chains = draws.reshape(-1, 1) if draws.ndim < 2 else draws
    if chains.ndim == 2:
        chains = chains[..., None] if is_named else chains[None]
    n_chains, length, d = chains.shape[:3]
    if chains.ndim > 3 or length < 8 or n_chains * length < 100 + 4 * d:
        raise ValueError(
            f"draws has shape {draws.shape}; give (chain, draw, parameter) or (draw, parameter), "
            "with 8 or more draws in a chain, and in all 100 plus 4 for each parameter"
        )
    require_chains_first(chains)
    return chains
