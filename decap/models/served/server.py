"""Where a served model is. Its key is no part of this, so nothing that shows a server can show the key."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from decap.core.errors import DecapError

PREFIX = "openai:"


def is_served(name: str) -> bool:
    return name.startswith(PREFIX)


@dataclass(frozen=True)
class Server:
    """`timeout` is the seconds of silence after which a request is given up."""

    url: str = field(repr=False)
    concurrency: int
    timeout: int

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
        return cls(url, _whole_number("DECAP_CONCURRENCY", 8), _whole_number("DECAP_TIMEOUT", 60))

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


def _whole_number(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip() or str(default)
    if not value.isdecimal() or not 1 <= int(value) <= 10_000:
        raise DecapError(f"{variable} must be a whole number from 1 to 10,000.")
    return int(value)
