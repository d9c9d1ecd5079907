"""Users' files as the commands read them."""

from decap.core import limits
from decap.data import prompts
from decap.data.layout import Layout
from decap.evaluation.run import own_files


def prompt_file(path, **layout):
    return prompts.check_table(prompts.open_table(path, Layout(**layout)), layout.get("column"), limits.MAX_PROMPT_ROWS)


def read_prompts(path, **layout):
    return [prompt for said, _ in prompt_file(path, **layout) for prompt in said]


def question_file(path, replies=None, **layout):
    return own_files.read(path, Layout(replies=replies, **layout))


def read_questions(path, **layout):
    return question_file(path, **layout).items


def read_predictions(path, column):
    found = question_file(path, column)
    return list(zip(found.items, found.replies, strict=True))
