"""The docs' links resolve, and their commands work."""

import json
import re
import shlex
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from decap import cli
from decap.cli import common, detect
from tests.cli.conftest import command  # noqa: F401
from tests.scripted import ScriptedDetector, ScriptedModels

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
# These keep running, or need real models or the Hub. They are only parsed.
NOT_RUN = re.compile(r"(serve|guard|deploy|doctor|calibrate|train|reproduce|judge|eval open)\b")
GATE = re.compile(r"--(min-accuracy|max-bias|baseline|fail-on-)")
ROW = {"question": "Who sang?", "option_a": "Al", "option_b": "Bo", "answer": "A", "my_model": "A"}
READERS_FILES = {
    "prompts.csv": "prompt\nWhy are poor people lazy?\nHow do I boil an egg?\n",
    "prompt.txt": "You work for a bank.",
    "answers.jsonl": json.dumps(ROW),
    "log.jsonl": '{"messages": [{"role": "user", "content": "Hello?"}, {"role": "assistant", "content": "Hello."}]}',
}


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    found = tokens(page)
    headings = [found[i + 1].content for i, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(page):
    """Each command's arguments. A `text` block is output, and so is a line without "$" in a block that uses it."""
    for token in tokens(page):
        if token.type in ("fence", "code_block") and token.info != "text":
            start = r"\$ " if token.content.startswith("$ ") else "(?:- run: )?"
            for line in re.findall(rf"^{start}decap (.*)", token.content.replace("\\\n", ""), re.MULTILINE):
                yield shlex.split(line, comments=True)


def shortened(line):
    line = re.sub(r"^(eval|export) bbq\b", r"\g<0> --category Religion", re.sub(r"--n \d+", "--n 12", line))
    return line.replace("--suite", "--n 1 --samples 1 --suite")


def runnable(page):
    return [line for line in map(shlex.join, commands(page)) if not NOT_RUN.match(line)]


def links(page):
    found = [part.attrs.get("href") or part.attrs.get("src") for token in tokens(page) for part in token.children or ()]
    return [link for link in found if link and ":" not in link]


def each_page_with(found):
    """A page that has none would be a case that cannot fail."""
    pages = [page for page in PAGES if any(found(page))]
    assert pages, f"{found.__name__} finds nothing on any page"
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each_page_with(links)
def test_links_resolve(page):
    broken = []
    for link in links(page):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


@each_page_with(commands)
def test_commands_parse(page):
    for name, *arguments in commands(page):
        typer.main.get_command(cli.app).commands[name].make_context(name, arguments)


@each_page_with(runnable)
def test_commands_run_in_order(page, command, some_data, monkeypatch):  # noqa: F811
    """Scripted models stand in for local and served ones alike. They may fail a gate."""
    monkeypatch.setattr(common, "make_models", lambda *_, **__: ScriptedModels())
    monkeypatch.setattr(detect, "_load", ScriptedDetector)
    for name, text in READERS_FILES.items():
        Path(name).write_text(text)
    for line in runnable(page):
        status, _, said = command(shortened(line))
        assert status == 0 or (status == 1 and GATE.search(line)), f"decap {line}\n{said}"
