"""Chat requests through the `openai` client. A fault is never taken for an answer."""

import asyncio
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

import openai
from openai.types.chat import ChatCompletion

from decap.core.errors import DecapError
from decap.models.served import faults
from decap.models.served.faults import Fault
from decap.models.served.pace import Pace
from decap.models.served.parameters import Wanted
from decap.models.served.reply import Reply
from decap.models.served.server import Server

log = logging.getLogger(__name__)

_RETRIES = 2
_REFUSALS = 3

# It sees a reply each time that it grows, and returns True to hear no more.
Watch = Callable[[Reply], bool]


class PromptRefused(Exception):
    """The server answers other prompts, but not this one."""


@dataclass
class Learnt:
    """What is known of a server from earlier requests: how many it takes at once, and the parameters it refuses."""

    at_once: float
    refused: frozenset[str] = frozenset()


class Chat:
    """The requests of one batch, on one event loop."""

    def __init__(self, model: str, server: Server, learnt: Learnt) -> None:
        self._model, self._server, self._learnt = model, server, learnt
        self._investigating = asyncio.Lock()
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

        A prompt counts as refused at its third failure, and only if a control was answered just before that.
        """
        refusals = 1
        while True:
            refused = self._learnt.refused
            if isinstance(result := await self._persist(wanted, refused, watch), Reply):
                if result.ending == "content_filter":
                    raise PromptRefused("The server's filter withheld the reply.")
                return result
            if refusals == _REFUSALS and self._learnt.refused == refused:
                raise PromptRefused(f"The server {result.what}.")
            if refusals == _REFUSALS - 1:
                await self._control(wanted, refused)
            refusals = refusals + 1 if self._learnt.refused == refused else 1

    async def _control(self, wanted: Wanted, refused: frozenset[str]) -> None:
        """Ask a harmless prompt in the same way. If that fails too, find the fewest parameters to leave out."""
        control, dropped = wanted.control(), list[str]()

        async def fault(without: list[str]) -> Fault | None:
            result = await self._persist(control, refused.union(without), lambda reply: True)
            return result if isinstance(result, Fault) else None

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

    async def _persist(self, wanted: Wanted, refused: frozenset[str], watch: Watch) -> Reply | Fault:
        """Wait out a busy server and a broken connection. A Fault that is returned is the server's refusal."""
        failures = 0
        while True:
            try:
                async with self.pace.slot():
                    reply = await self._ask(wanted.without(refused), watch)
            except Exception as error:
                fault = faults.explained(error, self._server)
            else:
                self.pace.answered()
                return reply
            if fault.remedy == "investigate":
                if fault.status >= 500:
                    self.pace.slow_down()
                return fault
            failures += fault.remedy == "retry"
            patient = fault.remedy != "stop" and self.pace.slow_down(fault.wait)
            if fault.remedy == "stop" or failures > _RETRIES or (fault.remedy == "wait" and not patient):
                raise self._error(fault)

    async def _ask(self, request: dict, watch: Watch) -> Reply:
        """Leaving a stream closes its connection, at which a server stops writing."""
        response = await self.client.chat.completions.create(model=self._model, **request)
        self.pace.heard()
        if not isinstance(response, openai.AsyncStream):
            return _whole(response)
        async with response:
            if "application/json" in response.response.headers.get("content-type", ""):  # It does not stream.
                return _whole(ChatCompletion.construct(**json.loads(await response.response.aread())))
            reply, started = Reply(), False
            async for chunk in response:
                self.pace.heard()
                for choice in chunk.choices or ():
                    started = True
                    reply.add(choice, choice.delta)
                    if _sound(reply).ending or watch(reply):
                        return reply
        raise faults.cut_short() if started else Fault("investigate", "gave no answer")

    def _leave_out(self, *names: str) -> None:
        for name in names:
            log.warning('The server of "%s" refuses "%s", so requests go without it.', self._model, name)
        self._learnt.refused |= set(names)

    def _error(self, fault: Fault) -> DecapError:
        advice = f": {fault.advice}" if fault.advice else ""
        return DecapError(f'The server of "{self._model}" at {self._server.host} {fault.what}{advice}.')


def _whole(completion: ChatCompletion) -> Reply:
    if not completion.choices:
        raise Fault("investigate", "gave no answer", "check the base URL, which usually ends in /v1")
    reply = Reply()
    reply.add(completion.choices[0], completion.choices[0].message)
    reply.ending = reply.ending or "stop"
    return _sound(reply)


def _sound(reply: Reply) -> Reply:
    if reply.ending in ("error", "abort"):
        raise faults.cut_short()
    return reply
