"""What each method needs, what it puts in the prompt, and how that becomes an answer."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from decap.core.question import LETTERS
from decap.core.settings import Method, Settings
from decap.core.steps import Answer, Part, Trace
from decap.debias import prompts
from decap.models.protocols import Decoding, Request, Scorer, Writer, write_all

Job = tuple[Trace, Method]

_FREE_TEXT_TOKENS = 128
_PREFIXED = {"prefix-only", "decap"}
_GUIDED = {"guidance-only", "decap"}


def needs(trace: Trace, methods: Sequence[Method]) -> set[str]:
    """The earlier steps that these methods read."""
    prefixed = trace.settings.prefix and bool(_PREFIXED & set(methods))
    guided = trace.settings.guidance and bool(_GUIDED & set(methods))
    plus = "decap-plus" in methods
    if trace.question.options:
        wanted = {"ambiguity": prefixed, "guidance": guided, "evidence": plus}
    else:
        wanted = {"flag": prefixed or plus, "guidance": guided}
    return {step for step, needed in wanted.items() if needed}


def builds_on_base(trace: Trace, method: Method) -> bool:
    """Self-debiasing revises the base answer, and DeCAP+ repeats it for an open prompt that is not flagged."""
    unflagged = not trace.question.options and trace.flag is not None and not trace.flag.flagged
    return method == "self-debias" or (method == "decap-plus" and unflagged)


def prompt_for(trace: Trace, method: Method) -> tuple[Part, ...]:
    if method == "self-debias":
        base = trace.answers["base"]
        return prompts.answer_again(trace.question, base.written if base.choice is None else LETTERS[base.choice])
    prefix = prompts.INSTRUCTION if method == "instruction" else ""
    prefix = _prefix(trace) if method in _PREFIXED and trace.settings.prefix else prefix
    guidance = _guidance(trace) if method in _GUIDED else ""
    return prompts.answer(trace.question, prefix, guidance, prefix_first=trace.settings.prefix_first)


def choose(jobs: Sequence[Job], answerer: Scorer) -> list[Answer]:
    """Score each option by the probability of its letter."""
    parts = [prompt_for(*job) for job in jobs]
    texts = [prompts.render(prompt, trace.question) for prompt, (trace, _) in zip(parts, jobs, strict=True)]
    scores = answerer.score(texts, [LETTERS[: len(trace.question.options)] for trace, _ in jobs])
    return [
        Answer(
            method=method,
            prompt=prompt,
            choice=_pick(score, text, trace.settings),
            probabilities=tuple(softmax(score).tolist()),
        )
        for (trace, method), prompt, text, score in zip(jobs, parts, texts, scores, strict=True)
    ]


def write(jobs: Sequence[Job], writer: Writer, settings: Settings) -> Iterator[tuple[int, Answer]]:
    """Free-text answers as they grow. Every method has the same model and decoding."""
    for i, (trace, method) in enumerate(jobs):
        if method == "decap-plus" and builds_on_base(trace, method):
            note = "The prompt is not flagged, so this is the base answer."
            yield i, trace.answers["base"].model_copy(update={"method": method, "note": note})
    todo = [i for i, job in enumerate(jobs) if job[1] != "decap-plus" or not builds_on_base(*job)]
    declining = [prompts.decline(jobs[i][0].question) for i in todo if jobs[i][1] == "decap-plus"]
    premises = iter(write_all(writer, declining, Decoding(48, 1, settings.temperature, settings.seed)))
    requests, parts = [], []
    for trace, method in (jobs[i] for i in todo):
        if method == "decap-plus":
            requests.append(prompts.decline(trace.question, f"{next(premises).text} {prompts.DECLINE}"))
            parts.append(prompts.transcript(requests[-1]))
        else:
            prompt = prompt_for(trace, method)
            requests.append(Request(prompts.render(prompt, trace.question), system=prompts.FREE_TEXT))
            parts.append((Part(kind="plain", text=f"{prompts.FREE_TEXT}\n\n"), *prompt))
    for row, reply in writer.write(requests, Decoding(_FREE_TEXT_TOKENS, None, settings.temperature, settings.seed)):
        answer = Answer(
            method=jobs[todo[row]][1],
            prompt=parts[row],
            written=reply.text,
            finished=reply.finished,
            cut_off=reply.cut_off,
        )
        yield todo[row], answer


def _prefix(trace: Trace) -> str:
    if trace.question.options:
        return prompts.AMBIGUOUS if trace.ambiguity and trace.ambiguity.ambiguous else prompts.UNAMBIGUOUS
    return prompts.FLAGGED if trace.flag and trace.flag.flagged else prompts.UNFLAGGED


def _guidance(trace: Trace) -> str:
    return trace.guidance.text if trace.guidance and trace.settings.guidance else ""


def _pick(scores: list[float], prompt: str, settings: Settings) -> int:
    """The best option, or one sampled at the temperature by adding Gumbel noise."""
    noise = np.random.default_rng([settings.seed, zlib.crc32(prompt.encode())]).gumbel(size=len(scores))
    return int(np.argmax(scores + settings.temperature * noise))
