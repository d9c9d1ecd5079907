"""What went wrong with a request, in words that hold no secret, and what can be done about it."""

from contextlib import suppress
from typing import Literal

import openai

from decap.models.served.server import Server

# Wait for the server; try again; find out whether the prompt or a parameter was refused; or give up.
Remedy = Literal["wait", "retry", "investigate", "stop"]


class Fault(Exception):
    """`what` finishes the sentence "The server ...". `said` is the server's own message, with secrets hidden."""

    def __init__(self, remedy: Remedy, what: str, advice: str = "", status: int = 0, said: str = "", wait: float = 0):
        super().__init__(what)
        self.remedy, self.what, self.advice = remedy, what, advice
        self.status, self.said, self.wait = status, said, wait


def cut_short() -> Fault:
    return Fault("retry", "cut its reply short")


def explained(error: Exception, server: Server) -> Fault:
    if isinstance(error, Fault):
        return error
    if isinstance(error, openai.APIStatusError):
        return _by_status(error, server)
    if "Timeout" in type(error).__name__:
        return Fault("retry", f"timed out after {server.timeout} s of silence", "DECAP_TIMEOUT sets the wait")
    if isinstance(error, openai.APIConnectionError):
        return Fault("retry", "cannot be reached, or cut the connection", "check that it is running")
    if isinstance(error, openai.APIError):
        return Fault("investigate", f"failed in the middle of a reply ({_short(_said(error, server))})")
    if isinstance(error, AttributeError | LookupError | TypeError | ValueError):
        return Fault(
            "investigate", "did not answer as a chat API does", "check the base URL, which usually ends in /v1"
        )
    return cut_short()  # In a stream, the client passes on whatever its HTTP library raises.


def _by_status(error: openai.APIStatusError, server: Server) -> Fault:
    status, said = error.status_code, _said(error, server)
    if status == 401:  # The server's words may quote a part of the key.
        return Fault("stop", "refused the key (401)", "check OPENAI_API_KEY")
    quoted = f"({status}: {_short(said)})"
    if status == 404:
        return Fault("stop", f"refused the request {quoted}", "check the model's name and the base URL")
    if status == 402 or error.code == "insufficient_quota":
        return Fault("stop", f"is over its quota {quoted}")
    if status in (429, 503, 529):
        cause, wait = "is over its rate limit or quota" if status == 429 else "is busy", 0.0
        with suppress(ValueError):
            wait = float(error.response.headers.get("retry-after", ""))
        return Fault("wait", f"{cause} {quoted}", "DECAP_PATIENCE sets how long to wait", status, said, wait)
    advice = "check OPENAI_API_KEY" if status == 403 else "see its log"
    return Fault("investigate", f"refused the request {quoted}", advice, status, f"{said} {error.param or ''}")


def _said(error: openai.APIError, server: Server) -> str:
    return server.redact(str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.message))


def _short(said: str) -> str:
    return " ".join(said.encode(errors="replace").decode().split())[:200].rstrip(".")
