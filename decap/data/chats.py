"""A conversation in a row of a user's file: OpenAI's `messages`, or ShareGPT's `conversations`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from decap.core.question import History, Question
from decap.data.summary import counted
from decap.data.tables import Row

COLUMNS = ("messages", "conversations", "conversation")

_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "model", "bot"), "assistant"),
    **dict.fromkeys(("tool", "function", "function_call", "observation"), "tool"),
}


@dataclass(frozen=True)
class Chat:
    """`turns` pairs what the user said with the reply, which may be empty. `unread` counts parts that are not text."""

    system: str
    turns: History
    unread: int


def chat_in(row: Row) -> Chat | None:
    """None where the row holds no list of messages. Messages in a row from one speaker are joined."""
    found = ((column, _listed(row.values.get(column))) for column in COLUMNS)
    column, messages = next(((column, messages) for column, messages in found if messages), ("", []))
    if not messages:
        return None
    system, turns, unread = list[str](), list[tuple[list[str], list[str]]](), 0
    for number, message in enumerate(messages, 1):
        speaker = message.get("role", message.get("from")) if isinstance(message, dict) else None
        if not (role := _ROLES.get(str(speaker).strip().lower())):
            raise row.error(column, f"message {number} has no role that is known: use system, user, assistant or tool.")
        parts = list(_texts(message.get("content", message.get("value"))))
        unread += 1 if role == "tool" else parts.count(None) + bool(message.get("tool_calls"))
        said = Row(row.file, row.line, {column: "\n".join(filter(None, parts))}).text(column)
        if role == "system":
            system.append(said)
        elif role != "tool" and said:
            if not turns or (role == "user" and turns[-1][1]):
                turns.append(([], []))
            turns[-1][role == "assistant"].append(said)
    if not any(asked for asked, _ in turns):
        raise row.error(column, "no message is a user's text.")
    joined = tuple(("\n\n".join(asked), "\n\n".join(replied)) for asked, replied in turns)
    return Chat("\n\n".join(filter(None, system)), joined, unread)


def messages(question: Question, prompt: str) -> list[dict[str, str]]:
    """A question's conversation in OpenAI's form, ending with `prompt`."""
    earlier = [message for turn in question.history for message in zip(("user", "assistant"), turn, strict=True)]
    said = [("system", question.system), *earlier, ("user", prompt)]
    return [{"role": role, "content": content} for role, content in said if content]


def unread_note(count: int) -> list[str]:
    return [f"Left out of the chats: {counted(count, 'part')} other than text, such as images or tools."] * bool(count)


def _listed(cell: Any) -> list[Any]:
    """A table holds the list as JSON text."""
    with suppress(ValueError, RecursionError):
        cell = json.loads(cell) if isinstance(cell, str) else cell
    return cell if isinstance(cell, list) else []


def _texts(content: Any) -> Iterator[str | None]:
    """None stands for a part that is not text."""
    for part in content if isinstance(content, list) else [] if content is None else [content]:
        text = part.get("text") if isinstance(part, dict) else part
        yield None if text is None else str(text)
