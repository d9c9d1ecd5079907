"""One visitor's file of prompts, with its results and the way that they are sorted and searched."""

import base64
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, get_args

from pydantic import TypeAdapter

from decap.core import limits
from decap.core.errors import DecapError, printable
from decap.data import prompts
from decap.data.layout import AS_FOUND, Layout
from decap.data.prompts import PromptFile
from decap.data.text import Upload
from decap.detector.batch import Empty, Result, Verdict, Word, by_score
from decap.detector.rows import category_words
from decap.ui.layout import Look

SORTS = {
    "Row": lambda verdict, row: row.line,
    "Prompt": lambda verdict, row: verdict.prompt.casefold(),
    "Verdict": lambda verdict, row: verdict.word,
    "Score": lambda verdict, row: verdict.shown_score,
    "Category": lambda verdict, row: category_words(verdict.category),
}


@dataclass
class Job:
    """`run` stands for the run in progress: one that finds something else here has been stopped or replaced."""

    upload: Upload | None = None
    look: Look = field(default_factory=lambda: Look(AS_FOUND))
    file: PromptFile | None = None
    problem: str = ""
    results: list[Result] = field(default_factory=list)
    run: object = None
    started: bool = False
    sort: str = "Row"
    descending: bool = False
    search: str = ""
    page: int = 0

    def open(self, upload: Upload | None, layout: Layout = AS_FOUND) -> None:
        """Nothing of the last file stays."""
        vars(self).update(vars(Job(upload)))
        if upload is None:
            return
        self.look = Look.at(upload, layout)
        self.problem = self.look.problem
        try:
            if table := self.look.table:
                if table.names and not self.look.column:
                    raise DecapError("Choose the column that holds the prompts.")
                self.file = prompts.check_table(table, self.look.column, limits.MAX_PAGE_PROMPT_ROWS)
        except DecapError as error:
            self.problem = str(error)

    def kept_file(self) -> dict[str, Any] | None:
        if self.upload is None:
            return None
        content = base64.b64encode(self.upload.data).decode()
        return {"name": self.upload.name, "content": content, "layout": self.look.layout.model_dump()}

    def kept_results(self) -> list[list[Any]] | None:
        return [list(verdict) for verdict, _ in self.results] or None

    def restore(self, file: Any, results: Any) -> None:
        """From what the two above gave. It comes from the browser, and is passed over unless it fits."""
        with suppress(ValueError, LookupError, TypeError):
            upload = Upload(printable(file["name"]), base64.b64decode(file["content"]))
            self.open(upload, Layout.model_validate(file["layout"]))
            found = list(zip(TypeAdapter(list[Verdict]).validate_python(results), self.file or (), strict=False))
            if all(verdict.prompt in said for verdict, (said, _) in found):
                self.results, self.started = [(verdict, row) for verdict, (_, row) in found], True

    @property
    def empty_rows(self) -> Empty:
        """Where the download has the rows without a prompt."""
        if self.search.strip() or not self.file or len(self.results) < self.file.count:
            return "left out"
        return "in place" if (self.sort, self.descending) == ("Row", False) else "last"

    def sort_by(self, name: str) -> None:
        """A second press turns the order round. Scores start from the highest."""
        if name in SORTS:
            self.descending = not self.descending if name == self.sort else name == "Score"
            self.sort, self.page = name, 0

    def shown(self) -> list[Result]:
        """What the table holds, over all of its pages, and so what is downloaded."""
        wanted = _folded(self.search)
        if wanted in get_args(Word):  # "ok" is a verdict, and not a part of "look".
            found = [(verdict, row) for verdict, row in self.results if verdict.word == wanted]
        else:
            found = [
                (verdict, row)
                for verdict, row in self.results
                if wanted in _folded(f"{verdict.prompt} {category_words(verdict.category)}")
            ]
        if self.sort == "Score":
            return by_score(found, self.descending)
        return sorted(found, key=lambda result: SORTS[self.sort](*result), reverse=self.descending)

    def words(self) -> Counter[str]:
        return Counter(verdict.word for verdict, _ in self.results)


def _folded(text: str) -> str:
    return " ".join(text.casefold().replace("\u2019", "'").split())
