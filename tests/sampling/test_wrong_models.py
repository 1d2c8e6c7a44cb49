"""A mistake in a model moves its results by more than their Monte Carlo error."""

import copy

import pytest

from tests.sampling.trial import SAMPLED, check
from tools import monte_carlo

# For a chapter and a kind of fault: some of its code, and what replaces it.
FAULTS = {
    (14, "prior"): ('"reaction", mu=1, sigma=0.5', '"reaction", mu=1.5, sigma=0.15'),
    (14, "likelihood"): ("alpha=rate * mean, beta=rate,", "alpha=rate, beta=rate / mean,"),
    (15, "prior"): ('pm.HalfNormal("tau", sigma=1)', 'pm.HalfNormal("tau", sigma=0.1)'),
    (15, "link"): ('"switched", logit_p=eta,', '"switched", p=pm.math.invprobit(eta),'),
    (15, "index"): ("eta = theta[kind] + ", "eta = theta[kind - 1] + "),
    (16, "prior"): ('pm.HalfNormal("tau1", 10)', 'pm.HalfNormal("tau1", 1)'),
    (16, "index"): ("mean = theta[county] + w1 * table", "mean = theta[county - 1] + w1 * table"),
    (17, "prior"): ('pm.Normal("w", 0, scale,', 'pm.Normal("w", 0, scale / 10,'),
    (17, "link"): ('pm.Normal("y", eta,', 'pm.Normal("y", pm.math.exp(eta),'),
    (17, "index"): ("* z[index]", "* z[index - 1]"),
    (18, "prior"): ('= pm.LogNormal("shape", mu=0, sigma=0.5', '= pm.LogNormal("shape", 0, 0.05'),
    (18, "likelihood"): ("np.where(relapsed, np.inf, weeks)", "np.full(len(weeks), np.inf)"),
    (18, "index"): ("beta=1 / rate[group])", "beta=1 / rate[group - 1])"),
}


@pytest.mark.parametrize(("number", "fault"), FAULTS)
def test_the_chapter_fails(number, fault, tmp_path):
    chapter, (right, wrong) = SAMPLED[number], FAULTS[number, fault]
    altered = copy.deepcopy(chapter.stored)
    [cell] = [cell for cell in monte_carlo.code_cells(altered) if right in cell.source]
    cell.source = cell.source.replace(right, wrong)
    result = check(chapter, altered, tmp_path)
    assert result.returncode == 1
    # A sampled number or a printed check must differ. A crash would prove nothing.
    assert "more than Monte Carlo error" in result.stdout, result.stdout
    assert " with sd " in result.stdout or "FAILS" in result.stdout.partition("\nnow\n")[2]
