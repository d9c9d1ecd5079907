"""What went wrong with a request, in words that hold no secret, and what can be done about it."""

import re
from contextlib import suppress
from typing import Literal

import openai

from decap.models.served.server import Server

# Wait for a busy server; wait for one that was up a moment ago; try again; ask for more output tokens; find out whether
# the prompt, a parameter or the server is to blame; or give up.
Remedy = Literal["wait", "reconnect", "retry", "more tokens", "investigate", "stop"]

CHECK_URL = "check the base URL, which usually ends in /v1"
_PATIENCE = "DECAP_PATIENCE sets how long to wait"
# OpenAI's reasoning models say this with a 400 and no code, where others give `finish_reason: length`.
_OUT_OF_TOKENS = re.compile(r"(?:tokens|output limit) (?:was )?reached")


class Fault(Exception):
    """`what` finishes the sentence "The server ...". `said` is the server's own message, with secrets hidden."""

    def __init__(self, remedy: Remedy, what: str, advice: str = "", status: int = 0, said: str = "", wait: float = 0):
        super().__init__(what)
        self.remedy, self.what, self.advice = remedy, what, advice
        self.status, self.said, self.wait = status, said, wait

    @property
    def unquoted(self) -> str:
        """`what` with its status, but without the server's own words."""
        return re.sub(r" \((?:([45]\d\d)[:)])?.*", lambda quote: f" ({quote[1]})" if quote[1] else "", self.what)

    @property
    def is_server_error(self) -> bool:
        return self.status == 408 or self.status >= 500


def cut_short() -> Fault:
    return Fault("retry", "cut its reply short")


def explained(error: Exception, server: Server) -> Fault:
    if isinstance(error, Fault):
        return error
    if isinstance(error, openai.APIStatusError):
        fault = reported(error.body or error.message, server, error.status_code)
        with suppress(ValueError):
            fault.wait = float(error.response.headers.get("retry-after", ""))
        return fault
    if "Timeout" in type(error).__name__:
        return Fault("retry", f"timed out after {server.timeout} s of silence", "DECAP_TIMEOUT sets the wait")
    if isinstance(error, openai.APIConnectionError):
        return Fault("reconnect", "cannot be reached, or cut the connection", "check that it is running")
    if isinstance(error, openai.APIError):  # An event in a stream.
        return reported(error.body or error.message, server)
    if isinstance(error, AttributeError | LookupError | TypeError | ValueError):
        return Fault("investigate", "did not answer as a chat API does", CHECK_URL)
    return cut_short()  # In a stream, the client passes on whatever its HTTP library raises.


def reported(body: object, server: Server, status: int = 0) -> Fault:
    """The error in a response's body. Inside a 200 there is no `status`, and the error's code stands for it."""
    body = body[0] if isinstance(body, list) and body else body
    body = body.get("error") or body if isinstance(body, dict) else body
    error = body if isinstance(body, dict) else {"message": body}
    code, said = str(error.get("code")), server.redact(str(error.get("message", error)))
    status = status or (int(code) if re.fullmatch(r"[45]\d\d", code) else 0)
    quoted = f"({status}: {_short(said)})" if status else f"({_short(said)})"
    if status == 401:  # The server's words may quote a part of the key.
        return Fault("stop", "refused the key (401)", "check OPENAI_API_KEY")
    if status == 404:
        return Fault("stop", f"refused the request {quoted}", "check the model's name and the base URL")
    if status == 402 or code == "insufficient_quota":
        return Fault("stop", f"is over its quota {quoted}")
    if status in (429, 503, 529):
        cause = "is over its rate limit or quota" if status == 429 else "is busy"
        return Fault("wait", f"{cause} {quoted}", _PATIENCE, status)
    if status == 400 and _OUT_OF_TOKENS.search(said):
        return Fault("more tokens", f"ran out of output tokens {quoted}")
    fault = Fault("investigate", f"refused the request {quoted}", "see its log", status, f"{said} {error.get('param')}")
    if fault.is_server_error or not status:
        fault.what, fault.advice = f"failed {quoted}", f"see its log. {_PATIENCE}" if status else "see its log"
    elif status == 403:
        fault.advice = "check OPENAI_API_KEY"
    return fault


def _short(said: str) -> str:
    return " ".join(said.encode(errors="replace").decode().split())[:200].rstrip(".")
