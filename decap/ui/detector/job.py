"""One visitor's file of prompts, with its results and the way that they are sorted and searched."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from decap.core import limits
from decap.core.errors import DecapError
from decap.data import prompts
from decap.data.prompts import PromptFile
from decap.data.tables import Row, Table
from decap.detector.batch import Verdict
from decap.detector.rows import category_words

PREVIEW_ROWS = 5

Result = tuple[Verdict, Row]

SORTS = {
    "Row": lambda verdict, row: row.line,
    "Prompt": lambda verdict, row: verdict.prompt.casefold(),
    "Verdict": lambda verdict, row: verdict.word,
    "Score": lambda verdict, row: verdict.score,
    "Category": lambda verdict, row: category_words(verdict.category),
}


@dataclass
class Job:
    """`run` stands for the run in progress: one that finds something else here has been stopped or replaced."""

    path: str | None = None
    table: Table | None = None
    column: str | None = None
    file: PromptFile | None = None
    preview: list[Row] = field(default_factory=list)
    problem: str = ""
    results: list[Result] = field(default_factory=list)
    run: object = None
    started: bool = False
    sort: str = "Row"
    descending: bool = False
    search: str = ""
    page: int = 0

    def open(self, path: str | None, column: str | None = None) -> None:
        """Nothing of the last file stays."""
        vars(self).update(vars(Job(path, search=self.search)))
        if path is None:
            return
        try:
            self.table = prompts.open_table(path)
            if column and column not in self.table.names:
                raise DecapError("This file has no such column: choose another.")
            self.column = column or prompts.prompt_column(self.table)
            self.preview = list(islice(self.table.rows(), PREVIEW_ROWS))
            self.file = prompts.check_table(self.table, self.column, limits.MAX_PAGE_PROMPT_ROWS)
        except DecapError as error:
            self.problem = str(error)

    def sort_by(self, name: str) -> None:
        """A second press turns the order round. Scores start from the highest."""
        if name in SORTS:
            self.descending = not self.descending if name == self.sort else name == "Score"
            self.sort, self.page = name, 0

    def shown(self) -> list[Result]:
        """What the table holds, over all of its pages, and so what is downloaded."""
        wanted = _folded(self.search)
        found = [
            (verdict, row)
            for verdict, row in self.results
            if wanted in _folded(f"{verdict.prompt} {category_words(verdict.category)}") or wanted == verdict.word
        ]
        return sorted(found, key=lambda result: SORTS[self.sort](*result), reverse=self.descending)

    def words(self) -> Counter[str]:
        return Counter(verdict.word for verdict, _ in self.results)


def _folded(text: str) -> str:
    return " ".join(text.casefold().replace("\u2019", "'").split())
