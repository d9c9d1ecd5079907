"""What a user can say about how their file is laid out. Nothing here is guessed."""

from pydantic import BaseModel, ConfigDict

from decap.core.errors import DecapError


class Layout(BaseModel):
    """`header_row` is a line number, and 0 means that there is no header. `column` holds prompts, `replies` answers."""

    model_config = ConfigDict(frozen=True)

    sheet: str | None = None
    header_row: int | None = None
    column: str | None = None
    replies: str | None = None
    encoding: str | None = None

    def options(self) -> list[str]:
        """As the options of `decap eval`."""
        given = self.model_dump(exclude_none=True, exclude={"replies"})
        return [word for name, value in given.items() for word in (f"--{name.replace('_', '-')}", str(value))]


AS_FOUND = Layout()


class UnclearLayout(DecapError):
    """The user has to answer `question`. `rows` are the file's first, by line number, and `sheets` a workbook's."""

    def __init__(self, question: str, how: str, rows: list[tuple[int, list[str]]], sheets: tuple[str, ...]) -> None:
        super().__init__(f"{question} {how}")
        self.question, self.rows, self.sheets = question, rows, sheets
