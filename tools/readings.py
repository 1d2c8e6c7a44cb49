"""Split what a cell prints and plots into its numbers, and the words around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from nbformat import NotebookNode

from tools.pictures import pictures
from tools.plotted import Summary

UNSEEN = 0.002  # of the axes: about one pixel

_NUMBER = re.compile(r"\s*([-−+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d*)?(?:e[-+]?\d+)?)\s*")


@dataclass(frozen=True)
class Number:
    """`unit` is the least change that a reader could see. `text` is empty for a plotted number."""

    value: float
    unit: float
    place: str
    text: str = ""
    is_ess: bool = False


def read(outputs: list[NotebookNode]) -> tuple[str, list[Number]]:
    """Return the words, with # in the place of each number, and the numbers."""
    parts = [part for output in outputs for part in _parts(output)]
    return "\n".join(words for words, _ in parts), [n for _, numbers in parts for n in numbers]


def _parts(output: NotebookNode) -> Iterator[tuple[str, list[Number]]]:
    if output.output_type == "stream":
        words, numbers = _printed(output.text)
        yield f"{output.name}: {words}", numbers
    elif pictures([output]):
        for frame, summary in enumerate(output.metadata.get("plotted", [])):
            yield from _plotted(summary, frame)
    else:
        yield from (_printed(str(output.data[form])) for form in sorted(output.data))


def _printed(text: str) -> tuple[str, list[Number]]:
    numbers = []
    for match in _NUMBER.finditer(text):
        value = Decimal(match[1].replace(",", "").replace("−", "-"))
        before = " ".join(text[max(0, match.start() - 30) : match.start()].split())
        unit = 10.0 ** int(value.as_tuple().exponent)
        place = f"the number after {before!r}"
        numbers.append(Number(float(value), unit, place, match[1], before.endswith("ESS")))
    return " ".join(_NUMBER.sub("#", text).split()), numbers


def _plotted(summary: Summary, frame: int) -> Iterator[tuple[str, list[Number]]]:
    for key, text in sorted(summary.items()):
        if key == "words":
            yield _printed(text)
            continue
        values = [float(word) for word in text.split()]
        if key.endswith("limits"):  # in pairs: low, high
            units = [UNSEEN * abs(value - values[i ^ 1]) for i, value in enumerate(values)]
        else:  # a count, then sums
            units = [1] + [UNSEEN] * (len(values) - 1)
        place = f"a summary of frame {frame}, {key}"
        yield key, [Number(v, unit, place) for v, unit in zip(values, units, strict=True)]
