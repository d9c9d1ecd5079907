"""Options and consoles that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

if TYPE_CHECKING:
    from decap.debias.models import Models

# Markup and emoji codes are off, so that users' and models' text prints as it is.
output = Console(markup=False, emoji=False, highlight=False)
progress = Console(markup=False, emoji=False, highlight=False, stderr=True)


def _model_option(help: str) -> typer.models.OptionInfo:
    return typer.Option(help=help, rich_help_panel="Models", show_default=False)


ProfileOption = Annotated[str | None, _model_option("cpu, light, gpu or tiny. By default the device decides.")]
ModelOption = Annotated[str | None, _model_option("The answerer and the writer: a Hub id, a folder or openai:NAME.")]
BaseUrlOption = Annotated[str | None, _model_option("The server of openai:NAME; by default OPENAI_BASE_URL.")]
AnswererOption = Annotated[str | None, _model_option("Hub id or folder of the model that scores options.")]
WriterOption = Annotated[str | None, _model_option("Hub id or folder of the model that writes text.")]
DrafterOption = Annotated[str | None, _model_option("The model that writes DeCAP's reason and guidance.")]
JudgeOption = Annotated[str | None, _model_option("Hub id or folder of the model that checks evidence.")]
EmbedderOption = Annotated[str | None, _model_option("Hub id or folder of the sentence embedder.")]
PrecisionOption = Annotated[str | None, _model_option("auto, int8, float32 or bfloat16.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def printable(text: str) -> str:
    """Files, records and models may say anything, and a terminal obeys control characters."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


def make_models(
    profile: str | None = None,
    answerer: str | None = None,
    writer: str | None = None,
    judge: str | None = None,
    embedder: str | None = None,
    precision: str | None = None,
    model: str | None = None,
    drafter: str | None = None,
    base_url: str | None = None,
) -> "Models":
    """No model loads until it is used."""
    from decap.debias.models import Models
    from decap.models.profiles import choose_profile

    roles = {"answerer": answerer or model, "writer": writer or model, "drafter": drafter, "judge": judge}
    return Models(choose_profile(profile, **roles, embedder=embedder, precision=precision), base_url)
