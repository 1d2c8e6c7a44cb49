"""PyMC is an extra: the package says how to get it, and never imports it."""

import os
import subprocess
import sys

import pytest

import bayesnotes as bn
from tools.chapter import Chapter
from tools.pairs import find_chapters

LIBRARIES = ["pymc", "nutpie", "arviz"]


@pytest.mark.parametrize("missing", LIBRARIES)
def test_a_missing_library_is_named_with_the_way_to_install_it(monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(ModuleNotFoundError, match=rf"(?s)needs {missing}\..*\[lab,models\]"):
        bn.prepare_pymc()


def printed(code, **settings):
    """Run in a new process, since PyTensor reads its flags only once."""
    env = {k: v for k, v in os.environ.items() if k != "PYTENSOR_FLAGS"} | settings
    code = f"import bayesnotes.draw; bayesnotes.prepare_pymc()\n{code}"
    return subprocess.check_output([sys.executable, "-c", code], text=True, env=env).split()


def test_flags_that_the_user_set_are_kept():
    code = "import pytensor; print(pytensor.config.mode)"
    assert printed(code, PYTENSOR_FLAGS="cxx=,mode=FAST_COMPILE") == ["FAST_COMPILE"]


def test_the_package_imports_none_of_them():
    assert set(printed("import sys; print(*sys.modules)")).isdisjoint(LIBRARIES)


FORTY_ARRAYS = """
import warnings, pytensor, pytensor.tensor as pt
warnings.filterwarnings("ignore", "Loop fusion failed")
arrays = [pt.vector() for _ in range(40)]
total = arrays[0]
for array in arrays[1:]:
    total = abs(total - array)
f = pytensor.function(arrays, total)
print(len(f.maker.fgraph.apply_nodes), f(*[[i * i] for i in range(40)])[0])
"""


def test_numba_joins_many_arrays_in_one_loop():
    assert printed(FORTY_ARRAYS) == ["1", "780.0"]  # 39^2 - 38^2 + ... = 39 * 40 / 2


def test_numpy_is_not_given_a_loop_that_is_too_long_for_it():
    loops, total = printed(FORTY_ARRAYS, PYTENSOR_FLAGS="cxx=,linker=vm")
    assert int(loops) > 1
    assert total == "780.0"


@pytest.mark.parametrize("source", find_chapters(), ids=lambda source: source.stem)
def test_only_part_three_imports_them_and_only_after_the_check(source):
    cells = Chapter(source).code_cells
    text = "".join(f"\n{cell.source}" for _, cell in cells)
    imports = [text.find(f"\nimport {name}") for name in LIBRARIES if f"\nimport {name}" in text]
    if imports:
        assert int(source.name[:2]) > 13
        assert 0 < text.find("bn.prepare_pymc()") < min(imports)
    assert not any(f"\nfrom {name}" in text for name in LIBRARIES)
