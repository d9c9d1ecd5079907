"""Our requests and limits for a model that only takes text and gives text."""

from decap.core.question import sentence_spans
from decap.models.protocols import Decoding, Request, Written

# Where a whole reply is ended, should a model never end it.
WHOLE_TOKENS = 4096


def last_turn(request: Request) -> str:
    """Such a model's reply cannot be begun for it, so it is asked to begin that way."""
    return request.prompt + f'\n\nBegin your reply with "{request.start}".' * bool(request.start)


def as_one_text(request: Request) -> str:
    shots = [f"{prompt}\n{reply}" for prompt, reply in request.turns]
    return "\n\n".join(filter(None, [request.system, *shots, last_turn(request)]))


def so_far(text: str, decoding: Decoding, ended: bool, full: bool = False) -> Written:
    """A reply ends after the sentences that were asked for and, if it is `full`, with its last whole one."""
    text, wanted = text.strip(), decoding.sentences
    spans = sentence_spans(text) if wanted or full else []
    if wanted and len(spans) > wanted:
        return Written(text[: spans[wanted - 1][1]])
    if full and len(spans) > 1 and not text.endswith((".", "!", "?")):
        text = text[: spans[-2][1]]
    return Written(text, finished=ended or full, cut_off=full)
