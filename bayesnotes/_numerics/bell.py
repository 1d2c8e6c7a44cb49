"""Distributions to draw from: the normal and the t in d dimensions."""

from dataclasses import dataclass, field

import numpy as np
import scipy
from numpy.typing import ArrayLike

from bayesnotes._inputs.checks import (
    Array,
    Seed,
    fits_in_memory,
    generator,
    numbers,
    require,
    whole_number,
)
from bayesnotes._inputs.names import Names, parameter_label, parameter_names
from bayesnotes._results import Result, brief, brief_point


@dataclass(frozen=True, eq=False, repr=False)
class Bell(Result):
    r"""A Student t distribution in :math:`d` dimensions, or its limit, the normal.

    .. math:: \theta = \text{mode} + z R

    Here :math:`R` is `root`, upper triangular, and the row :math:`z` is standard t with
    `df` degrees of freedom: normal if `df` is infinite. Unlike scipy's versions, it
    accepts parameters whose scales differ by many orders of magnitude. `names`, if given,
    says what the parameters are called.

    >>> q = bn.Bell(mode=np.zeros(2), root=np.eye(2), df=4)
    >>> q.rvs(1000, rng=0).shape
    (1000, 2)
    >>> print(q.pdf([0, 0]).round(4), q.logpdf([0, 0]).round(4))
    0.1592 -1.8379
    """

    mode: Array
    root: Array
    df: float
    names: Names = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        mode, root = numbers("mode", self.mode).flatten(), numbers("root", self.root).copy()
        if root.shape != (len(mode), len(mode)) or np.tril(root, -1).any() or 0 in np.diag(root):
            raise ValueError(
                f"root = {brief(root)} is no upper triangle of full rank, with a row for each "
                "parameter; give np.linalg.cholesky(covariance).T"
            )
        require(self.df > 0, "df", self.df, "is not positive; give np.inf for a normal")
        vars(self).update(mode=mode, root=root, names=parameter_names(self.names, None, len(mode)))
        super().__post_init__()

    def logpdf(self, points: ArrayLike) -> Array:
        """Log density at points of shape (..., d). With one parameter, a flat grid will do."""
        points, d = self._as_points(points), len(self.mode)
        offsets = np.subtract(points.reshape(-1, d), self.mode, order="F")  # quick for small d
        z = np.linalg.inv(self.root).T @ offsets.T
        squares = (z**2).sum(axis=0).reshape(points.shape[:-1])
        log_volume = d / 2 * np.log(2 * np.pi) + np.log(np.abs(np.diag(self.root))).sum()
        if self.df == np.inf:
            return np.asarray(-squares / 2 - log_volume)
        a, b = self.df / 2, d / 2
        constant = scipy.special.gammaln(b) - scipy.special.betaln(a, b) - b * np.log(a)
        return np.asarray(constant - (a + b) * np.log1p(squares / self.df) - log_volume)

    def pdf(self, points: ArrayLike) -> Array:
        """Density at points of shape (..., d). With one parameter, a flat grid will do."""
        return np.exp(self.logpdf(points))

    def rvs(self, size: int, rng: Seed = None) -> Array:
        """Random draws, of shape (size, d)."""
        size, rng = whole_number("size", size), generator(rng)
        fits_in_memory("size", (size, len(self.mode)))
        z = rng.standard_normal((size, len(self.mode)))
        if self.df < np.inf:
            z /= np.sqrt(rng.chisquare(self.df, (size, 1)) / self.df)
        return np.asarray(self.mode + z @ self.root)

    def _as_points(self, values: ArrayLike) -> Array:
        points, d = numbers("points", values), len(self.mode)
        if d == 1 and points.ndim < 2:
            return points[..., None]
        if points.shape[-1:] != (d,):
            raise ValueError(f"points has shape {points.shape}; give it a last axis of length {d}")
        return points

    def __repr__(self) -> str:
        scale = np.linalg.norm(self.root, axis=0)
        mode = brief_point(self.mode, self.names)
        return f"Bell(mode={mode}, scale={brief(scale)}, df={self.df:g})"


def fitted_normal(name: str, draws: Array, names: Names = None) -> Bell:
    """The normal distribution with the mean and covariance of `draws`, of shape (S, d)."""
    offsets = np.subtract(draws, draws[0], order="F")  # sums far from zero would lose digits
    mean = offsets.mean(axis=0)
    # root.T @ root is the covariance. To form that first would lose half of the digits.
    root = np.linalg.qr(offsets - mean, mode="r") / np.sqrt(len(draws) - 1)
    is_free = np.abs(np.diag(root)) > 1e-12 * np.linalg.norm(root, axis=0)
    if not is_free.all():
        culprit = parameter_label(names, int(is_free.argmin()))
        raise ValueError(
            f"{name} has {culprit} constant, or fixed by the others; "
            "leave it out. For shares that sum to 1, such as a Dirichlet's, take independent "
            "Gamma(alpha, 1) parameters and divide them by their sum"
        )
    return Bell(draws[0] + mean, root, np.inf)
