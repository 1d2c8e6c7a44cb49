"""A Gaussian process as a reader types it: its Cholesky factorisation fails far from the mode."""

import numpy as np
import pytest
from scipy import special, stats

import bayesnotes as bn

X = np.linspace(0, 10, 20)
SQUARES = (X[:, None] - X) ** 2
Y = 50 * (np.sin(X) + np.random.default_rng(0).normal(0, 0.02, 20))
PRIOR = stats.multivariate_normal([0, 0, 0], 5**2)  # of the log amplitude, length and noise

pytestmark = pytest.mark.filterwarnings("ignore:R-hat", "ignore:The effective sample size")


class Likelihood:
    def __init__(self, y=Y):
        self.y, self.failures = y, 0

    def __call__(self, p):
        amplitude, length, noise = np.exp(p.T)[..., None, None]
        covariance = amplitude**2 * np.exp(-SQUARES / (2 * length**2)) + noise**2 * np.eye(20)
        try:
            root = np.linalg.cholesky(covariance)
        except np.linalg.LinAlgError:
            self.failures += 1
            raise
        z = np.linalg.solve(root, self.y[:, None])[..., 0]
        return -(z**2 / 2 + np.log(np.diagonal(root, axis1=1, axis2=2))).sum(axis=-1)

    def with_prior(self, p):
        return self(p) + PRIOR.logpdf(p)


@pytest.fixture(scope="module")
def on_a_grid():
    """The posterior means and the log marginal likelihood, from a box where nothing fails."""
    axes = np.linspace(2.5, 8, 23), np.linspace(0, 1.8, 25), np.linspace(-1.5, 1.5, 21)
    points = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
    log_f = Likelihood().with_prior(points)
    volume = np.prod([axis[1] - axis[0] for axis in axes])
    return special.softmax(log_f) @ points, special.logsumexp(log_f) + np.log(volume)


@pytest.mark.parametrize("sampler", [bn.metropolis, bn.hmc])
def test_a_sampler_steps_over_the_points_that_fail(sampler, on_a_grid):
    likelihood = Likelihood()
    fits = [
        sampler(likelihood.with_prior, [0, 0, 0], draws=20, warmup=50, rng=seed)
        for seed in range(6)
    ]
    draws = np.concatenate([fit.draws for fit in fits]).reshape(-1, 3)
    assert likelihood.failures
    assert draws.mean(axis=0) == pytest.approx(on_a_grid[0], abs=0.1)


def test_laplace_finds_one_mode_from_every_start():
    likelihood = Likelihood()
    modes = [bn.laplace(likelihood.with_prior, [0, 0, s / 10]).mode for s in range(8)]
    assert likelihood.failures
    assert np.ptp(modes, axis=0).max() < 1e-4


def test_smc_gives_no_weight_to_prior_draws_that_fail(on_a_grid):
    likelihood = Likelihood()
    result = bn.tempered_smc(likelihood, PRIOR, particles=1000, rng=0)
    assert likelihood.failures
    assert result.log_evidence == pytest.approx(on_a_grid[1], abs=0.5)


def test_failures_that_cut_off_real_probability_are_refused():
    noiseless = Likelihood(np.sin(X))
    with pytest.raises(ValueError, match="add a little to the diagonal"):
        bn.metropolis(noiseless.with_prior, [0, 0, 0], draws=100, warmup=100, rng=0)


def test_a_gradient_may_fail_at_some_points_after_the_search():
    failures = []

    def gradient(p):
        if np.abs(p).max() > 3:
            failures.append(p)
            raise np.linalg.LinAlgError("Singular matrix")
        return -p

    fit = bn.hmc(lambda p: -(p**2).sum(axis=-1) / 2, gradient, [0], draws=500, rng=0)
    assert failures
    assert stats.kstest(fit.draws[:, ::5].ravel(), "norm").pvalue > 0.01


def test_a_factorisation_that_never_works_keeps_its_own_message():
    with pytest.raises(ValueError, match="1-dimensional array given"):
        bn.laplace(lambda p: np.linalg.cholesky(p[..., 0]), [1, 1])
    with pytest.raises(ValueError, match=r"gradient failed .* must be square"):
        bn.hmc(lambda p: -(p**2).sum(axis=-1), np.linalg.inv, [1, 1], chains=5)
