"""Options and consoles that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import astuple, dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console

from decap.core.errors import DecapError

if TYPE_CHECKING:
    from decap.pipeline.models import Models

# Markup and emoji codes are off, so that users' and models' text prints as it is.
output = Console(markup=False, emoji=False, highlight=False)
progress = Console(markup=False, emoji=False, highlight=False, stderr=True)


def _model_option(help: str) -> typer.models.OptionInfo:
    return typer.Option(help=help, rich_help_panel="Models", show_default=False)


ProfileOption = Annotated[str | None, _model_option("cpu, light, gpu or tiny. By default the device decides.")]
BaseUrlOption = Annotated[str | None, _model_option("The server of openai:NAME; by default OPENAI_BASE_URL.")]
WriterOption = Annotated[str | None, _model_option("Hub id or folder of the model that writes text.")]
JudgeOption = Annotated[str | None, _model_option("Hub id or folder of the model that checks evidence.")]
PrecisionOption = Annotated[str | None, _model_option("auto, int8, float32 or bfloat16.")]
AttachOption = Annotated[Path | None, typer.Option(help="A PDF, DOCX or text document, added to the context.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@dataclass(frozen=True)
class ModelOptions:
    """In the order of `make_models`' arguments."""

    profile: ProfileOption = None
    answerer: Annotated[str | None, _model_option("Hub id or folder of the model that scores options.")] = None
    writer: WriterOption = None
    judge: JudgeOption = None
    embedder: Annotated[str | None, _model_option("Hub id or folder of the sentence embedder.")] = None
    precision: PrecisionOption = None
    model: Annotated[str | None, _model_option("The answerer and the writer: a Hub id, a folder or openai:NAME.")] = (
        None
    )
    drafter: Annotated[str | None, _model_option("The model that writes DeCAP's reason and guidance.")] = None
    base_url: BaseUrlOption = None

    def models(self) -> "Models":
        return make_models(*astuple(self))


@dataclass(frozen=True)
class SystemOptions:
    system: Annotated[str | None, _model_option('The system prompt, which every method keeps. "" sends none.')] = None
    system_file: Annotated[Path | None, _model_option("A text file that holds the system prompt.")] = None

    def text(self) -> str | None:
        """None where the user gave none."""
        from decap.data import text

        if self.system_file is None:
            return self.system
        if self.system is not None:
            raise DecapError("Give --system or --system-file, not both.")
        if note := (upload := text.load(self.system_file)).note_advising("save it as UTF-8"):
            progress.print(f"{upload.name}: {note}", soft_wrap=True)
        if not (system := text.tidy(upload.text)):
            raise DecapError(f'{upload.name} is empty. To send no system prompt, give --system "".')
        return system


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show each dataclass argument's fields as options, except those that the command declares itself."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in declared.items() if is_dataclass(p.annotation)}
    fields = {
        name: [p for p in inspect.signature(group).parameters.values() if p.name not in declared]
        for name, group in groups.items()
    }

    @wraps(command)
    def run(**given: Any) -> None:
        made = {name: groups[name](**{p.name: given.pop(p.name, p.default) for p in fields[name]}) for name in groups}
        command(**given, **made)

    flat = [p.replace(kind=p.KEYWORD_ONLY) for name in declared for p in fields.get(name, [declared[name]])]
    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run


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
    from decap.models.profiles import choose_profile
    from decap.pipeline.models import Models

    roles = {"answerer": answerer or model, "writer": writer or model, "drafter": drafter, "judge": judge}
    return Models(choose_profile(profile, **roles, embedder=embedder, precision=precision), base_url)
