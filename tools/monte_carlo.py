"""The Monte Carlo error of each number in a chapter, measured by running it under other seeds."""

import copy
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from nbformat import NotebookNode

from tools.readings import read

SEEDS = 20
FIRST_SEED = 1001
BAND = 8  # standard deviations; book/chapter_format.md says why
ESS_GAIN = 0.5  # of the mean: another version of the sampler may be this much more efficient
LAST_DIGIT = 2  # the most units of the last printed digit that a standard deviation may reach

_SEED_LINE = re.compile(r"^SEED = \d+", re.MULTILINE)


def is_sampled(cell: NotebookNode) -> bool:
    return "sampled" in cell.metadata.get("tags", [])


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def fingerprint(notebook: NotebookNode) -> str:
    code = json.dumps([cell.source for cell in code_cells(notebook)])
    return hashlib.sha256(code.encode()).hexdigest()[:16]


def reseeded(notebook: NotebookNode, seed: int) -> NotebookNode:
    """Copy a notebook, with another value on its line `SEED = ...`."""
    notebook = copy.deepcopy(notebook)
    setting = [cell for cell in code_cells(notebook) if _SEED_LINE.search(cell.source)]
    if len(setting) != 1:
        raise ValueError("a chapter with sampled cells needs one line such as SEED = 15")
    setting[0].source = _SEED_LINE.sub(f"SEED = {seed}", setting[0].source)
    return notebook


@dataclass
class Errors:
    """For each cell that samples, by its execution count, the mean and sd of its numbers."""

    code: str = ""
    seeds: int = 0
    cells: dict[str, dict[str, str]] = field(default_factory=dict)

    @staticmethod
    def path(chapter: Path) -> Path:
        return chapter.parent / "monte_carlo" / f"{chapter.stem}.json"

    @classmethod
    def load(cls, chapter: Path) -> "Errors":
        path = cls.path(chapter)
        return cls(**json.loads(path.read_text("utf-8"))) if path.exists() else cls()

    def save(self, chapter: Path) -> None:
        path = self.path(chapter)
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1) + "\n", "utf-8", newline="\n")

    @classmethod
    def measure(cls, stored: NotebookNode, reruns: list[NotebookNode]) -> "Errors":
        errors = cls(fingerprint(stored), len(reruns))
        for cell, *again in zip(*map(code_cells, [stored, *reruns]), strict=True):
            words, numbers = read(cell.outputs)
            runs = [read(other.outputs) for other in again]
            if changed := [other for other, _ in runs if other != words]:
                raise ValueError(
                    f"the words of this cell change with the seed:\n{cell.source}\n\n"
                    f"{words[:500]}\n\nbecame\n\n{changed[0][:500]}"
                )
            values = np.array([[number.value for number in run] for _, run in runs])
            if is_sampled(cell) or (values != [number.value for number in numbers]).any():
                errors.cells[str(cell.execution_count)] = {
                    "mean": " ".join(f"{mean:z.8g}" for mean in values.mean(axis=0)),
                    "sd": " ".join(f"{sd:.3g}" for sd in values.std(axis=0, ddof=1).round(12)),
                }
        return errors

    def covers(self, cell: NotebookNode) -> bool:
        return str(cell.execution_count) in self.cells

    def misfits(self, cell: NotebookNode, outputs: list[NotebookNode]) -> Iterator[str]:
        """Say where a run of a stored cell differs from it by more than chance allows."""
        (stored, _), (words, numbers) = read(cell.outputs), read(outputs)
        if words != stored:
            yield f"the words differ: stored\n{stored[:500]}\nnow\n{words[:500]}"
        elif len(numbers) != len(measured := self._measured(cell)):
            yield "this cell's Monte Carlo errors have not been measured; refresh the chapter"
        else:
            for number, (mean, sd) in zip(numbers, measured, strict=True):
                band = BAND * sd + number.unit * (1 + 1e-6)
                gain = ESS_GAIN * mean if number.is_ess else 0
                if not mean - band <= number.value <= mean + band + gain:
                    yield f"{number.place} is {number.value:g}, not {mean:g} with sd {sd:g}"

    def noisy_digits(self, cell: NotebookNode) -> Iterator[str]:
        _, numbers = read(cell.outputs)
        for number, (_, sd) in zip(numbers, self._measured(cell), strict=False):
            if "." in number.text and sd > LAST_DIGIT * number.unit:
                yield f"{number.text} has a Monte Carlo error of {sd:g}; print fewer digits"

    def _measured(self, cell: NotebookNode) -> list[tuple[float, float]]:
        entry = self.cells.get(str(cell.execution_count), {"mean": "", "sd": ""})
        means, sds = (map(float, entry[key].split()) for key in ("mean", "sd"))
        return list(zip(means, sds, strict=True))
