"""What the book derives and then reuses. For figures, import `bayesnotes.draw` as well."""

from bayesnotes import datasets as datasets
from bayesnotes._pymc_setup import prepare_pymc as prepare_pymc
from bayesnotes.approximate import *  # noqa: F403
from bayesnotes.datasets.table import read_table as read_table
from bayesnotes.distributions import *  # noqa: F403
from bayesnotes.mcmc import *  # noqa: F403
from bayesnotes.selection import *  # noqa: F403

__version__ = "0.4.1"
