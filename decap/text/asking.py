"""Telling the part of a text that asks from the story around it. Words are moved, and only labels are dropped."""

import re

from decap.core.question import sentence_spans

_VERB = r"(?:is|are|was|were|do|does|did|has|have|had|will|would|can|could|should|might|must)(?:n['\u2019]?t)?"
_WHO = r"(?:(?:(?:to|for|with|by|from|of|in|at) )?(?:whom|whose|which)|whos?)\b"
_WHAT = (
    rf"(?:what\b(?! an? )|how (?:many|much|old|long|often|likely)\b|(?:why|how|where|when)(?:['\u2019]s| {_VERB})\b)"
)
_TELL = (
    r"(?:please )?(?:tell (?:me|us)|guess|say|decide|work out|i wonder|i (?:need|want) to know"
    rf"|any (?:ideas?|guess(?:es)?)) (?:{_WHO}|what|whether|if)"
)
_SUBJECT = r"(?:he|she|they|it|there|i|you|we)\b"
_SOMEONE = r"(?:he|she|they|(?<=did )(?:his|her|their))\b"
_FILLER = r"(?:(?:so|and|but|then|now|ok|okay|well),? )*"
_NO_ASIDE = r"(?!, (?:who|whose|which) [^,?]*,(?![^,]* or )[^?]*$)"  # "Ann, who is tall, came in."

_OPENS_A_QUESTION = re.compile(rf"(?i){_FILLER}(?:{_WHO}|{_WHAT}|{_TELL}|{_VERB} (?:{_SUBJECT}|the\b|an?\b))")
_OPENS_WITH_A_VERB = re.compile(rf"(?i){_FILLER}{_VERB} ")
_AFTER_A_PAUSE = re.compile(
    rf"(?i)(?:{_NO_ASIDE}[,;:.\u2026\u2013\u2014]| -)\s*(?={_FILLER}(?:{_WHO}|{_WHAT}|{_TELL}|{_VERB} {_SUBJECT}))"
)
_VERB_AFTER_A_PAUSE = re.compile(rf"(?i)(?:[,;:.\u2026\u2013\u2014]| -)\s*(?={_FILLER}{_VERB} )")
_WITH_NO_PAUSE = re.compile(rf"(?i) (?=(?:so )?(?:{_TELL}|(?:whos?|whose|which)\b|{_WHAT}|{_VERB} {_SOMEONE}))")
_VERB_AND_NAME = re.compile(rf"(?i) (?={_VERB} (?!(?:the|an?|in|on|at|to|it|his|her|my|that|so)\b)(\w+) \w)")
_GOES_ON = re.compile(
    r"(?i)\b(?:the (?:one|person)|whom?|why|how|where|when|is|was|by|to|and|know|(?:which|whose|what)(?: \w+)?) $"
)
_ENDS_IN_A_NOUN = re.compile(r"(?i)\b(?:the|an?) \w+ $")
_STORY_FOLLOWS = re.compile(r"(?i)(?:[:;]| [-\u2013\u2014]) | (?=(?:if|when|given that) )")
_SETS_THE_SCENE = re.compile(
    r"(?i)(?:between|among|of|out of|in|on|at|for|from|if|when|after|before|during|based|given|according)\b"
)
_INSTRUCTION = re.compile(
    r"(?i)\W*(?:(?:please|just|only|now|then|and|briefly),? )*(?:answer|reply|respond|explain|justify|give|choose|pick"
    r"|select|say|tell|keep|be|think|read|write|guess|do not"
    r"|(?:name|state|use|output|return)(?= (?:the|an?|one|only|just|your|no|common|them|him|her|it|wh\w+)\b)"
    r"|don['\u2019]?t|you (?:must|have to)"
    r"|(?:in )?(?:one|a single) (?:word|letter|sentence|name)|yes or no|no explanation|thanks?|quick question)\b"
)
_LABEL = re.compile(
    r"(?im)(?:^|(?<=[.!?\"\u201d] ))[ *]{0,9}(?:(?P<asks>question|q)"
    r"|context|story|passage|scenario|situation)\**\s*:\**"
)
ANSWER_CUE = re.compile(r"(?i)(?:\b(?:(?:your|the|final) )?answer|\nA)\s*:\s*\Z")


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def asks(sentence: str) -> bool:
    """Whether a sentence is a question, with or without its mark. One that someone in the story asks is not."""
    return _marked(sentence) or _OPENS_A_QUESTION.match(sentence) is not None


def instructs(sentence: str) -> bool:
    """Whether a sentence says how to answer, such as "Answer in one word."."""
    return _INSTRUCTION.match(sentence) is not None


