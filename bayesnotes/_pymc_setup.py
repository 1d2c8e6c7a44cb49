"""Get a notebook ready for PyMC, which the package itself never imports."""

import os
import warnings
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec


def prepare_pymc() -> None:
    """Call this before `import pymc`. It says what to install, if anything is missing.

    It also makes PyMC compile with Numba, so that no C compiler is needed, unless you have set
    `PYTENSOR_FLAGS` yourself. And it hides ArviZ's notice that version 1 is coming.

    >>> bn.prepare_pymc()
    """
    if missing := [name for name in ("pymc", "nutpie", "arviz") if find_spec(name) is None]:
        raise ModuleNotFoundError(
            f"This chapter needs {', '.join(missing)}. Run this in a new cell:\n\n"
            '    %pip install pymc nutpie arviz "pytensor>=2.38.3" "numba>=0.64"\n\n'
            "Then restart the kernel. Or repeat the command that installed bayesnotes, "
            "with [lab,models] in place of [lab]."
        )
    os.environ.setdefault("PYTENSOR_FLAGS", "cxx=,mode=NUMBA")
    _allow_long_loops()
    warnings.filterwarnings("ignore", r"\s*ArviZ is undergoing a major refactor", FutureWarning)


def _allow_long_loops() -> None:
    """Let PyTensor, PyMC's compiler, join as many arrays in one loop as it does with a C compiler.

    Without one it stops at numpy's limit of 32, which Numba does not have, and has no setting for
    this. A larger model then falls into many small loops, which take far longer to compile.
    """
    if import_module("pytensor").config.mode == "NUMBA":
        with suppress(ImportError):  # a later PyTensor may move it, and then only time is lost
            rewrites = import_module("pytensor.tensor.rewriting.elemwise")
            vars(rewrites)["elemwise_max_operands_fct"] = lambda node: 1024
