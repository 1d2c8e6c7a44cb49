"""Code that a chapter shows without running it, because it is slow or its pictures vary."""

import os
import re
import subprocess
import sys
import textwrap

from tools.chapter import Chapter
from tools.pairs import find_chapters


def split_at(number, pattern):
    """Return the code that runs before some prose, and the code that this prose shows."""
    before = []
    for cell in Chapter(*find_chapters([number])).stored.cells:
        if cell.cell_type == "code":
            before.append(cell.source)
        elif shown := re.findall(pattern, cell.source, re.DOTALL):
            return "\n".join(before), "\n".join(shown)
    raise LookupError(pattern)


def run(*parts):
    result = subprocess.run(
        [sys.executable, "-c", "\n".join(parts)],
        env=os.environ | {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr


def test_arviz_draws_the_trace_and_rank_plots():
    before, shown = split_at("14", r"`(az\.plot_\w+\([^`]*\))`")
    ranks = shown.replace("plot_trace", "plot_rank")
    assert ranks != shown
    run(before, "plt.close('all')", shown, ranks, "assert len(plt.get_fignums()) == 2")


def test_the_library_gives_the_correlation_the_chapters_prior():
    before, shown = split_at("16", r"```python\n(.*?)```")
    run(
        before,
        "with pm.Model() as shown:\n" + textwrap.indent(shown, "    "),
        "rho, people = pm.draw([shown['rho'], theta], 2000, random_seed=1)",
        "assert people.shape == (2000, 18, 2)",
        "assert stats.kstest((1 + rho) / 2, stats.beta(2, 2).cdf).pvalue > 1e-4",
    )


def cells_between(number, first, last):
    """The code cells from the prose that holds `first` to the prose that holds `last`."""
    cells = Chapter(*find_chapters([number])).stored.cells
    start, end = (
        next(i for i, cell in enumerate(cells) if mark in cell.source) for mark in (first, last)
    )
    return [cell.source for cell in cells[start:end] if cell.cell_type == "code"]


def test_the_workflow_copied_for_counts_agrees_with_the_exercises_own_sampler():
    _, shown = split_at("17", r"```python\n(FILE = .*?)```")
    settings, *steps = cells_between("17", "## 17.7", "## 17.8")
    run(
        *cells_between("17", "# 17. ", "## 17.1"),
        settings,
        shown,
        *steps,
        "reported = expected('yes', average) - expected('no', average)",
        *cells_between("17", "### Exercise 17.3", "### Exercise 17.4"),
        "assert slopes and all(passed.values())",
        "ends = [np.quantile(x, [0.05, 0.5, 0.95]) for x in (reported, change)]",
        "np.testing.assert_allclose(*ends, atol=0.05)  # under a third of the posterior sd",
    )


def test_pymcs_gaussian_process_agrees_with_the_grid():
    before, shown = split_at("19", r"```python\n(.*?)```")
    run(
        before,
        "bn.prepare_pymc()",
        shown,
        "ends = np.quantile(fit.posterior['ell'], [0.025, 0.5, 0.975])",
        "np.testing.assert_allclose(ends, [3.6, 5.2, 6.8], atol=0.4)  # from Exercise 19.8",
    )
