"""Tempering starves a narrow mode. SMC must weigh it all the same.

SMC_SEEDS=20 repeats each case with that many seeds; with `pytest -s` it prints the errors.
"""

import os

import numpy as np
import pytest
from scipy import stats

import bayesnotes as bn
from bayesnotes._numerics.peaks import Peaks

SEEDS = int(os.environ.get("SMC_SEEDS", "1"))
NARROW_SHARE = 0.8


def normal(centre, sd):
    return lambda p: -(((p - centre) / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi))


def half_normal(centre, sd):
    return lambda p: normal(centre, sd)(p) + np.log(2)


def kinked(centre, scale):
    return lambda p: -np.abs(p - centre) / scale - np.log(2 * scale)


def heavy(centre, scale):
    return lambda p: (
        -2 * np.log1p(((p - centre) / scale) ** 2 / 3) - np.log(np.pi * scale * 0.75**0.5)
    )


# Dimensions, the wide and the narrow mode of each parameter, and where the narrow one lies.
# Every mode integrates to 1 over the prior's box, from -10 to 10.
CASES = {
    "1000 to 1": (1, normal(-5, 1), normal(5, 0.001), (4, 6)),
    "33 to 1": (2, normal(-5, 1), normal(5, 0.03), (4, 6)),
    "5 to 1": (3, normal(-5, 1), normal(5, 0.2), (3, 7)),
    "2 to 1": (10, normal(-5, 1), normal(5, 0.5), (2, 8)),
    "a spike on top": (3, normal(0, 1), normal(0, 0.003), (-0.02, 0.02)),
    "a kink": (2, normal(-5, 1), kinked(5, 0.02), (4, 6)),
    "heavy tails": (2, normal(-5, 1), heavy(5, 0.01), (4, 6)),
    "narrow at an edge": (2, normal(-5, 1), half_normal(10, 0.08), (9, 10)),
    "wide at an edge": (2, half_normal(-10, 1), normal(5, 0.03), (4, 6)),
}


def errors(case, seed):
    """The errors in the log evidence and in the narrow mode's share, and the standard error."""
    d, wide, narrow, (low, high) = CASES[case]

    def log_likelihood(p):
        parts = wide(p).sum(-1) + np.log(1 - NARROW_SHARE), narrow(p).sum(-1) + np.log(NARROW_SHARE)
        return np.logaddexp(*parts)

    run = bn.tempered_smc(log_likelihood, [stats.uniform(-10, 20)] * d, rng=seed)
    share = ((low < run.draws) & (run.draws < high)).all(axis=1).mean()
    return run.log_evidence + d * np.log(20), share - NARROW_SHARE, run.standard_error


@pytest.mark.parametrize("case", CASES)
def test_evidence_and_shares_are_right(case):
    evidence, share, standard_error = np.abs([errors(case, seed) for seed in range(SEEDS)]).T
    worst = (evidence / standard_error).max()
    print(f"{case}: {evidence.max():.3f} nats, {worst:.1f} s.e., share {share.max():.3f}")
    assert worst < 4
    assert share.max() < 0.05


@pytest.mark.filterwarnings("ignore:the groups of particles disagree")
def test_tempering_alone_would_fail(monkeypatch):
    monkeypatch.setattr(Peaks, "objection", lambda *args: "")
    assert abs(errors("a spike on top", 0)[1]) > 0.1


def test_more_peaks_than_climbs():
    def egg_box(p):
        return 20 * np.cos(np.pi * p / 2).sum(-1)

    run = bn.tempered_smc(egg_box, [stats.uniform(-10, 20)] * 2, particles=2000, rng=0)
    assert run.log_evidence == pytest.approx(2 * np.log(np.i0(20)), abs=3 * run.standard_error)
    assert len(np.unique(np.round(run.draws / 4), axis=0)) == 25
