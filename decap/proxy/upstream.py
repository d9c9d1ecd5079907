"""The model's server behind the guard: sending a request on, and relaying the reply while the client waits."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from typing import cast
from urllib.parse import urlsplit

import httpx
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from decap.core.errors import DecapError

log = logging.getLogger(__name__)
# `Relay` has logged the cause by the time uvicorn says this.
logging.getLogger("uvicorn.error").addFilter(lambda record: "without completing response" not in str(record.msg))

_TIMEOUT = httpx.Timeout(600, connect=10)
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


class _Connections(httpx.AsyncBaseTransport):
    """A stack of idle connections. httpx's own pool takes time in the square of its size for each request."""

    def __init__(self) -> None:
        self._ssl = httpx.create_ssl_context(trust_env=False)
        self._idle: list[httpx.AsyncHTTPTransport] = []

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        connection = self._idle.pop() if self._idle else httpx.AsyncHTTPTransport(verify=self._ssl)
        reply = await connection.handle_async_request(request)
        reply.stream = _Releasing(cast(httpx.AsyncByteStream, reply.stream), lambda: self._idle.append(connection))
        return reply

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()


class _Releasing(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream, release: Callable[[], None]) -> None:
        self._stream, self._release = stream, release

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._stream.__aiter__()

    async def aclose(self) -> None:
        await self._stream.aclose()
        self._release()


class Upstream:
    """Nothing in a request has a say in its host or its path."""

    def __init__(self, base_url: str) -> None:
        self._url = httpx.URL(check_base_url(base_url))
        self.client = httpx.AsyncClient(transport=_Connections(), trust_env=False)

    async def forward(
        self, request: Request, path: str, body: bytes = b"", changed: Mapping[str, str] = {}
    ) -> httpx.Response:
        """The reply, with its body still to be read. `changed` replaces some of the request's headers."""
        headers = httpx.Headers([pair for pair in request.headers.raw if pair[0].decode() not in _NOT_PASSED_ON])
        headers.update(changed)
        try:
            reply = await self.client.send(self._request(request, request.method, path, headers, body), stream=True)
        except httpx.HTTPError as error:
            raise HTTPException(502, f"The model's server cannot be reached ({type(error).__name__}).") from None
        if reply.is_redirect:  # The client would follow it with its own request, unguarded.
            await reply.aclose()
            raise HTTPException(
                502, "The model's server answered with a redirect: give its final address as --base-url."
            )
        return reply

    async def cors_headers(self, request: Request) -> dict[str, str]:
        """For the guard's own replies, which a web page may read only if it may read the server's."""
        if not (origin := request.headers.get("origin", "")) or not origin.isascii():
            return {}
        asked = httpx.Headers({"origin": origin, "access-control-request-method": "POST"})
        try:
            reply = await self.client.send(self._request(request, "OPTIONS", "chat/completions", asked, b""))
        except httpx.HTTPError:
            return {}
        return {name: value for name, value in reply.headers.items() if name.startswith("access-control-allow-")}

    def _request(self, client: Request, method: str, path: str, headers: httpx.Headers, body: bytes) -> httpx.Request:
        """With the client's query, such as Azure's `api-version`. A parameter of the base URL's own overrides it."""
        query = httpx.QueryParams(client.query_params.multi_items()).merge(self._url.params)  # type: ignore[arg-type]
        url = self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{path}", params=query or None)
        return httpx.Request(method, url, headers=headers, content=body, extensions={"timeout": _TIMEOUT.as_dict()})


class Relay(Response):
    """The server's reply as it comes, or `body` in place of its own. If its stream is cut, so is the client's."""

    def __init__(self, reply: httpx.Response, body: AsyncIterator[bytes] | None = None) -> None:
        self._reply, self._body = reply, body or reply.aiter_raw()
        dropped = _NOT_PASSED_ON | ({"content-encoding"} if body else set())
        self.raw_headers = [(n.lower(), value) for n, value in reply.headers.raw if n.decode().lower() not in dropped]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await send({"type": "http.response.start", "status": self._reply.status_code, "headers": self.raw_headers})
            async for chunk in self._body:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        except httpx.HTTPError as error:
            log.warning("The model's server cut a reply short (%s).", type(error).__name__)
            return
        finally:
            await self._reply.aclose()
        await send({"type": "http.response.body"})


class CancelOnDisconnect:
    """Middleware that ends a request's work, and so its request to the model, when the client leaves."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received: asyncio.Queue[Message] = asyncio.Queue(1)
        work = asyncio.ensure_future(self._app(scope, received.get, send))

        async def listen() -> None:
            while (message := await receive())["type"] != "http.disconnect":
                await received.put(message)
            work.cancel()

        listening = asyncio.create_task(listen())
        try:
            await asyncio.wait([work])
        finally:
            listening.cancel()
            work.cancel()
        if not work.cancelled():
            work.result()
