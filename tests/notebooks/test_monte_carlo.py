"""Comparing a sampled cell within its Monte Carlo error, on made-up cells that need no kernel."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tools import monte_carlo
from tools.monte_carlo import Errors
from tools.plotted import summarise
from tools.readings import read


def printed(text):
    return [new_output("stream", text=text)]


def report(draws, digits=3):
    return printed(f"mean {draws.mean():7.{digits}f} of {draws.size:,}; exact 0.250")


def picture(draws):
    figure = Figure()
    ax = figure.subplots()
    ax.plot(draws[:2000], draws[2000:4000], ".")
    ax.set(xlim=(-5, 5), ylim=(-5, 5), title=f"median {np.median(draws):.2f}")
    plotted = {"plotted": [summarise(figure)]}
    return [new_output("display_data", {"image/png": ""}, metadata=plotted)]


def sample(seed, mean=0, sd=1):
    return np.random.default_rng(seed).normal(mean, sd, 10_000)


def measured(show, tags=("sampled",)):
    def notebook(seed):
        outputs = show(sample(seed))
        cell = new_code_cell(outputs=outputs, execution_count=1, metadata={"tags": list(tags)})
        return new_notebook(cells=[cell])

    stored, *reruns = map(notebook, range(monte_carlo.SEEDS + 1))
    return stored.cells[0], Errors.measure(stored, reruns)


def test_numbers_are_read_with_their_signs_and_last_digits():
    words, numbers = read(printed("a  -0.50, b +1.2e-03 of 4,000 in [ 7 −12.]"))
    assert words == "stdout: a#, b#of#in [##]"
    assert [number.value for number in numbers] == [-0.5, 0.0012, 4000, 7, -12]
    assert [number.unit for number in numbers] == pytest.approx([0.01, 1e-4, 1, 1, 1])


def test_the_measured_error_is_the_standard_error_of_a_mean():
    _, errors = measured(report)
    sds = [float(sd) for sd in errors.cells["1"]["sd"].split()]
    assert sds == pytest.approx([1 / 10_000**0.5, 0, 0], rel=0.35)


@pytest.mark.parametrize("show", [report, picture])
def test_other_seeds_pass_and_a_shift_of_a_fifth_of_an_sd_fails(show):
    cell, errors = measured(show)
    for seed in range(100, 130):
        assert not list(errors.misfits(cell, show(sample(seed))))
        assert list(errors.misfits(cell, show(sample(seed, mean=0.2))))


def test_a_cloud_of_points_that_only_widens_fails():
    cell, errors = measured(picture)
    assert "lines" in str(list(errors.misfits(cell, picture(sample(100, sd=1.5)))))


@pytest.mark.parametrize(
    "outputs",
    [
        printed("mean 0.001 of 10,000; exact 0.252"),
        printed("mean nan of 10,000; exact 0.250"),
        printed("mode 0.001 of 10,000; exact 0.250"),
        [*report(sample(1)), new_output("stream", name="stderr", text="divergences")],
        [],
    ],
)
def test_a_changed_constant_or_word_and_a_new_warning_fail(outputs):
    cell, errors = measured(report)
    assert not list(errors.misfits(cell, printed("mean 0.001 of 10,000; exact 0.250")))
    assert list(errors.misfits(cell, outputs))


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("ESS 2400, mean 1700", True),
        ("ESS 2700, mean 1700", False),
        ("ESS 1600, mean 1700", False),
        ("ESS 1700, mean 2400", False),
    ],
)
def test_only_an_ess_may_be_somewhat_higher_than_it_was(text, passes):
    cell, errors = measured(lambda _: printed("ESS 1700, mean 1700"))
    assert any(errors.misfits(cell, printed(text))) != passes


def test_a_cell_whose_errors_were_never_measured_fails():
    cell, _ = measured(report)
    assert "not been measured" in str(list(Errors().misfits(cell, cell.outputs)))


@pytest.mark.parametrize(("digits", "is_noise"), [(2, False), (3, True)])
def test_digits_past_the_error_are_named(digits, is_noise):
    cell, errors = measured(lambda draws: report(draws, digits))
    assert any(errors.noisy_digits(cell)) == is_noise


def test_a_cell_with_no_tag_is_noticed_only_if_it_varies():
    cell, errors = measured(report, tags=[])
    assert errors.covers(cell)
    cell, errors = measured(lambda draws: printed(f"{draws.size} draws"), tags=[])
    assert not errors.covers(cell)


def test_words_that_change_with_the_seed_are_refused():
    with pytest.raises(ValueError, match="words of this cell change"):
        measured(lambda draws: printed(str(draws.mean() > 0)))


def test_reseeding_changes_the_seed_line_of_a_copy():
    notebook = new_notebook(cells=[new_code_cell("DATA_SEED = 3\nSEED = 15")])
    assert monte_carlo.reseeded(notebook, 7).cells[0].source == "DATA_SEED = 3\nSEED = 7"
    assert notebook.cells[0].source.endswith("15")
    with pytest.raises(ValueError, match="SEED = 15"):
        monte_carlo.reseeded(new_notebook(cells=[new_code_cell("seed = 1")]), 7)
