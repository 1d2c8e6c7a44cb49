"""Find the peaks of a density f, and weigh them by importance sampling.

Part of the way through tempering, a mode holds particles in proportion to its volume, whatever
its height. A narrow one may then hold none, so it has to be weighed without them.
"""

import numpy as np
import scipy

from bayesnotes._inputs.checks import Array
from bayesnotes._inputs.model import Model
from bayesnotes._numerics.bell import Bell
from bayesnotes._numerics.mode import covariance_root, mode_and_hessian

MAX_CLIMBS = 12
HEADROOM = 100  # a peak claims all of f up to about this many times its own fit
NEGLIGIBLE = 1e-4  # of the heaviest peak's evidence
PRECISE = 0.1  # nats: with a larger standard error, a run's agreement with the peaks shows little

Fit = tuple[Bell, float]  # a peak's rough shape, and the log of its rough evidence


def find_peaks(
    model: Model, points: Array, log_likelihoods: Array, rng: np.random.Generator
) -> list[Fit]:
    """Climb from the likeliest point, then from the likeliest beyond a valley, and so on."""
    fits: list[Fit] = []
    tiny = np.diag(1e-4 * points.std(axis=0))
    while len(points) and len(fits) < MAX_CLIMBS:
        start = points[log_likelihoods.argmax()]
        try:
            mode, hessian, axes = mode_and_hessian(model.log_f, start)
            normal = Bell(mode, covariance_root(np.linalg.inv(-hessian), axes), np.inf)
            fits.append((normal, _log_ratio_at_mode(model, normal)))
        except ValueError:  # the top is flat, or at a kink or an edge
            fits.append(_grown(model, Bell(start, tiny, np.inf), rng))
        # On the way up a single hill, no step leads down. Points try short and long ones by turns.
        steps = np.where(np.arange(len(points)) % 2, 0.3, 0.02)[:, None]
        is_apart = model(points + steps * (start - points))[1] < log_likelihoods - 0.01
        points, log_likelihoods = points.compress(is_apart, axis=0), log_likelihoods[is_apart]
    least = max(log_Z for _, log_Z in fits) + np.log(NEGLIGIBLE)
    return [(q, log_Z) for q, log_Z in fits if log_Z >= least]


def _grown(model: Model, q: Bell, rng: np.random.Generator) -> Fit:
    """Let a tiny normal grow into the hill around it, by refitting it to its weighted draws."""
    log_evidence = _log_ratio_at_mode(model, q)
    for _ in range(60):
        draws = q.rvs(200 + 20 * len(q.mode), rng)
        log_ratios = model.log_f(draws) - q.logpdf(draws)
        if np.isinf(log_ratios).all():
            break
        log_evidence = float(np.logaddexp.reduce(log_ratios) - np.log(len(draws)))
        cap = np.quantile(log_ratios[np.isfinite(log_ratios)], 0.8)  # so that no one draw decides
        weights = scipy.special.softmax(log_ratios.clip(max=cap))
        # Measured from the old centre, the spread grows for as long as the centre is moving.
        offsets = draws - q.mode
        spread = np.vstack([np.sqrt(weights[:, None]) * offsets, q.root / 10])  # never singular
        q = Bell(q.mode + weights @ offsets, np.linalg.qr(spread).R, np.inf)
    return q, log_evidence


def _log_ratio_at_mode(model: Model, q: Bell) -> float:
    return float(model.log_f(q.mode[None])[0] - q.logpdf(q.mode[None])[0])


class Peaks:
    """The part of f that lies under the fitted peaks, as weighted draws.

    With e the sum of the fits, raised by `HEADROOM`, that part is f e² / (e² + f²). It never
    exceeds e, so the weights are bounded however poor the fits.
    """

    def __init__(self, model: Model, fits: list[Fit], size: int, rng: np.random.Generator) -> None:
        self.model = model
        self.bells = [Bell(q.mode, q.root, df=4) for q, _ in fits]
        self.log_sizes = np.array([log_Z for _, log_Z in fits]) + np.log(HEADROOM)
        draws = [bell.rvs(size, rng) for bell in self.bells]
        self.points = np.hstack(draws).reshape(size * len(fits), -1)  # the peaks take turns
        log_q = np.logaddexp.reduce(self._log_bells(self.points), axis=1) + np.log(size)
        heights = model.log_f(self.points)
        self.log_parts = self._log_shares(self.points, heights) + (heights - log_q)[:, None]
        self.log_weights = np.asarray(np.logaddexp.reduce(self.log_parts, axis=1))

    def rest(self, points: Array) -> tuple[Array, Array]:
        """The log prior, and the log likelihood less what the peaks claim."""
        log_prior, log_likelihood = self.model(points)
        log_e = np.logaddexp.reduce(self._log_bells(points) + self.log_sizes, axis=1)
        left = scipy.special.log_expit(2 * (log_prior + log_likelihood - log_e))
        return log_prior, log_likelihood + left

    def objection(self, draws: Array, log_evidence: float, error: float) -> str:
        """Why posterior draws and their evidence will not do, or nothing if they will."""
        if not error < PRECISE:
            return f"its standard error is not below {PRECISE}"
        held = np.exp(self._log_shares(draws, self.model.log_f(draws))).mean(axis=0)
        log_due = np.logaddexp.reduce(self.log_parts, axis=0) - log_evidence
        due = np.exp(log_due.clip(max=1))
        if not (np.abs(held - due) <= 3 * error * np.sqrt(due)).all():
            return "it disagrees with importance sampling about the weight of a peak"
        return ""

    def _log_shares(self, points: Array, heights: Array) -> Array:
        """The log of the share of f that each peak claims, of shape (points, peaks)."""
        log_each = self._log_bells(points) + self.log_sizes
        log_e = np.logaddexp.reduce(log_each, axis=1, keepdims=True)
        with np.errstate(over="ignore"):  # np.nan_to_num turns -inf into the lowest float
            claimed = scipy.special.log_expit(2 * (log_e - heights[:, None]))
        return np.asarray(log_each - log_e + claimed)

    def _log_bells(self, points: Array) -> Array:
        return np.column_stack([bell.logpdf(points) for bell in self.bells])
