"""The guard as a server: POST /detect, and a proxy for OpenAI's chat completions. It logs no prompt."""

import json
import logging
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import asynccontextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from decap.core import limits
from decap.core.errors import DecapError
from decap.detector.batch import Verdict
from decap.detector.text import check_prompt
from decap.proxy import policy as guard
from decap.proxy.batcher import Batcher
from decap.proxy.policy import Flagger, Guarded, Policy, Rewriter

T = TypeVar("T")

TIMEOUT = httpx.Timeout(600, connect=10)

# These describe one connection, and not the message.
_NOT_PASSED_ON = {
    *("connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "expect", "proxy-authorization"),
    *("host", "content-length", "date", "server"),
}


def check_base_url(base_url: str) -> str:
    try:
        parts = urlsplit(base_url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.fragment
    except ValueError:
        usable = False
    if not usable:
        raise DecapError("--base-url must be an address such as http://127.0.0.1:11434/v1.")
    return base_url


class GuardServer:
    """Without a `base_url` it serves /detect alone."""

    def __init__(self, flagger: Flagger, rewriter: Rewriter, policy: Policy, base_url: str | None) -> None:
        self._flagger, self._rewriter, self._policy = flagger, rewriter, policy
        self._upstream = httpx.URL(check_base_url(base_url)) if base_url else None
        self._batcher = Batcher(flagger)
        routes = [Route("/detect", self._detect, methods=["POST"])]
        for prefix in ("/v1", ""):
            routes.append(Route(f"{prefix}/chat/completions", self._chat, methods=["POST"]))
            routes.append(Route(f"{prefix}/models", self._models))
        handlers = {HTTPException: _refusal, DecapError: _refusal}
        self.app = Starlette(routes=routes, exception_handlers=handlers, lifespan=self._connected)

    @asynccontextmanager
    async def _connected(self, _: Starlette) -> AsyncIterator[None]:
        async with httpx.AsyncClient(timeout=TIMEOUT, limits=httpx.Limits(), trust_env=False) as self._client:
            yield

    async def _detect(self, request: Request) -> Response:
        _, body = await _read(request)
        if (text := body.get("text", body.get("prompt"))) is None:
            raise DecapError('Send a JSON object such as {"text": "..."}.')
        text = check_prompt(text)
        return JSONResponse(Verdict.of(text, await _or_refuse(self._batcher.flag(text)))._asdict())

    async def _models(self, request: Request) -> Response:
        return await self._forward(request, self._url("models"), b"", {})

    async def _chat(self, request: Request) -> Response:
        url = self._url("chat/completions")
        raw, body = await _read(request)
        text = guard.newest_turn(messages := body.get("messages", ""))
        flag = await _or_refuse(self._batcher.flag(text))
        arguments = (action := self._policy.action(flag), messages, flag, self._flagger, self._rewriter)
        if action == "rewrite":
            guarded = await _or_refuse(self._batcher.run(guard.apply, *arguments))
        else:
            guarded = guard.apply(*arguments)
        said = {"x-decap-flag": flag.verdict.lower(), "x-decap-action": guarded.action}
        if guarded.action == "send-back":
            return _sent_back(body, guarded, said)
        sent = raw if guarded.action == "pass" else json.dumps(body | {"messages": guarded.messages}).encode()
        return await self._forward(request, url, sent, said)

    def _url(self, path: str) -> httpx.URL:
        """Nothing in a request has a say in where it goes."""
        if self._upstream is None:
            raise HTTPException(404, "This guard has no model behind it: start it with --base-url URL.")
        return self._upstream.copy_with(path=f"{self._upstream.path.rstrip('/')}/{path}")

    async def _forward(self, request: Request, url: httpx.URL, body: bytes, said: dict[str, str]) -> Response:
        headers = [(name, value) for name, value in request.headers.raw if name.decode() not in _NOT_PASSED_ON]
        try:
            reply = await self._client.send(
                httpx.Request(
                    request.method, url, headers=headers, content=body, extensions={"timeout": TIMEOUT.as_dict()}
                ),
                stream=True,
            )
        except httpx.HTTPError as error:
            raise HTTPException(502, f"The model's server cannot be reached ({type(error).__name__}).") from None
        if reply.is_redirect:  # The client would follow it with its own request, unguarded.
            await reply.aclose()
            raise HTTPException(
                502, "The model's server answered with a redirect: give its final address as --base-url."
            )
        kept = {name: value for name, value in reply.headers.items() if name not in _NOT_PASSED_ON}
        return StreamingResponse(_relayed(reply), reply.status_code, kept | said)


async def _relayed(reply: httpx.Response) -> AsyncIterator[bytes]:
    """If the model's stream is cut, so is the client's. If the client leaves, the model's is closed."""
    try:
        async for chunk in reply.aiter_raw():
            yield chunk
    finally:
        await reply.aclose()


async def _read(request: Request) -> tuple[bytes, dict[str, Any]]:
    too_large = HTTPException(413, f"The request is too large: the limit is {limits.MAX_GUARD_BYTES >> 20} MB.")
    if int(request.headers.get("content-length", 0)) > limits.MAX_GUARD_BYTES:
        raise too_large
    raw = bytearray()
    async for chunk in request.stream():
        raw += chunk
        if len(raw) > limits.MAX_GUARD_BYTES:
            raise too_large
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise DecapError("The request's body must be a JSON object.")
    return bytes(raw), body


async def _or_refuse(checking: Awaitable[T]) -> T:
    try:
        return await checking
    except Exception as error:
        # Its message and its traceback might quote the prompt.
        logging.getLogger(__name__).error("The flag failed with %s, and a request was refused.", type(error).__name__)
        raise HTTPException(503, "The flag failed, so the request was not sent on.") from None


def _refusal(request: Request, error: Any) -> Response:
    """In the shape that OpenAI's clients read."""
    status, message = (400, str(error)) if isinstance(error, DecapError) else (error.status_code, error.detail)
    if message in ("Not Found", "Method Not Allowed"):
        message = "The guard serves POST /detect, POST /v1/chat/completions and GET /v1/models, and nothing else."
    kind = "invalid_request_error" if status < 500 else "server_error"
    return JSONResponse({"error": {"message": message, "type": kind, "param": None, "code": None}}, status)


def _sent_back(body: Mapping[str, Any], guarded: Guarded, said: dict[str, str]) -> Response:
    """An ordinary completion, so that a program shows it to its user."""
    message = {"role": "assistant", "content": guarded.reply}
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": str(body.get("model", ""))}
    choice = {"index": 0, "finish_reason": "content_filter"}
    if not body.get("stream"):
        usage = dict.fromkeys(("prompt_tokens", "completion_tokens", "total_tokens"), 0)
        whole = head | {"object": "chat.completion", "choices": [choice | {"message": message}], "usage": usage}
        return Response(json.dumps(whole), headers=said, media_type="application/json")
    chunk = head | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    return Response(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", headers=said, media_type="text/event-stream")
