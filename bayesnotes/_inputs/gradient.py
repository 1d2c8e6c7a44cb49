"""The slopes of a log density, from the user's gradient or else by finite differences."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from bayesnotes._inputs.checks import Array
from bayesnotes._inputs.log_density import CheckedDensity, retry_in_halves
from bayesnotes._results import brief_point

Gradient = Callable[[Array], ArrayLike]

# In widths of the target. An error in a slope costs speed, never accuracy, so we choose a step
# that is long enough to outweigh the rounding in a log density.
DIFFERENCE = 0.01
CHECKED_POINTS = 32

_REMEDY = (
    "it must take points of shape (..., d) and return the derivatives of log_density in the "
    "same shape: index with p[..., 0], join with np.stack([...], axis=-1), and turn pandas data "
    "into arrays with .to_numpy(dtype=float). Or leave the gradient out"
)


def gradient_and_start(
    gradient: Gradient | ArrayLike | None, start: ArrayLike | None
) -> tuple[Gradient | None, ArrayLike]:
    """Sort out the arguments of `hmc`, where a start may stand in the place of the gradient."""
    if gradient is None or callable(gradient):
        if start is not None:
            return gradient, start
    elif start is None:
        return None, gradient
    fault = "start is missing" if start is None else "gradient is not a function"
    raise ValueError(
        f"{fault}; call hmc(log_density, gradient, start), or hmc(log_density, start=[...]) "
        "if you have no gradient"
    )


class Slopes:
    """The slopes of log f at points (m, d), along each column of a `shape` (d, d)."""

    def __init__(self, log_density: CheckedDensity, gradient: Gradient | None) -> None:
        self.log_density, self.gradient, self.has_worked = log_density, gradient, False

    def __call__(self, points: Array, shape: Array) -> Array:
        if self.gradient is None:
            return self._central_differences(points, shape)
        return self._supplied(self.gradient, points) @ shape

    def check(self, points: Array, widths: Array) -> None:
        """Refuse a gradient that does not lie between the slopes of log f on either side."""
        if self.gradient is None:
            return
        points, names = points[:CHECKED_POINTS], self.log_density.names
        claimed, log_f = self._supplied(self.gradient, points.copy()), self.log_density(points)
        rounding = 1e-5 + 1e-14 * np.abs(log_f)
        for j, axis in enumerate(np.eye(points.shape[1])):
            h = widths[j] / 1000 + np.spacing(np.abs(points[:, j]))
            sides = [points + sign * h[:, None] * axis for sign in (-1, 1)]
            left, right = [(self.log_density(x) - log_f) / (x - points)[:, j] for x in sides]
            slope = (left + right) / 2
            allowed = np.abs(right - left) + np.abs(slope) / 100 + rounding / h
            wrong = np.isfinite(slope) & ~(np.abs(claimed[:, j] - slope) <= allowed)
            if wrong.mean() > 0.1:
                i, along = wrong.argmax(), f" along {names[j]}" if names else ""
                raise ValueError(
                    f"gradient[..., {j}] = {claimed[i, j]:.4g} at {brief_point(points[i], names)}, "
                    f"where the slope of log_density{along} is {slope[i]:.4g}; look for a wrong "
                    "sign or a missing term, or for rounding in log_density"
                )

    def _central_differences(self, points: Array, shape: Array) -> Array:
        """Steps follow the shape, so units do not matter. Across an edge, the slope is NaN."""
        m, d = points.shape
        steps = DIFFERENCE * shape.T
        neighbours = points[:, None] + np.vstack([steps, -steps])
        log_f = self.log_density(neighbours.reshape(-1, d)).reshape(m, 2, d)
        slopes = (log_f[:, 0] - log_f[:, 1]) / (2 * DIFFERENCE)
        return np.where(np.isfinite(slopes), slopes, np.nan)

    def _supplied(self, gradient: Gradient, points: Array) -> Array:
        self.log_density.evaluations += len(points)
        try:
            values = np.asarray(gradient(points), dtype=np.float64)
        except (ValueError, TypeError, LookupError) as error:
            if isinstance(error, np.linalg.LinAlgError) and self.has_worked:
                return retry_in_halves(partial(self._supplied, gradient), points, points.shape[1:])
            message = f"gradient failed on shape {points.shape} ({error}); {_REMEDY}"
            raise ValueError(message) from error
        if values.shape != points.shape:
            raise ValueError(
                f"gradient returned shape {values.shape} for {points.shape}; {_REMEDY}"
            )
        self.has_worked = True
        return values
