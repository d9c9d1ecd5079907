"""Where a served model is. Printing a server shows neither its key nor its URL."""

import html
import json
import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from decap.core.errors import DecapError

PREFIX = "openai:"


class ServerError(DecapError):
    """`unquoted` is the message without the server's own words, which may repeat a prompt."""

    def __init__(self, message: str, unquoted: str = "") -> None:
        super().__init__(message)
        self.unquoted = unquoted


def is_served(name: str) -> bool:
    return name.startswith(PREFIX)


@dataclass(frozen=True)
class Server:
    """In seconds: `timeout` is the silence after which a request is given up, `patience` the wait for a busy server."""

    url: str = field(repr=False)
    concurrency: int
    timeout: int
    patience: int

    @classmethod
    def at(cls, base_url: str | None) -> "Server":
        if not (url := (base_url or os.environ.get("OPENAI_BASE_URL", "")).strip()):
            raise DecapError(
                "A served model needs its server, and none is assumed: give --base-url or OPENAI_BASE_URL."
            )
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise DecapError("The base URL is not an address such as http://127.0.0.1:8000/v1.")
        concurrency, timeout = _whole_number("DECAP_CONCURRENCY", 8), _whole_number("DECAP_TIMEOUT", 60)
        return cls(url, concurrency, timeout, _whole_number("DECAP_PATIENCE", 120))

    @property
    def key(self) -> str:
        return os.environ.get("OPENAI_API_KEY", "").strip()

    def redact(self, text: str) -> str:
        """Without the key or the URL's login and query, in any form in which a server might quote them."""
        parts = urlsplit(self.url)
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        secrets = [self.key, password or user, f"{user}:{password}" if user or password else ""]
        secrets += [value for _, value in parse_qsl(parts.query)]
        forms = {form for secret in filter(None, secrets) for form in _encodings(secret)}
        forms |= {parts.password or "", *(pair.partition("=")[2] for pair in parts.query.split("&"))}
        for form in sorted(filter(None, forms), key=len, reverse=True):
            text = re.sub(re.escape(form), "***", text, flags=re.IGNORECASE)
        return text

    @property
    def address(self) -> str:
        """The URL without a password or a query, either of which may be a key."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def is_this_machine(self) -> bool:
        return self.host in ("localhost", "127.0.0.1", "::1")


def _encodings(secret: str) -> list[str]:
    raw = secret.encode(errors="replace")
    escaped = [json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1], repr(secret)[1:-1]]
    quoted = [quote(raw), quote(raw, safe=""), quote_plus(raw), html.escape(secret)]
    return [secret, raw.decode("latin-1"), b64encode(raw).decode().rstrip("="), *escaped, *quoted]


def _whole_number(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip() or str(default)
    if not value.isdecimal() or not 1 <= int(value) <= 10_000:
        raise DecapError(f"{variable} must be a whole number from 1 to 10,000.")
    return int(value)
