"""What users pass is converted exactly, or refused with its name, its value and a way out."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import bayesnotes as bn
from bayesnotes._inputs import checks


@pytest.mark.parametrize(
    "values",
    [
        (True, False),
        np.array([1, 0], "uint8"),
        np.ma.array([1, 0]),
        [Decimal(1), Fraction(0)],
        pd.Series([1, 0], dtype="Int64"),
        pd.Series([1, 0], dtype="category"),
        pd.DataFrame({"x": [1, 0]}),
    ],
)
def test_containers_become_one_float_sample(values):
    np.testing.assert_array_equal(checks.sample("x", values), [1.0, 0.0], strict=True)


@pytest.mark.parametrize(
    ("convert", "values", "message"),
    [
        (checks.numbers, np.nan, "x = nan is missing"),
        (checks.numbers, [1, None], r"x\[1\] = None is missing"),
        (checks.numbers, [[1, 2], [3, np.inf]], r"x\[1, 1\] = inf is infinite"),
        (checks.numbers, [1, "2"], r"x\[1\] = '2' is not a number"),
        (checks.numbers, {"a": 1}, "is not a number"),
        (checks.numbers, [[1], [1, 2]], "unequal length"),
        (checks.numbers, [1j], "complex"),
        (checks.numbers, pd.to_datetime(["2020-01-01"]), "datetime"),
        (checks.numbers, [2**60 + 1], "more digits"),
        (checks.numbers, [10**400], "more digits"),
        (checks.positive, 0, "x = 0 is not positive"),
        (checks.non_negative, -1e-300, "is negative"),
        (checks.shape_parameter, 1e14, "past the limit"),
        (checks.counts, [1, 0.5], r"x\[1\] = 0.5 is not whole"),
        (checks.counts, 1e12 + 1, "x = 1000000000001 is past the limit"),
        (checks.sample, np.ones((3, 2)), r"shape \(3, 2\)"),
        (checks.whole_number, 0, "1 or more"),
        (checks.whole_number, [3], "one number"),
        (checks.fits_in_memory, (10**5, 10**5), "100,000 x 100,000"),
        (checks.probabilities, np.array([[1, 0], [1, 1.0]]), r"sum of x\[1\] = 2"),
    ],
)
def test_refusals(convert, values, message):
    with pytest.raises(ValueError, match=message):
        convert("x", values)


def test_infinity_passes_only_on_request():
    assert checks.numbers("x", -np.inf, infinite=True) == -np.inf


def test_one_number_serves_every_observation():
    assert list(checks.sample_with(np.zeros(3), "x", 2)[1]) == [2, 2, 2]


def test_common_shape():
    assert checks.common_shape(a=(3, 1), b=(2,), c=()) == (3, 2)


@pytest.mark.parametrize("rng", [-1, 0.5, "seed", np.random])
def test_a_bad_seed_is_refused(rng):
    with pytest.raises(ValueError, match=r"rng = .* is no seed"):
        checks.generator(rng)


@pytest.mark.parametrize("prior", [bn.Beta(1, 1), bn.Mixture([bn.Beta(1, 1)], [1])], ids=repr)
def test_totals_without_their_names_get_advice(prior):
    def bayes_factor(*data):
        return bn.log_bayes_factor(prior, *data, null=0.5)

    for call in (prior.update, prior.log_evidence, bayes_factor):
        with pytest.raises(TypeError, match="successes=47, trials=100"):
            call(47, 100)
