import html

import pytest
from jinja2 import ChoiceLoader, DictLoader

from decap.render.templating import ENVIRONMENT, document, render

TEXT = """<b>${1+1} {{x}} `a` \\ "q" 'r'"""
TEMPLATES = {
    "plain": "{{ text }}",
    "joined": "{{ [text, ''|safe]|join }}",
    "macro": "{% import 'parts.html' as parts %}{{ parts.note(text) }}",
    "styled": "<style>p {color: red}</style>{{ text }}",
}


@pytest.fixture(autouse=True)
def templates(monkeypatch):
    monkeypatch.setattr(ENVIRONMENT, "loader", ChoiceLoader([DictLoader(TEMPLATES), ENVIRONMENT.loader]))


@pytest.mark.parametrize("name", ["plain", "joined", "macro"])
def test_text_stays_text_however_a_template_prints_it(name):
    shown = str(render(name, text=TEXT))
    assert "<b>" not in shown and not set(shown) & set("${}`\\")
    assert TEXT in html.unescape(shown)


def test_a_piece_inside_another_is_not_escaped_twice():
    assert render("plain", text=render("macro", text=TEXT)) == render("macro", text=TEXT)


def test_a_document_keeps_its_styles():
    assert document("styled", text="<b>") == "<style>p {color: red}</style>&lt;b&gt;"
