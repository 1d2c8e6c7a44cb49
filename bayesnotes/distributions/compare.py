"""Compare two independent quantities by formula or quadrature, with no sampling."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bayesnotes._inputs import checks, pandas_labels
from bayesnotes._inputs.checks import Values
from bayesnotes._numerics import comparisons
from bayesnotes.distributions.base import plain
from bayesnotes.distributions.mixture import Mixture
from bayesnotes.distributions.normal import Symmetric
from bayesnotes.distributions.univariate import Continuous

Comparison = Callable[[Continuous, Continuous], Values]


def prob_greater(x: Continuous, y: Continuous) -> Values:
    r"""The probability that one quantity exceeds another, independent one.

    .. math:: \Pr(X > Y) = \int p_X(t) \Pr(Y < t) \, dt

    `x` and `y` are continuous distributions of any families, or batches that broadcast. Two
    marginals of one `Dirichlet` or `Regression` are not independent, and are refused.

    >>> round(bn.prob_greater(bn.Beta(7, 5), bn.Beta(4, 8)), 6)
    0.90081
    """
    _require_comparable(x, y)
    if type(x) is type(y) and (answer := x._prob_greater(y)) is not None:
        return plain(answer)
    if isinstance(x, Mixture) or isinstance(y, Mixture):
        return _average_over_components(prob_greater, x, y)
    return _pair_by_pair(_mean_of_cdf, x, y)


def expected_loss(x: Continuous, y: Continuous) -> Values:
    r"""What choosing `x` over `y` is expected to cost, when larger is better.

    .. math:: \operatorname{E}[\max(Y - X, 0)] = \int \Pr(X \le t < Y) \, dt

    It takes the same distributions as `prob_greater`.

    >>> round(bn.expected_loss(bn.Beta(1, 1), bn.Beta(1, 1)), 6)
    0.166667
    """
    _require_comparable(x, y)
    if type(x) is type(y) and (answer := x._expected_loss(y)) is not None:
        return plain(answer)
    if isinstance(x, Mixture) or isinstance(y, Mixture):
        return _average_over_components(expected_loss, x, y)
    return _pair_by_pair(_area_between, x, y)


def _mean_of_cdf(x: Continuous, y: Continuous) -> float:
    """The integral of p_X(t) Pr(Y < t)."""
    if comparisons.overlap_beyond_floats(x.cdf, y.cdf) > 1e-12:
        raise ValueError(f"{x} and {y} have mass beyond the range of floats; use milder shapes")
    return comparisons.mean_of_cdf(y.cdf, y._quantile, x._quantile, x._tail)


def _area_between(x: Continuous, y: Continuous) -> float:
    """The integral of Pr(X <= t) Pr(Y > t)."""
    x._require_light_tails()
    y._require_light_tails()
    return comparisons.integral(lambda t: x.cdf(t) * y.sf(t), x._quantile, y._quantile)


def _average_over_components(compare: Comparison, x: Any, y: Any) -> Values:
    if isinstance(x, Mixture):
        return x._average([compare(part, y) for part in x.components])
    return plain(y._average([compare(x, part) for part in y.components]))


def _pair_by_pair(compare: Comparison, x: Continuous, y: Continuous) -> Values:
    if isinstance(x, Symmetric) and isinstance(y, Symmetric):
        # Floats are closest together near 0, so move both until the narrower peak is there.
        origin = np.where(x.scale < y.scale, x.loc, y.loc)
        x, y = (type(d)(**d._parameters | {"loc": d.loc - origin}) for d in (x, y))
    answers = np.zeros(shape := np.broadcast_shapes(x.batch_shape, y.batch_shape))
    for index in np.ndindex(shape):
        answers[index] = compare(x._members(index, shape), y._members(index, shape))
    return plain(answers)


def _require_comparable(x: Continuous, y: Continuous) -> None:
    for name, dist in (("x", x), ("y", y)):
        if not isinstance(dist, Continuous):
            raise ValueError(
                f"{name} = {dist!r} is no continuous distribution of one number; give one from "
                "this package, such as a marginal. To compare with a fixed value, use sf"
            )
        dist._require_proper()
    checks.common_shape(x=x.batch_shape, y=y.batch_shape)
    pandas_labels.same_index(True, x=x, y=y)
    if x._joint and y._joint and x._joint.overlaps(y._joint):
        source = type(x._joint.source).__name__
        raise ValueError(f"x and y come from one {source}, so are not independent; compare its rvs")
