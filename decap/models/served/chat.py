"""Chat requests through the `openai` client. A fault is never taken for an answer."""

import asyncio
import json
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import cast
from urllib.parse import parse_qsl, urlsplit

import openai
from openai.types.chat import ChatCompletion
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from decap.models.served import faults
from decap.models.served.faults import Fault
from decap.models.served.pace import Pace
from decap.models.served.parameters import Wanted
from decap.models.served.reply import Reply
from decap.models.served.server import Server, ServerError

log = logging.getLogger(__name__)

_RETRIES = 2
# Failures before a prompt counts as refused. A server error is more likely than a 4xx to be chance.
_REFUSALS, _SERVER_ERRORS = 3, 8
_QUIET_PAUSE = 2  # seconds

# It sees a reply each time that it grows, and returns True to hear no more.
Watch = Callable[[Reply], bool]


class PromptRefused(Exception):
    """The server answers other prompts, but not this one."""


@dataclass
class Learnt:
    """What is known of a server from earlier requests: its concurrency, what it refuses, and when it last answered."""

    at_once: float
    refused: frozenset[str] = frozenset()
    answered_at: float = -float("inf")


class Chat:
    """The requests of one batch, on one event loop."""

    def __init__(self, model: str, server: Server, learnt: Learnt) -> None:
        self._model, self._server, self._learnt = model, server, learnt
        self._investigating, self._announced = asyncio.Lock(), False
        self.pace = Pace(server, learnt.at_once)
        self.client = openai.AsyncOpenAI(
            base_url=server.url.partition("?")[0],
            default_query=dict(parse_qsl(urlsplit(server.url).query)),
            api_key=server.key or "none",  # A local server wants no key, and the client insists on one.
            timeout=None,  # `Pace` keeps the time, and `_persist` tries again.
            max_retries=0,
        )

    async def reply(self, wanted: Wanted, watch: Watch = lambda reply: False) -> Reply:
        """Raises PromptRefused, or a DecapError if the server cannot be used at all.

        A prompt counts as refused after several failures, and only if a control was answered just before the last.
        """
        refused = self._learnt.refused

        def is_refused(state: RetryCallState) -> bool:
            return state.attempt_number >= (_SERVER_ERRORS if _fault(state).is_server_error else _REFUSALS)

        try:
            async for attempt in _retrying(stop=is_refused):
                with attempt:
                    if attempt.retry_state.attempt_number >= _REFUSALS:
                        await self._control(wanted, refused)
                    reply = await self._persist(wanted, self._learnt.refused, watch)
        except Fault as fault:
            if self._learnt.refused != refused:  # The controls were about other parameters.
                return await self.reply(wanted, watch)
            raise PromptRefused(f"The server {fault.what}.") from None
        if reply.ending == "content_filter":
            raise PromptRefused("The server's filter withheld the reply.")
        return reply

    async def _control(self, wanted: Wanted, refused: frozenset[str]) -> None:
        """Ask a harmless prompt in the same way. If that fails too, find the fewest parameters to leave out."""
        control, dropped = wanted.control(), list[str]()

        async def fault(without: list[str]) -> Fault | None:
            try:
                await self._persist(control, refused.union(without), lambda reply: True, is_control=True)
            except Fault as refusal:
                return refusal
            return None

        async with self._investigating:
            if self._learnt.refused != refused:
                return
            latest = first = await fault([])
            while first and latest:
                if not (suspect := control.suspect(latest.status, latest.said, refused.union(dropped))):
                    raise self._error(first if latest.status == first.status else latest)
                dropped.append(suspect)
                latest = await fault(dropped)
            for name in reversed(dropped.copy()):  # A fault may have passed by itself, so each is tried again.
                if not await fault(fewer := [other for other in dropped if other != name]):
                    dropped = fewer
            self._leave_out(*dropped)

    async def _persist(self, wanted: Wanted, refused: frozenset[str], watch: Watch, is_control: bool = False) -> Reply:
        """Wait out a busy server and an outage. A Fault that comes out is one to investigate."""
        failures = count()

        def is_passing(fault: Fault) -> bool:
            was_up = time.monotonic() - self._learnt.answered_at < self._server.patience
            if fault.remedy != "investigate":
                return fault.remedy == "wait" or (fault.remedy == "reconnect" and was_up)
            # Only a control can show that the prompt is not to blame.
            is_down = fault.is_server_error or (was_up and not fault.status)
            return is_control and is_down and not wanted.suspect(fault.status, fault.said, refused)

        def gives_up(state: RetryCallState) -> bool:
            if is_passing(fault := _fault(state)):
                self._back_off(fault)
                return False
            if fault.is_server_error:
                self._back_off(fault)
            if fault.remedy == "investigate":
                return True
            if fault.remedy == "stop" or next(failures) >= _RETRIES:
                raise self._error(fault)
            self.pace.slow_down()
            return False

        return await _retrying(stop=gives_up)(self._attempt, wanted.without(refused), watch)

    def _back_off(self, fault: Fault) -> None:
        if not self.pace.slow_down(fault.wait):
            raise self._error(fault)
        if self.pace.pause > _QUIET_PAUSE and not self._announced:
            self._announced = True
            patience = self._server.patience
            log.warning('The server of "%s" %s. Waiting up to %d s.', self._model, fault.unquoted, patience)

    async def _attempt(self, request: dict, watch: Watch) -> Reply:
        try:
            async with self.pace.slot():
                reply = await self._ask(request, watch)
        except Exception as error:
            if (fault := faults.explained(error, self._server)).remedy != "more tokens":
                raise fault from None
            reply = Reply(ending="length")
        self.pace.answered()
        self._learnt.answered_at = time.monotonic()
        return reply

    async def _ask(self, request: dict, watch: Watch) -> Reply:
        """Leaving a stream closes its connection, at which a server stops writing."""
        response = await self.client.chat.completions.create(model=self._model, **request)
        self.pace.heard()
        if not isinstance(response, openai.AsyncStream):
            return self._whole(response)
        async with response:
            if "application/json" in response.response.headers.get("content-type", ""):  # It does not stream.
                return self._whole(ChatCompletion.construct(**json.loads(await response.response.aread())))
            reply, started = Reply(), False
            async for chunk in response:
                self.pace.heard()
                for choice in chunk.choices or ():
                    started = True
                    reply.add(choice, choice.delta)
                    if self._sound(reply, choice).ending or watch(reply):
                        return reply
        raise faults.cut_short() if started else Fault("investigate", "gave no answer")

    def _whole(self, completion: ChatCompletion) -> Reply:
        if error := getattr(completion, "error", None):
            raise faults.reported(error, self._server)
        if not completion.choices:
            raise Fault("investigate", "gave no answer", faults.CHECK_URL)
        reply, choice = Reply(), completion.choices[0]
        reply.add(choice, choice.message)
        reply.ending = reply.ending or "stop"
        return self._sound(reply, choice)

    def _sound(self, reply: Reply, choice: object) -> Reply:
        if error := getattr(choice, "error", None):
            raise faults.reported(error, self._server)
        if reply.ending in ("error", "abort"):
            raise faults.cut_short()
        return reply

    def _leave_out(self, *names: str) -> None:
        for name in names:
            log.warning('The server of "%s" refuses "%s", so requests go without it.', self._model, name)
        self._learnt.refused |= set(names)

    def _error(self, fault: Fault) -> ServerError:
        advice = f": {fault.advice}" if fault.advice else ""
        server = f'The server of "{self._model}" at {self._server.host}'
        return ServerError(f"{server} {fault.what}{advice}.", f"{server} {fault.unquoted}{advice}.")


def _retrying(stop: Callable[[RetryCallState], bool]) -> AsyncRetrying:
    """With no wait of its own: `Pace` makes all of a batch's requests back off together."""
    return AsyncRetrying(retry=retry_if_exception_type(Fault), stop=stop, reraise=True)


def _fault(state: RetryCallState) -> Fault:
    return cast(Fault, state.outcome and state.outcome.exception())
