"""The one Jinja environment. Whatever a template is given stays text, unless it is `Markup`."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from decap.core.figures import apart
from decap.methods.table import METHODS, method_label, method_row
from decap.render.marks import mark_of
from decap.render.markup import TEMPLATE_SIGNS, markdown, percent, percents

ENVIRONMENT = Environment(
    loader=PackageLoader("decap.render"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
ENVIRONMENT.filters["percent"] = lambda share: Markup(percent(share))
ENVIRONMENT.filters["markdown"] = markdown
ENVIRONMENT.globals.update(mark_of=mark_of, apart=apart, percents=percents)
ENVIRONMENT.filters["method_label"] = method_label
ENVIRONMENT.filters["method_colour"] = lambda name: method_row(name).colour
ENVIRONMENT.tests["method"] = lambda name: name in METHODS


def render(template: str, /, **values: object) -> Markup:
    """A piece of HTML, fit for a Gradio component or another template. It can hold no <style> and no <script>.

    The signs that Gradio would evaluate are escaped in the finished piece, so that no filter can let one through.
    """
    return Markup(document(template, **values).strip().translate(TEMPLATE_SIGNS))


def document(template: str, /, **values: object) -> str:
    """HTML that Gradio never sees, such as a file or a notebook's cell. It may hold styles and scripts."""
    return ENVIRONMENT.get_template(template).render(values)
