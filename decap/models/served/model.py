"""A served model as a scorer and a writer."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from decap.core.errors import DecapError
from decap.models.protocols import Decoding, Request, Unscored, Written, as_request
from decap.models.served.chat import Chat, Learnt, PromptRefused
from decap.models.served.concurrent import in_background
from decap.models.served.parameters import Messages, Wanted
from decap.models.served.reply import Reply
from decap.models.served.server import PREFIX, Server
from decap.models.text import WHOLE_TOKENS, last_turn, so_far

T = TypeVar("T")
# It asks for one reply, and gives its results to the callback.
Job = Callable[[Chat, Callable[[T], None]], Awaitable[None]]

_LABEL_TOKENS = 16
_REASON_TOKENS = 512
_THINKING_TOKENS = 4096


class ServedModel:
    def __init__(self, name: str, server: Server) -> None:
        if not name.removeprefix(PREFIX).strip():
            raise DecapError(f"Name the served model as the server does: {PREFIX}NAME.")
        self.fingerprint, self._server, self._learnt = name, server, Learnt(server.concurrency)
        self._thinks = self._rambles = False

    @property
    def refused_parameters(self) -> frozenset[str]:
        return self._learnt.refused

    def unreadable(self, text: str) -> str:
        return ""

    def score(self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]) -> list[list[float]]:
        scores = dict(self.score_each(prompts, replies))
        return [scores[i] for i in range(len(prompts))]

    def score_each(
        self, prompts: Sequence[str | Request], replies: Sequence[Sequence[str]]
    ) -> Iterator[tuple[int, list[float]]]:
        """(index, scores) as each arrives."""
        return self._run([partial(self._score, *pair) for pair in zip(prompts, replies, strict=True)])

    def write(self, requests: Sequence[Request], decoding: Decoding) -> Iterator[tuple[int, Written]]:
        return self._run([partial(self._write, request, decoding) for request in requests])

    def _run(self, jobs: Sequence[Job[T]]) -> Iterator[tuple[int, T]]:
        """After a fault no request starts, but those under way are paid for: they finish before it is raised."""

        async def run_all(give: Callable[[tuple[int, T]], None]) -> None:
            chat, errors = Chat(self.fingerprint.removeprefix(PREFIX), self._server, self._learnt), []

            async def run_one(i: int) -> None:
                try:
                    await jobs[i](chat, lambda result: give((i, result)))
                except Exception as error:
                    errors.append(error)
                    chat.pace.stopped = True

            async with chat.client:
                await asyncio.gather(*map(run_one, range(len(jobs))), return_exceptions=True)
            self._learnt.at_once = chat.pace.at_once
            if errors:
                raise errors[0]

        return in_background(run_all) if jobs else iter(())

    async def _score(
        self, prompt: str | Request, labels: Sequence[str], chat: Chat, give: Callable[[list[float]], None]
    ) -> None:
        """A few tokens do for a label. A model that has more to say is asked again, and from then on, with room."""
        asked, messages = 0, _messages(as_request(prompt))
        while (
            room := _THINKING_TOKENS if self._thinks else _REASON_TOKENS if self._rambles else _LABEL_TOKENS
        ) > asked:
            asked, parameters = room, {"max_tokens": room, "temperature": 0, "logprobs": True}
            parameters |= {"stream": True} if room > _LABEL_TOKENS else {}  # So that a long reply is no timeout.
            try:
                reply = await chat.reply(Wanted(messages, parameters))
            except PromptRefused as refusal:
                return give(Unscored("", labels, str(refusal)))
            self._thinks |= reply.thought or (reply.ending == "length" and not reply.said.strip())
            if reply.label(labels) is not None or reply.ending != "length":
                break
            self._rambles = True
        give(reply.scores(labels) or Unscored(reply.text, labels))

    async def _write(self, request: Request, decoding: Decoding, chat: Chat, give: Callable[[Written], None]) -> None:
        """A model that spends a short reply's room on thinking is asked again, and from then on, with more."""
        most = WHOLE_TOKENS if decoding.whole else decoding.max_tokens

        def written(reply: Reply) -> Written:
            full = reply.ending == "length" or (not reply.ending and reply.pieces > most)
            return so_far(reply.said, decoding, bool(reply.ending), full)

        def watch(reply: Reply) -> bool:
            if not (latest := written(reply)).finished:
                give(latest)
            return latest.finished

        for roomy in (True,) if self._thinks or decoding.whole else (False, True):
            parameters = {"stream": True, "temperature": decoding.temperature}
            parameters |= {"seed": decoding.seed_for(request)} if decoding.temperature else {}
            parameters |= {} if decoding.whole else {"max_tokens": most + _THINKING_TOKENS * roomy}
            try:
                reply = await chat.reply(Wanted(_messages(request), parameters), watch)
            except PromptRefused as refusal:
                return give(Written("", error=str(refusal)))
            if roomy or reply.ending != "length" or (reply.said.strip() and not reply.thought):
                return give(written(reply))
            self._thinks = True


def _messages(request: Request) -> Messages:
    turns = [("system", request.system)] if request.system else []
    for prompt, reply in request.turns:
        turns += [("user", prompt), ("assistant", reply)]
    return [{"role": role, "content": text} for role, text in [*turns, ("user", last_turn(request))]]