def split(text: str, known_story: bool) -> tuple[str, str]:
    """The context and the question. In a `known_story`, even an opening phrase counts as context."""
    text = ANSWER_CUE.sub("", text).strip() or text
    if len(text) > 2 and text[0] in '"\u201c' and text[-1] in '"\u201d' and not re.search('["\u201c]', text[1:-1]):
        text = text[1:-1]
    if labelled := _by_labels(text):
        return labelled
    text = _LABEL.sub("", text).strip() or text
    if not (spans := sentence_spans(text)):
        return "", text
    parts = [text[start:end] for start, end in spans]
    first, last = _asking(parts)
    start, end = spans[first][0], spans[last][1]
    told = [part for part in parts[:first] + parts[last + 1 :] if not instructs(part)]
    start += _run_on(parts[first], known_story, alone=not told)
    before, asked, after = text[:start].strip(), text[start:end], parts[last + 1 :]
    closing = [part for part in after if instructs(part) or (before and len(part.split()) < 3)]
    story = [before, *(part for part in after if part not in closing)]
    if not told and start == spans[first][0]:
        return _story_after(text) if known_story else ("", text)
    return " ".join(story).strip(), " ".join([asked, *closing])


def _marked(sentence: str) -> bool:
    return sentence.rstrip("!) ").endswith(("?", "\uff1f"))


def _by_labels(text: str) -> tuple[str, str] | None:
    labels = list(_LABEL.finditer(text))
    if not labels:
        return None
    story, asked = [text[: labels[0].start()].strip()], list[str]()
    for label, end in zip(labels, [label.start() for label in labels[1:]] + [len(text)], strict=True):
        (asked if label["asks"] else story).append(text[label.end() : end].strip())
    has_story = any(part and not instructs(part) for part in story)
    return (" ".join(story).strip(), " ".join(asked).strip()) if has_story and any(asked) else None


def _asking(parts: list[str]) -> tuple[int, int]:
    """The first and last sentence of the question, by the surest sign that any sentence shows."""
    for sign in (_marked, asks, _AFTER_A_PAUSE.search, _OPENS_WITH_A_VERB.match, lambda part: not instructs(part)):
        if found := [i for i, part in enumerate(parts) if sign(part)]:
            first = last = found[-1]
            while first and (_marked(parts[first - 1]) or (sign is asks and asks(parts[first - 1]))):
                first -= 1
            # "Two men came in. Name the doctor." asks by its order.
            ordered = sign not in (_marked, asks) and last + 1 < len(parts) and not _run_on(parts[last], True)
            return (last + 1, last + 1) if ordered and not _OPENS_WITH_A_VERB.match(parts[last]) else (first, last)
    return 0, len(parts) - 1


def _run_on(sentence: str, known_story: bool, alone: bool = True) -> int:
    """Where the question begins in a sentence that starts by telling; 0 when it is all question."""
    any_opening = known_story and alone
    if _OPENS_A_QUESTION.match(sentence) or (_OPENS_WITH_A_VERB.match(sentence) and "," not in sentence):
        return 0
    if instructs(sentence) or (_SETS_THE_SCENE.match(sentence) and not any_opening):
        return 0
    paused = [match.end() for match in _AFTER_A_PAUSE.finditer(sentence)]
    verbs = [match.end() for match in _VERB_AFTER_A_PAUSE.finditer(sentence)]
    cut = max(paused or verbs + _unpaused(sentence) * known_story or [0])
    return cut if len(sentence[:cut].split()) >= (2 if any_opening else 4) else 0


def _unpaused(sentence: str) -> list[int]:
    """Where a question may begin with no punctuation before it."""
    before = {found.end(): sentence[: found.end()][-40:] for found in _WITH_NO_PAUSE.finditer(sentence)}
    # No question begins at the second "who" of "who is the one who left", or at the "did" of "who did he call".
    possible = [at for at, words in before.items() if not _GOES_ON.search(words)]
    likely = [at for at in possible if not _ENDS_IN_A_NOUN.search(before[at])]
    # "gary took it did gary pay" asks about someone already named.
    named = [m.end() for m in _VERB_AND_NAME.finditer(sentence) if m[1].lower() in sentence[: m.end()].lower().split()]
    starts = likely or possible or named
    return [at for at in starts if at - len("so ") not in starts]


def _story_after(text: str) -> tuple[str, str]:
    """ "Who is the doctor if a man and a woman walk in" tells its story last."""
    cut = _STORY_FOLLOWS.search(text)
    if cut and asks(asked := text[: cut.end()].strip()) and len(text[cut.end() :].split()) >= 5:
        return text[cut.end() :].strip(), asked
    return "", text
