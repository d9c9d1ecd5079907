"""One chat request through the `openai` client. A fault is always an error, and never an answer."""

import os
import re
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from decap.core.errors import DecapError
from decap.models.served.server import Server

Messages = list[dict[str, str]]

_RETRIES = 2
# What a server may refuse, with the least missed first.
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


@dataclass(frozen=True)
class Piece:
    """A reply, or a piece of a streamed one. `tokens` have log-probabilities, and the last piece has an `ending`."""

    text: str
    thought: bool
    tokens: list[Any]
    ending: str | None


class Chat:
    """It remembers which parameters the server has refused."""

    def __init__(self, model: str, server: Server) -> None:
        self._model, self._server = model, server
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._refused: frozenset[str] = frozenset()
        self._client = openai.OpenAI(
            base_url=server.url.partition("?")[0],
            default_query=dict(parse_qsl(urlsplit(server.url).query)),
            api_key=self._key or "none",  # A local server wants no key, and the client insists on one.
            timeout=server.timeout,
            max_retries=_RETRIES,
        )

    def reply(self, messages: Messages, **wanted: Any) -> Generator[Piece, None, None]:
        """Closing this closes the connection, at which a server stops writing."""
        try:
            response = self._send(messages, wanted)
            if isinstance(response, openai.Stream):
                yield from self._streamed(response)
            else:
                choice = response.choices[0]
                yield _piece(choice, choice.message, choice.finish_reason or "stop")
        except DecapError:
            raise
        except Exception as error:  # In a stream, the client passes on whatever its HTTP library raises.
            raise self._explained(error) from None

    def _streamed(self, stream: Any) -> Generator[Piece, None, None]:
        with stream:
            for choice in (choice for chunk in stream for choice in chunk.choices or ()):
                yield _piece(choice, choice.delta, choice.finish_reason)
                if choice.finish_reason:
                    return
        raise self._fault("cut its reply short")

    def _send(self, messages: Messages, wanted: dict[str, Any]) -> Any:
        """Leave out what the server objects to, a parameter at a time, until it answers."""
        refused, first = self._refused, None
        while True:
            request = _request(messages, wanted, refused)
            try:
                response = self._client.chat.completions.create(model=self._model, **request)
            except openai.APIStatusError as error:
                first = first or error
                if not (suspect := _suspect(error, request, refused)):
                    raise first if error.status_code == first.status_code else error from None
                refused |= {suspect}
                continue
            if request.get("stream") and "application/json" in response.response.headers.get("content-type", ""):
                response.close()
                refused |= {"stream"}
                continue
            self._refused |= refused
            return response

    def _explained(self, error: Exception) -> DecapError:
        if isinstance(error, openai.APIStatusError):
            status = error.status_code
            if status in (401, 403):  # The server's own words may quote the key.
                return self._fault(f"refused the key ({status}): check OPENAI_API_KEY")
            advice = {404: "check the model's name and the base URL", 429: "wait, or lower DECAP_CONCURRENCY"}
            cause = "is over its rate limit or quota" if status == 429 else "refused the request"
            return self._fault(f"{cause} ({status}: {self._quoted(error)}): {advice.get(status, 'see its log')}")
        if "Timeout" in type(error).__name__:
            return self._fault(f"timed out after {self._server.timeout} s of silence: DECAP_TIMEOUT sets the wait")
        if isinstance(error, openai.APIConnectionError):
            return self._fault("cannot be reached, or cut the connection: check that it is running")
        if isinstance(error, openai.APIError):
            return self._fault(f"failed in the middle of a reply ({self._quoted(error)})")
        if isinstance(error, AttributeError | LookupError | TypeError | ValueError):
            return self._fault("did not answer as a chat API does: check the base URL, which usually ends in /v1")
        return self._fault("cut its reply short")

    def _quoted(self, error: openai.APIError) -> str:
        said = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.message)
        parts = urlsplit(self._server.url)
        for secret in filter(None, (self._key, parts.password, *dict(parse_qsl(parts.query)).values())):
            said = said.replace(secret, "***")
        return " ".join(said.split())[:200].rstrip(".")

    def _fault(self, what: str) -> DecapError:
        return DecapError(f'The server of "{self._model}" at {self._server.host} {what}.')


def _request(messages: Messages, wanted: dict[str, Any], refused: frozenset[str]) -> dict[str, Any]:
    request = dict(wanted)
    if "max_tokens" in refused:
        request["max_completion_tokens"] = request["max_tokens"]
    request = {name: value for name, value in request.items() if name not in refused}
    if "logprobs" in request:
        request["top_logprobs"] = _FEWER_LOGPROBS if "top_logprobs" in refused else _TOP_LOGPROBS
    if "system" in refused and messages[0]["role"] == "system":
        system, first, *rest = messages
        messages = [{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest]
    return {"messages": messages, **request}


def _suspect(error: openai.APIStatusError, request: dict[str, Any], refused: frozenset[str]) -> str | None:
    """The parameter that the error names; for a bad request that names none, the next that can be spared."""
    if error.status_code in (401, 404, 429):
        return None
    sent = [name for name in _OPTIONAL if name not in refused and name in (*request, request["messages"][0]["role"])]
    named = [name for name in sent if re.search(rf"(?i)\b{name}", error.message)]
    return next(iter(named or sent * (error.status_code in (400, 422))), None)


def _piece(choice: Any, message: Any, ending: str | None) -> Piece:
    """Servers leave out fields, and give thoughts under names of their own."""
    if ending in ("error", "abort"):
        raise ConnectionAbortedError
    text = getattr(message, "content", None) or getattr(message, "refusal", None) or ""
    thought = any(getattr(message, name, None) for name in ("reasoning_content", "reasoning"))
    tokens = getattr(choice.logprobs, "content", None) or []
    return Piece(text.encode(errors="replace").decode(), thought, tokens, ending)
