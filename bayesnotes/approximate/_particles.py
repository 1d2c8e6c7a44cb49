"""A population of particles, and the Metropolis moves that keep it spread over its target."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from bayesnotes._inputs.checks import Array
from bayesnotes._inputs.names import Names
from bayesnotes._numerics.bell import fitted_normal

Target = Callable[[Array], tuple[Array, Array]]  # points to their log prior and log likelihood

MAX_SWEEPS = 50
FORGOTTEN = 0.1  # the correlation between old and new particles at which the moves stop
WHOLE_GAPS = 0.2  # the share of jumps that are long enough to reach another mode
AIMED_ACCEPTANCE = 0.25


class Particles:
    """The particles, with the log prior and log likelihood of each."""

    def __init__(
        self, target: Target, points: Array, names: Names, rng: np.random.Generator
    ) -> None:
        self.target, self.points, self.names, self.rng = target, points, names, rng
        self.log_prior, self.log_likelihood = target(points)
        self.stride = 1 / np.sqrt(points.shape[1])

    def first(self, count: int) -> tuple[Array, Array]:
        """A copy of some of the particles, with their log likelihoods."""
        return self.points[:count].copy(), self.log_likelihood[:count].copy()

    def keep(self, index: NDArray[np.intp]) -> None:
        self.points, self.log_prior = self.points.take(index, axis=0), self.log_prior[index]
        self.log_likelihood = self.log_likelihood[index]

    def move(self, xi: float) -> None:
        """Take Metropolis steps until the particles forget whether their likelihood was high."""
        was_high, middle = self._is_high(), len(self.points) // 2
        first, second = slice(middle), slice(middle, None)
        for _ in range(MAX_SWEEPS):
            # Each half learns its proposals from the other: learning from itself would bias it.
            for half, other_half in (first, second), (second, first):
                self._offer_fresh_draws(half, self.points[other_half], xi)
                self._offer_jumps(half, self.points[other_half], xi)
            is_high = self._is_high()
            covariance = (was_high & is_high).mean() - was_high.mean() * is_high.mean()
            if 4 * covariance < FORGOTTEN:  # each has the variance of a fair coin, 1/4
                return

    def _is_high(self) -> NDArray[np.bool_]:
        middle = (len(self.points) - 1) // 2
        return np.asarray(self.log_likelihood > np.partition(self.log_likelihood, middle)[middle])

    def _offer_fresh_draws(self, half: slice, others: Array, xi: float) -> None:
        """A draw from a fitted normal renews a particle at once, if the target is near normal."""
        q = fitted_normal("prior", others, self.names)
        fresh = q.rvs(len(others), self.rng)
        log_q_old, log_q_fresh = q.logpdf(np.array([self.points[half], fresh]))
        self._offer(half, fresh, xi, log_q_old - log_q_fresh)

    def _offer_jumps(self, half: slice, others: Array, xi: float) -> None:
        """The gap between two particles suits any shape: it spans one mode, or leads to another."""
        gaps = self._shuffled(others - self._shuffled(others))
        signs = 2 * self.rng.integers(2, size=len(others)) - 1
        strides = np.where(self.rng.random(len(others)) < WHOLE_GAPS, 1, self.stride)
        accepted = self._offer(half, self.points[half] + (signs * strides)[:, None] * gaps, xi, 0)
        self.stride *= np.exp(accepted - AIMED_ACCEPTANCE)

    def _offer(self, half: slice, points: Array, xi: float, log_hastings: Array | float) -> float:
        """Accept or reject by the Metropolis-Hastings rule, and return the share accepted."""
        log_prior, log_likelihood = self.target(points)
        gain = log_prior - self.log_prior[half]
        gain += xi * (log_likelihood - self.log_likelihood[half])
        log_uniform = -self.rng.exponential(size=len(points))
        moved = np.flatnonzero(log_uniform < gain + log_hastings)
        self.points[half][moved] = points.take(moved, axis=0)
        self.log_prior[half][moved] = log_prior[moved]
        self.log_likelihood[half][moved] = log_likelihood[moved]
        return len(moved) / len(points)

    def _shuffled(self, rows: Array) -> Array:
        return rows.take(self.rng.permutation(len(rows)), axis=0)
