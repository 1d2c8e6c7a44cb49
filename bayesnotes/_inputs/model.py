"""A user's prior and likelihood, taken together."""

from dataclasses import dataclass

import numpy as np

from bayesnotes._inputs.checks import Array
from bayesnotes._inputs.log_density import CheckedDensity
from bayesnotes._inputs.proposal import Proposal


@dataclass(frozen=True)
class Model:
    """A prior, and a likelihood that is only asked about points which the prior allows."""

    prior: Proposal
    log_likelihood: CheckedDensity

    def __call__(self, points: Array) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):  # proposals stray outside the prior's support
            log_prior = self.prior.logpdf(points)
        if (inside := np.isfinite(log_prior)).all():
            return log_prior, self.log_likelihood(points)
        log_likelihood = np.full(len(points), -np.inf)
        log_likelihood[inside] = self.log_likelihood(points.compress(inside, axis=0))
        return np.where(inside, log_prior, -np.inf), log_likelihood

    def log_f(self, points: Array) -> Array:
        """The log of prior times likelihood."""
        return np.asarray(np.add(*self(points)))
