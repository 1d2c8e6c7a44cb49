"""The three volumes, the faults that stop them, and the site's links to them."""

import copy
import re
import shutil
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

from tests.site import sample_book
from tests.site.sample_book import ROOT
from tools import patterns, pdf

needs_tex = pytest.mark.skipif(not shutil.which("latexmk"), reason="TeX is not installed")


def make_pdf(folder, **options):
    command = [sys.executable, "-m", "tools.pdf"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)


def links_on_front_page(site):
    article = BeautifulSoup((site / "index.html").read_text("utf-8"), "html.parser").article
    return [link["href"] for link in article.select("a[href$='.pdf']")], article.text


@needs_tex
def test_the_sample_book_is_typeset_and_linked(tmp_path):
    chapters = copy.deepcopy(sample_book.CHAPTERS)
    first = chapters["01_first"]
    first[0] = first[0].replace(sample_book.WIDE, "x")
    first.insert(-1, "#### Details: more of the answer\n\nSecret.")
    first.insert(1, "A **credible interval** is a range.")
    chapters["02_second"].append("## Again\n\nSome *credible intervals*.")
    longer_than_a_page = "> **Algorithm 2.2: Counting.** Start.\n>" + "\n> 1. Add one." * 70
    chapters["02_second"].append(longer_than_a_page)
    sample_book.write(tmp_path, chapters)
    entry = "credible interval (CI)\n  A range. [Chapter 1](../notebooks/01_first.ipynb)."
    (tmp_path / "book/glossary.md").write_text(f"# Glossary\n\n```{{glossary}}\n{entry}\n```")
    run = make_pdf(tmp_path)
    assert run.returncode == 0, run.stderr

    book, problems, solutions = (
        (tmp_path / pdf.LATEX / f"{name}.tex").read_text("utf-8") for name in pdf.VOLUMES
    )
    body, appendix = book.split(r"\appendix")
    assert "Add." in body and "Add." in problems and "Add." in solutions
    for answer in ("Count.", "4444", "Secret."):
        assert answer in appendix and answer in solutions
        assert answer not in body and answer not in problems
    assert r"\chapter{First}" in body and r"\tag{1.2}" in body
    assert r"\hyperref[\detokenize{notebooks/01_first:equation-1-2}]" in body
    assert r"\section{2.1 Boxes}" in body and body.count(r"\begin{sphinxuseclass}{box}") == 3
    assert body.count("has a slider") == 1
    stills = re.findall(r"\\still\{(.*?)\}\{(.*?)\}", body)
    assert [setting for setting, _ in stills] == ["n: 1", "n: 3"]
    assert all((tmp_path / pdf.LATEX / file).is_file() for _, file in stills)
    assert body.count("{draw}") == 2  # of three cells that draw, one is folded
    index = " ".join((tmp_path / pdf.LATEX / "bayesnotes.ind").read_text("utf-8").split())
    assert re.search(r"item credible interval \(CI\), \S+textbf\}\{\d+\}, \\hyperpage", index)
    assert re.search(r"item CI, \S+see\{credible interval", index)
    assert "{2.1 Boxes}" in (tmp_path / pdf.LATEX / "bayesnotes.toc").read_text("utf-8")

    assert sample_book.build_site(tmp_path).returncode == 0
    links, _ = links_on_front_page(tmp_path / "_build/html")
    assert links == [f"pdf/{name}.pdf" for name in pdf.VOLUMES]
    assert all((tmp_path / "_build/html" / link).is_file() for link in links)


@needs_tex
def test_a_sheet_holds_only_its_exercises_in_the_order_given(tmp_path):
    chapters = copy.deepcopy(sample_book.CHAPTERS)
    chapters["02_second"].append(
        "## Exercises\n\n### Exercise 2.1: Unset (pen, ★)\n\nDivide.\n\n#### Solution\n\nHalf."
        "\n\n### Exercise 2.2: Set (pen, ★)\n\nSquare (1.2).\n\n#### Solution\n\nNine."
    )
    sample_book.write(tmp_path, chapters)
    sheets = [(name, "Week 1 & 2", ["2.2", "1.1"], name == "key") for name in ("sheet", "key")]
    code = f"from tools import pdf; pdf.write_latex({sheets})"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    sheet, key = (tmp_path / pdf.LATEX / f"{name}.tex" for name in ("sheet", "key"))
    for _ in range(2):  # a second build reads what the first left
        assert pdf.typeset(sheet, once=True) == []
    sheet, key = sheet.read_text("utf-8"), key.read_text("utf-8")
    for text in (sheet, key):
        assert re.findall(r"\\section\{Exercise ([\d.]+):", text) == ["2.2", "1.1"]
        assert re.search(r"Square \S*\(1\.2\)", text)
        assert "Divide." not in text and "Half." not in text
    assert all(answer in key and answer not in sheet for answer in ("Nine.", "Count.", "4444"))


def test_a_site_without_pdfs_says_how_to_build_them(sample_site):
    links, text = links_on_front_page(sample_site[0])
    assert links == []
    assert "make pdf builds" in text


def test_missing_tex_is_explained():
    run = make_pdf(ROOT, env={"PATH": ""})
    assert run.returncode == 1
    assert "needs TeX" in run.stderr and "texlive-xetex" in run.stderr


@needs_tex
@pytest.mark.parametrize(
    ("body", "clue"),
    [
        (r"\[ \rule{2\linewidth}{1pt} \]", "Overfull"),
        ("★", "Missing character"),
        (r"\includegraphics{gone.png}", "gone.png"),
        (r"\ref{gone}", "undefined"),
    ],
)
def test_a_planted_fault_is_found(tmp_path, body, clue):
    source = tmp_path / "planted.tex"
    start = r"\documentclass{article}\usepackage{graphicx}\begin{document}"
    source.write_text(rf"{start} Text {body} \end{{document}}", "utf-8")
    assert clue in pdf.typeset(source)[0]


@pytest.mark.skipif(not (ROOT / pdf.PUBLISHED).exists(), reason="`make pdf` has not been run")
def test_the_real_sheets_hold_every_exercise_and_no_answer():
    source = "\n".join(path.read_text("utf-8") for path in sorted(ROOT.glob("notebooks/*.md")))
    numbers = [heading["number"] for heading in patterns.EXERCISE_HEADING.finditer(source)]
    problems, solutions = (
        (ROOT / pdf.LATEX / f"{name}.tex").read_text("utf-8") for name in ("problems", "solutions")
    )
    for volume in (problems, solutions):
        assert re.findall(r"\\section\{Exercise ([\d.]+):", volume) == numbers
    assert solutions.count(r"\foldtitle{Solution}") == len(numbers)

    # The first run of eight plain words in each hint or solution that has one.
    answers = re.findall(r"^#### (?:Hint|Solution)$(.*?)(?=^##)", source, re.MULTILINE | re.DOTALL)
    runs = (re.search(r"(?: [a-z]+){8}", answer) for answer in answers)
    phrases = [run[0] for run in runs if run and source.count(run[0]) == 1]
    assert sum(phrase in solutions for phrase in phrases) > len(numbers) / 2
    assert [phrase for phrase in phrases if phrase in problems] == []
