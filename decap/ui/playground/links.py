"""A prompt and its settings as query parameters, which outlast the server's disk."""

from collections.abc import Mapping
from urllib.parse import urlencode

from decap.core.settings import Settings, make_settings
from decap.core.steps import Trace
from decap.ui.playground.form import Typed, as_typed


def write_link(trace: Trace, defaults: Settings) -> str:
    """The query string, with only the settings that differ from the page's defaults."""
    texts = {name: text for name, text in as_typed(trace.question)._asdict().items() if text}
    settings = trace.settings.model_dump(exclude_none=True)
    changed = {name: value for name, value in settings.items() if value != getattr(defaults, name)}
    return "?" + urlencode(texts | changed)


def read_typed(query: Mapping[str, str]) -> Typed:
    return Typed(*(query.get(name, "") for name in Typed._fields))


def read_settings(query: Mapping[str, str]) -> Settings:
    """Parameters that are not settings, such as a Space's own, are passed over."""
    return make_settings(**{name: query[name] for name in Settings.model_fields if name in query})
