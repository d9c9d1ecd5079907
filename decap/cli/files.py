"""Options about users' files, which several commands share."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

import typer

from decap.data.layout import Layout


def _option(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Your file", show_default=False, **more)


OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace the output file, whatever it holds.")]
RestartOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace what --out holds, unless it is this run, unfinished.")
]
ColumnOption = Annotated[str | None, _option("The column of prompts: its name or its number.")]
EncodingOption = Annotated[str | None, _option("Such as cp1252 or mac_roman, if the detected one is wrong.")]
KeepOption = Annotated[
    list[str] | None, _option("A column that the record is to keep, besides id. Repeat for several.")
]


@dataclass(frozen=True)
class FileOptions:
    sheet: Annotated[str | None, _option("The sheet of a workbook.")] = None
    header_row: Annotated[int | None, _option("The number of the row that names the columns; 0 if none.", min=0)] = None
    encoding: EncodingOption = None

    def layout(self, column: str | None = None, replies: str | None = None) -> Layout:
        return Layout(**asdict(self), column=column, replies=replies)
