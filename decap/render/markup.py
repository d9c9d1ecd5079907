"""Small pieces of HTML. A user's or a model's text reaches a page only through `esc`, `plot_text` or `markdown`."""

import html
import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from markdown_it import MarkdownIt
from markupsafe import Markup

from decap.core.figures import apart
from decap.core.steps import Span

# Gradio evaluates its HTML templates as JavaScript template strings, and Handlebars reads braces.
TEMPLATE_SIGNS = str.maketrans({"$": "&#36;", "{": "&#123;", "}": "&#125;", "`": "&#96;", "\\": "&#92;"})

_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable(["link", "image", "autolink", "reference"])
# A reply's headings are not the page's.
_MARKDOWN.add_render_rule("heading_open", lambda *_: '<p class="heading">')
_MARKDOWN.add_render_rule("heading_close", lambda *_: "</p>")


def esc(text: object) -> str:
    """Text that stays text in an element or a quoted attribute."""
    return html.escape(str(text)).translate(TEMPLATE_SIGNS)


def plot_text(text: object) -> str:
    """Text that stays text in a Plotly label, which reads some HTML, `%{...}` and `$...$`."""
    return html.escape(str(text), quote=False).translate(TEMPLATE_SIGNS)


def markdown(text: str) -> Markup:
    """A model's lists, emphasis, code and tables. Raw HTML, links and images stay text."""
    return Markup(_MARKDOWN.render(text).strip().translate(TEMPLATE_SIGNS))


def percent(share: float) -> str:
    """A whole percentage that never rounds a doubt to a certainty."""
    if 0 < share < 0.01:
        return "&lt;1%"
    return "&gt;99%" if 0.99 < share < 1 else f"{share:.0%}"


def percents(score: float, threshold: float) -> tuple[str, str]:
    """Whole percentages, unless those would read alike."""
    whole = Markup(percent(score)), Markup(percent(threshold))
    return whole if whole[0] != whole[1] or score == threshold else apart(score, threshold, 1, "%")


def marked(text: str, marks: Iterable[tuple[Span, str]]) -> str:
    """The text, escaped, with each span in a <mark> that has the given attributes."""
    pieces, done = [], 0
    for (start, end), attributes in sorted(marks):
        if start >= done:
            pieces += [esc(text[done:start]), f"<mark {attributes}>{esc(text[start:end])}</mark>"]
            done = end
    return "".join([*pieces, esc(text[done:])])


def differences(old: str, new: str) -> Markup:
    """The new text, with the words that the old one lacks marked."""
    words = list(re.finditer(r"\S+", new))
    steps = SequenceMatcher(None, old.split(), [word[0] for word in words], autojunk=False).get_opcodes()
    spans = [
        (words[start].start(), words[end - 1].end()) for op, _, _, start, end in steps if op != "equal" and end > start
    ]
    return Markup(marked(new, [(span, "") for span in spans]))


def note(text: str, tone: str = "") -> str:
    """A line of small print, or with the tone "warn" or "error" a message in a box. Nothing for no text."""
    role = ' role="alert"' if tone == "error" else ""
    return f'<p class="note {tone}"{role}>{esc(text)}</p>' if text else ""
