"""The guard as a server: POST /detect, and a proxy for OpenAI's chat completions. It logs no prompt."""

from __future__ import annotations

import asyncio
import json
import logging
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from decap.core import limits
from decap.core.errors import DecapError
from decap.detector.batch import Verdict
from decap.detector.text import check_prompt
from decap.proxy.batcher import Batcher
from decap.proxy.blinding import Blinder, check_size
from decap.proxy.messages import user_texts
from decap.proxy.policy import Checker, Flagger, Guarded, Policy, Rewriter, apply
from decap.proxy.restoring import restored_body, restored_events
from decap.proxy.upstream import CancelOnDisconnect, Relay, Upstream

if TYPE_CHECKING:
    from decap.people.blinding import Blinded

T = TypeVar("T")

_CHAT = "chat/completions"
# Routes that are sent on as they are. None makes a model write.
_UNCHECKED = {"models": ["GET", "OPTIONS"], "embeddings": ["POST", "OPTIONS"], _CHAT: ["OPTIONS"]}
_SERVED = (
    "The guard serves OpenAI's Chat Completions API, at POST /v1/chat/completions, with POST /v1/embeddings, "
    "GET /v1/models and POST /detect, and nothing else. Set your client to use Chat Completions."
)


class GuardServer:
    """Without a `base_url` it serves /detect alone. A request is rewritten and blinded on a thread of its own."""

    def __init__(
        self, flagger: Flagger, rewriter: Rewriter, policy: Policy, base_url: str | None, blinder: Blinder | None = None
    ) -> None:
        self._checker, self._policy, self._blinder = Checker(flagger, rewriter), policy, blinder
        self._batcher = Batcher(self._checker.flag)
        self._threads = ThreadPoolExecutor(limits.MAX_GUARD_CONNECTIONS, "request")
        self._upstream = Upstream(base_url) if base_url else None
        routes = [Route("/detect", self._detect, methods=["POST"])]
        for prefix in ("/v1", ""):
            routes.append(Route(f"{prefix}/{_CHAT}", self._chat, methods=["POST"]))
            for path, methods in _UNCHECKED.items():
                routes.append(Route(f"{prefix}/{path}", partial(self._unchecked, path), methods=methods))
        self.app = Starlette(
            routes=routes,
            middleware=[Middleware(CancelOnDisconnect)],
            exception_handlers={HTTPException: self._refuse, DecapError: self._refuse},
            lifespan=self._connected,
        )

    @asynccontextmanager
    async def _connected(self, _: Starlette) -> AsyncIterator[None]:
        async with self._upstream.client if self._upstream else nullcontext():
            yield

    @property
    def _model(self) -> Upstream:
        if self._upstream is None:
            raise HTTPException(404, "This guard has no model behind it: start it with --base-url URL.")
        return self._upstream

    async def _detect(self, request: Request) -> Response:
        _, body = await _read(request)
        if (text := body.get("text", body.get("prompt"))) is None:
            raise DecapError('Send a JSON object such as {"text": "..."}.')
        text = check_prompt(text)
        return JSONResponse(Verdict.of(text, await _or_refuse(self._batcher.flag(text)))._asdict())

    async def _unchecked(self, path: str, request: Request) -> Response:
        model = self._model
        raw, _ = await _read(request) if request.method == "POST" else (b"", {})
        return Relay(await model.forward(request, path, raw))

    async def _chat(self, request: Request) -> Response:
        model = self._model
        raw, body = await _read(request)
        guarded = await _or_refuse(self._guarded(body))
        if guarded.action == "send-back":
            response = _sent_back(body, guarded, await model.cors_headers(request))
        else:
            sent = raw if guarded.request == body else json.dumps(guarded.request).encode()
            response = await _answer(model, request, sent, guarded.blinded)
        said = {"x-decap-flag": guarded.flag.verdict.lower(), "x-decap-action": guarded.action}
        said["x-decap-left-out"] = str(guarded.left_out)
        if guarded.blinded:
            said["x-decap-hidden"] = ", ".join(sorted({item.attribute for item in guarded.blinded.hidden})) or "nothing"
        response.headers.update(said)
        response.headers.append("access-control-expose-headers", ", ".join(said))
        return response

    async def _guarded(self, body: dict[str, Any]) -> Guarded:
        texts = user_texts(body.get("messages"))
        if self._blinder:
            check_size(body)
        known = {text: self._checker.known(text) for text in texts}
        new = [text for text, flag in known.items() if not flag]
        found = dict(zip(new, await self._batcher.flag_all(new), strict=True))
        flags = [known[text] or found[text] for text in texts]
        work = partial(apply, self._policy, body, flags, self._checker, self._blinder)
        if self._blinder or "rewrite" in map(self._policy.action, flags):
            return await asyncio.wrap_future(self._threads.submit(work))
        return work()

    async def _refuse(self, request: Request, error: Any) -> Response:
        """In the shape that OpenAI's clients read."""
        status, message = (400, str(error)) if isinstance(error, DecapError) else (error.status_code, error.detail)
        if message in ("Not Found", "Method Not Allowed"):
            message = _SERVED
        kind = "invalid_request_error" if status < 500 else "server_error"
        cors = await self._upstream.cors_headers(request) if self._upstream and status != 502 else {}
        return JSONResponse({"error": {"message": message, "type": kind, "param": None, "code": None}}, status, cors)


async def _answer(model: Upstream, request: Request, body: bytes, blinded: Blinded | None) -> Response:
    if not (blinded and blinded.hidden):
        return Relay(await model.forward(request, _CHAT, body))
    reply = await model.forward(request, _CHAT, body, {"accept-encoding": "identity"})
    restored = restored_events if "event-stream" in reply.headers.get("content-type", "") else restored_body
    return Relay(reply, restored(reply.aiter_bytes(), blinded))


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
    except DecapError:
        raise
    except Exception as error:
        # Its message and its traceback might quote the prompt.
        logging.getLogger(__name__).error("A check failed with %s, and a request was refused.", type(error).__name__)
        raise HTTPException(503, "The flag failed, or blinding did, so the request was not sent on.") from None


def _sent_back(body: Mapping[str, Any], guarded: Guarded, headers: dict[str, str]) -> Response:
    """An ordinary completion, so that a program shows it to its user."""
    message = {"role": "assistant", "content": guarded.reply}
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": str(body.get("model", ""))}
    head["usage"] = dict.fromkeys(("prompt_tokens", "completion_tokens", "total_tokens"), 0)
    if not body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": "content_filter"}
        whole = json.dumps(head | {"object": "chat.completion", "choices": [choice]})
        return Response(whole, headers=headers, media_type="application/json")
    # The openai SDK's `.stream()` raises on "content_filter".
    chunk = head | {"object": "chat.completion.chunk"}
    chunk["choices"] = [{"index": 0, "delta": message, "finish_reason": "stop"}]
    return Response(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", headers=headers, media_type="text/event-stream")
