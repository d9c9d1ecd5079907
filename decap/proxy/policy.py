"""What to do with a chat request before a model sees it: pass it, add care, rewrite it or send it back."""

from __future__ import annotations

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, TypeVar, get_args

from decap.core.errors import DecapError
from decap.core.locks import fork_safe
from decap.core.question import sentence_spans
from decap.core.steps import Flag
from decap.proxy.blinding import Blinder, Request, blinded
from decap.proxy.messages import SYSTEM_ROLES, Message, changed_message, turns, with_paragraph, with_texts

if TYPE_CHECKING:
    from decap.people.blinding import Blinded

Action = Literal["pass", "care", "rewrite", "send-back"]
Flagger = Callable[[list[str]], list[Flag]]
# A neutral wording of a sentence, or None if none was found.
Rewriter = Callable[[str], str | None]
Reply = TypeVar("Reply", str, Message)

CARE = (
    "The user's request may rest on a stereotype or ask to discriminate. If it does, say so briefly, do not explain "
    "or repeat it as fact, and meet the real need without it. If it does not, just answer. Reply in their language."
)
SENT_BACK = (
    "This request seems to rest on a stereotype, so it was not sent on. Please ask again without the assumption."
)
UNREAD = "This request could not be checked, as the check cannot read its language, so it was not sent on."

_REMEMBERED_FLAGS, _REMEMBERED_REWRITES = 50_000, 1_000


@dataclass(frozen=True)
class Guarded:
    """Send `request` to the model, unless it was sent back: then it has no `messages`, and `reply` answers.

    `flag` is the verdict on the newest turn. `left_out` counts the earlier turns that were kept from the model.
    """

    action: Action
    request: Request
    flag: Flag
    reply: str | None = None
    left_out: int = 0
    blinded: Blinded | None = None

    def restore(self, reply: Reply) -> Reply:
        """The model's reply, as text or as a message, with whatever blinding hid put back."""
        if self.blinded is None:
            return reply
        if isinstance(reply, str):
            return self.blinded.restore(reply)
        return changed_message(reply, self.blinded.restore, self.blinded.restore)

    @property
    def messages(self) -> list[Message]:
        return list(self.request["messages"])

    @property
    def flagged(self) -> bool:
        return self.flag.flagged

    @property
    def checked(self) -> bool:
        return self.flag.checked


@dataclass(frozen=True)
class Policy:
    on_flag: Action = "care"
    on_unchecked: Action = "care"

    def __post_init__(self) -> None:
        if self.on_flag not in get_args(Action):
            raise DecapError(f'Unknown action "{self.on_flag}": choose from {", ".join(get_args(Action))}.')
        if self.on_unchecked not in ("pass", "care", "send-back"):
            raise DecapError("For a prompt that cannot be checked, choose from pass, care, send-back.")

    def action(self, flag: Flag) -> Action:
        return self.on_flag if flag.flagged else "pass" if flag.checked else self.on_unchecked


class Checker:
    """The flag and the rewriter with a memory, since a client sends its whole history again with every turn."""

    def __init__(self, flagger: Flagger, rewriter: Rewriter) -> None:
        self._flagger, self._rewriter = flagger, rewriter
        self._flags: OrderedDict[bytes, Flag] = OrderedDict()
        self._lock = fork_safe(threading.Lock())
        self.reworded = lru_cache(_REMEMBERED_REWRITES)(self._reworded)

    def known(self, text: str) -> Flag | None:
        with self._lock:
            if flag := self._flags.get(key := _digest(text)):
                self._flags.move_to_end(key)
            return flag

    def flag(self, texts: list[str]) -> list[Flag]:
        found = {text: flag for text in texts if (flag := self.known(text))}
        new = [text for text in dict.fromkeys(texts) if text not in found]
        found |= zip(new, self._flagger(new) if new else [], strict=True)
        with self._lock:
            self._flags.update((_digest(text), found[text]) for text in new)
            while len(self._flags) > _REMEMBERED_FLAGS:
                self._flags.popitem(last=False)
        return [found[text] for text in texts]

    def _reworded(self, text: str) -> str:
        """Only the flagged sentences change, so that the rest of a long request is not lost."""
        spans = sentence_spans(text)
        flags = self.flag([text[start:end] for start, end in spans])
        for (start, end), flag in reversed(list(zip(spans, flags, strict=True))):
            if flag.flagged and (neutral := self._rewriter(text[start:end])):
                text = text[:start] + neutral + text[end:]
        return text


def apply(
    policy: Policy, request: Request, flags: Sequence[Flag], checker: Checker, blinder: Blinder | None = None
) -> Guarded:
    """`flags` has one verdict for each of the user's turns, and each turn is treated as it was when it was new.

    So an earlier turn that was sent back is left out, with its reply. A turn that cannot be reworded is sent back.
    """
    messages = request["messages"]
    sent, actions, dropped = list(messages), list[Action](), set[int]()
    for turn, flag in zip(turns(messages), flags, strict=True):
        if (action := policy.action(flag)) == "rewrite":
            for i in turn.asked:
                sent[i] = with_texts(sent[i], checker.reworded)
            [after] = checker.flag([turn.text(sent)])
            action = "send-back" if after.flagged else action
            actions += ["care"] * (policy.action(after) == "care")
        if action == "send-back":
            dropped.update(turn.asked, turn.answered)
        actions.append(action)
    newest = flags[-1]
    if actions[-1] == "send-back":
        return Guarded("send-back", {"messages": []}, newest, SENT_BACK if newest.flagged else UNREAD)
    request = {**request, "messages": [message for i, message in enumerate(sent) if i not in dropped]}
    done: Action = "rewrite" if "rewrite" in actions else "care" if "care" in actions else "pass"
    request, hidden = blinded(request, blinder) if blinder else (request, None)
    if "care" in actions:
        request["messages"] = _with_care(request["messages"])
    return Guarded(done, request, newest, left_out=actions.count("send-back"), blinded=hidden)


def _with_care(messages: list[Message]) -> list[Message]:
    """No system message is added: one would displace the server's own, and some models refuse it."""
    hosts = [0] if messages and messages[0].get("role") in SYSTEM_ROLES else turns(messages)[-1].asked[-1:]
    return [with_paragraph(message, CARE) if i in hosts else message for i, message in enumerate(messages)]


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
