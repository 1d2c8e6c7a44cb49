PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
BUILT := _build/.built
SOURCES := _config.yml _toc.yml pyproject.toml \
	$(shell find book bayesnotes course notebooks tools -type f -not -path '*/.*' -not -name '*.pyc' -not -name '* *')
SEEDS ?= 20
# ArviZ 0.23 writes a file at its first import of the day, which fails if two workers do so at once.
IMPORT_ARVIZ := $(BIN)/python -W ignore -c "import arviz"
BENCH_VENV ?= .venv-bench

.PHONY: book test test-sampling lab refresh test-site pdf course test-course homework marks bench pins

book: $(READY)
	@rm -rf $(BUILT) $(addprefix _build/html/,book notebooks _images _modules _sources)
	$(BIN)/jupyter-book build . -W -n --keep-going --all -q
	@touch $(BUILT)
	@echo "Open $(CURDIR)/_build/html/index.html"

# Name chapters to check them alone: make test CHAPTERS=15
test: $(READY)
ifdef CHAPTERS
	$(BIN)/python -m tools.check $(CHAPTERS)
	$(BIN)/pytest -q $(foreach number,$(CHAPTERS),notebooks/$(shell printf %02d $(number:0%=%))_*.ipynb)
else
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@$(IMPORT_ARVIZ)
	$(BIN)/pytest -q -n 2 --dist loadfile
endif

# Shows that the sampled chapters pass under other seeds, and fail on planted faults.
test-sampling: $(READY)
	@$(IMPORT_ARVIZ)
	TRIAL_SEEDS=$(SEEDS) $(BIN)/pytest -q -n 2 tests/sampling

test-site: $(BUILT)
	$(BIN)/pytest -q -n 2 tests/site

# The site links to the PDFs from its next build on.
pdf: $(READY)
	@rm -f $(BUILT)
	$(BIN)/python -m tools.pdf

# Name weeks to build them alone: make course WEEKS=4. The site links to them from its next build on.
course: $(READY)
	@rm -f $(BUILT)
	@$(BIN)/python -m tools.course $(WEEKS)

test-course: $(READY)
	@$(IMPORT_ARVIZ)
	$(BIN)/pytest -q -n 2 --dist loadfile tests/course

# See book/marking.md. The settings go unexpanded by the environment, so that a $ or a quote stays as typed.
$(foreach name,CLASS ROSTER PHRASE SUBMISSIONS,$(eval override $(name) := $$(value $(name))))
export CLASS ROSTER PHRASE SUBMISSIONS
homework marks: $(READY)
	@$(BIN)/python -m tools.course.homework.commands $@ --class="$$CLASS" --homework="$$HOMEWORK" \
		--roster="$$ROSTER" --phrase="$$PHRASE" --submissions="$$SUBMISSIONS" \
		--seconds="$$LIMIT" --kernel="$$KERNEL"

lab: $(READY)
	$(BIN)/jupyter trust notebooks/*.ipynb
	$(BIN)/jupyter lab notebooks

refresh: $(READY)
	$(BIN)/python -m tools.refresh $(CHAPTERS)

pins: $(READY)
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--fork-strategy fewest --no-annotate --custom-compile-command "make pins" -o requirements.txt

$(BUILT): $(READY) $(SOURCES)
	$(MAKE) book

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; v = sys.version_info[:2]; (3, 11) <= v <= (3, 14) or sys.exit("This needs Python 3.11 to 3.14, not %d.%d. Try: make PYTHON=python3.13" % v)'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

# Name jobs to run them alone: make bench JOBS="hpd scaling"
bench: $(BENCH_VENV)/.ready
	@command -v c++ > /dev/null || { echo "make bench needs a C++ compiler, or PyMC runs unfairly slowly."; exit 1; }
	@$(BENCH_VENV)/bin/python -m compileall -q bayesnotes benchmarks # as pip did for the peers
	@OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1 NUMBA_NUM_THREADS=1 \
		BAYESNOTES_PROGRESS=0 PYTHONWARNINGS=ignore::FutureWarning \
		$(BENCH_VENV)/bin/python -m benchmarks $(JOBS)

$(BENCH_VENV)/.ready: benchmarks/requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 12) or sys.exit("make bench needs Python 3.12 or later. Try: make bench PYTHON=python3.13")'
	$(PYTHON) -m venv --clear $(BENCH_VENV)
	$(BENCH_VENV)/bin/python -m pip install --quiet -r benchmarks/requirements.txt
	touch $@
