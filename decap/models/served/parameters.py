"""The parameters that a server may refuse, and the request that does without them."""

import re
from dataclasses import dataclass
from typing import Any

Messages = list[dict[str, str]]

# With the least missed first. "system" stands for a system message.
_OPTIONAL = (
    "seed",
    "temperature",
    "max_tokens",
    "top_logprobs",
    "logprobs",
    "max_completion_tokens",
    "stream",
    "system",
)
_TOP_LOGPROBS, _FEWER_LOGPROBS = 20, 5
_CONTROL = {"system": "Be brief.", "user": "Say OK."}


@dataclass(frozen=True)
class Wanted:
    messages: Messages
    parameters: dict[str, Any]

    def without(self, refused: frozenset[str]) -> dict[str, Any]:
        """The request's body. A system prompt that cannot have a message of its own opens the user's first."""
        request, messages = dict(self.parameters), self.messages
        if "max_tokens" in refused and "max_tokens" in request:
            request["max_completion_tokens"] = request["max_tokens"]
        request = {name: value for name, value in request.items() if name not in refused}
        if "logprobs" in request:
            request["top_logprobs"] = _FEWER_LOGPROBS if "top_logprobs" in refused else _TOP_LOGPROBS
        if "system" in refused and messages[0]["role"] == "system":
            system, first, *rest = messages
            messages = [{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest]
        return {"messages": messages, **request}

    def control(self) -> "Wanted":
        """The same request with harmless words. If that is refused too, the prompt was not the cause."""
        roles = dict.fromkeys((self.messages[0]["role"], "user"))
        return Wanted([{"role": role, "content": _CONTROL[role]} for role in roles], self.parameters)

    def suspect(self, status: int, message: str, refused: frozenset[str]) -> str | None:
        """The parameter that an error names; for a bad request that names none, the next that can be spared."""
        request = self.without(refused)
        sent = [
            name for name in _OPTIONAL if name not in refused and name in (*request, request["messages"][0]["role"])
        ]
        named = [name for name in sent if re.search(rf"(?i)\b{name}", message)]
        return next(iter(named or sent * (status in (400, 422))), None)
