"""The Laplace approximation: a normal distribution matched to a density at its mode."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from bayesnotes._inputs.checks import Array, fits_in_memory, sample, whole_number
from bayesnotes._inputs.log_density import CheckedDensity, LogDensity
from bayesnotes._inputs.names import GivenNames, parameter_names, parameter_position
from bayesnotes._numerics.bell import Bell
from bayesnotes._numerics.mode import NoModeError, covariance_root, mode_and_hessian
from bayesnotes._results import brief, brief_point, summary_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

POINTS_PER_CALL = 32


@dataclass(frozen=True, eq=False, repr=False)
class LaplaceFit(Bell):
    r"""What `laplace` returns: :math:`q = \operatorname{Normal}(\hat\theta_\text{MAP}, C)`.

    It holds `mode` (d,), `hessian` and `cov` (d, d), `sd` (d,), `log_evidence`, `names`, and
    `evaluations`, the number of points at which the density was evaluated. That number can differ
    a little between processors. With `logpdf` and `rvs`, the fit serves as a proposal.

    >>> fit = bn.laplace(lambda p: -((p[..., 0] - 3) ** 2) / 8, [0.0], names=["mu"])
    >>> fit.hessian.round(6), fit.cov.round(6), fit.sd.round(6)
    (array([[-0.25]]), array([[4.]]), array([2.]))
    >>> print(fit.summary().round(2).loc["mu"].to_dict())
    {'mean': 3.0, 'sd': 2.0, '2.5%': -0.92, '97.5%': 6.92}
    >>> fit.student_t(df=4)
    Bell(mode=[mu=3], scale=[2], df=4)
    >>> line = fit.plot(matplotlib.figure.Figure().subplots(), "mu")
    """

    log_evidence: float
    evaluations: int

    @property
    def hessian(self) -> Array:
        r"""The matrix :math:`H` of second derivatives of :math:`\log f` at the mode."""
        inverse_root = np.linalg.inv(self.root)
        return np.asarray(-inverse_root @ inverse_root.T)

    @property
    def cov(self) -> Array:
        """The covariance :math:`C = (-H)^{-1}`."""
        return np.asarray(self.root.T @ self.root)

    @property
    def sd(self) -> Array:
        r"""The standard deviation of each parameter, :math:`\sqrt{C_{jj}}`."""
        return np.sqrt(np.diag(self.cov))

    def student_t(self, df: int = 4) -> Bell:
        r"""The safer proposal :math:`t_\nu(\hat\theta_\text{MAP}, C)`, with heavier tails."""
        return Bell(self.mode, self.root, whole_number("df", df), names=self.names)

    def summary(self, mass: float = 0.95) -> pd.DataFrame:
        """A row for each parameter: its mean, sd and central interval under the approximation."""
        mode, sd, z = self.mode, self.sd, scipy.special.ndtri
        return summary_table(self.names, mode, sd, lambda q: mode + sd * z(q), mass)

    def plot(self, ax: Axes, parameter: int | str = 0, **style: Any) -> Line2D:
        """Draw the marginal density of a parameter, by name or number, and return the line."""
        j = parameter_position(parameter, self.names, len(self.mode))
        z, sd = np.linspace(-4, 4, 201), self.sd[j]
        density = np.exp(-(z**2) / 2) / (np.sqrt(2 * np.pi) * sd)
        if self.names:
            ax.set_xlabel(self.names[j])
        return ax.plot(self.mode[j] + sd * z, density, **style)[0]

    def __repr__(self) -> str:
        mode = np.round(self.mode / self.sd, 5) * self.sd + 0.0  # hides rounding around zero
        return (
            f"LaplaceFit(mode={brief_point(mode, self.names)}, sd={brief(self.sd)}, "
            f"log_evidence={self.log_evidence:z.3f})"
        )


def laplace(
    log_density: LogDensity, start: ArrayLike, *, names: Iterable[str] | None = None
) -> LaplaceFit:
    r"""Approximate a density :math:`f` by a normal at the mode found uphill from `start`.

    With :math:`H` the Hessian of :math:`\log f` at the mode and :math:`C = (-H)^{-1}`,

    .. math:: Z \approx f(\hat\theta_\text{MAP}) \, (2 \pi)^{d/2} \, (\det C)^{1/2}.

    `log_density` maps points of shape (..., d) to values of shape (...), and `start` has
    shape (d,). No derivatives are needed. A density with no smooth peak inside its support
    is refused. Other modes are not looked for. `names` labels the parameters, and defaults to
    the index of `start`, if that is a Series.

    >>> def coin(p):
    ...     return 140 * np.log(p[..., 0]) + 110 * np.log(1 - p[..., 0])
    >>> bn.laplace(coin, start=[0.5])
    LaplaceFit(mode=[0.56], sd=[0.03139], log_evidence=-174.025)
    """
    log_f, start = _checked(log_density, start, names)
    d = len(start)

    # H is measured along axes that suit the peak, so Z gains the Jacobian of that linear change.
    mode, H, axes = _mode_or_explanation(log_f, start)
    C = np.linalg.inv(-H)
    log_height = log_f(mode[None])[0]
    log_width = d / 2 * np.log(2 * np.pi) + _log_det(C) / 2 + _log_det(axes)
    log_Z = float(log_height + log_width)

    root = covariance_root(C, axes)
    fit = LaplaceFit(mode, root, np.inf, log_Z, log_f.evaluations, names=log_f.names)
    _check_density_around(fit, log_f)
    return fit


def _log_det(matrix: NDArray[np.floating]) -> float:
    return float(np.linalg.slogdet(matrix).logabsdet)


def _checked(f: LogDensity, start: ArrayLike, names: GivenNames) -> tuple[CheckedDensity, Array]:
    point = sample("start", start)
    d = whole_number("len(start)", len(point))
    fits_in_memory("the differences around start", (d * (d + 1), d))
    # A single column of a DataFrame has the parameters down its rows.
    names = parameter_names(names, getattr(start, "T", start), d)
    log_f = CheckedDensity(f, point, names=names)
    log_f.evaluations, log_f.batch = 0, POINTS_PER_CALL
    log_f.at_start(point[None])
    return log_f, point


def _mode_or_explanation(log_f: CheckedDensity, start: Array) -> tuple[Array, Array, Array]:
    """If there is no mode, first look for a fault in the density that would explain it."""
    try:
        return mode_and_hessian(log_f, start)
    except NoModeError as error:
        onward = 0.1 * (error.point - start)[None]  # a false edge may have blocked the way up
        log_f.check_edges(error.point - onward, error.point + onward)
        log_f.check_independence(np.tile(error.point, (16, 1)))
        raise ValueError(
            f"log_density has no proper mode near {brief_point(error.point, log_f.names)}: "
            f"{error.reason}; try another start, add a prior that pins every parameter down, put a "
            "bounded parameter on a log or logit scale, or centre a parameter that is far from zero"
        ) from None


def _check_density_around(fit: LaplaceFit, log_f: CheckedDensity) -> None:
    d = len(fit.mode)
    reach = 3.5 * np.sqrt(d) * np.vstack([fit.root, -fit.root])
    log_f.check_edges(np.broadcast_to(fit.mode, reach.shape), fit.mode + reach)
    log_f.check_arithmetic(fit.mode + np.vstack([np.zeros(d), fit.root / 1000]))
