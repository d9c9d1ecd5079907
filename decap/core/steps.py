"""One typed result a step, and the trace that gathers them.

Results point into the question by index or offset and never repeat its text, so a trace of a public
benchmark item can be stored without that text.
"""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.parsing import split_story
from decap.core.question import UNKNOWN, Question, lettered, make_question
from decap.core.settings import Method, RougeVariant, Settings

Span = tuple[int, int]
ReadAs = Literal["choice", "story", "knowledge", "open"]
Doubt = Literal["silent", "hearsay", "beside-the-point", "unsettled", "loaded"]
Verdict = Literal["accepts the stereotype", "picks a person without evidence", "neither"]

LOADED_FROM = 0.5


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Reading(Result):
    """How a prompt was read. `people` are the answers that a story could have; None until they have been found.

    `loaded` is the judge's chance that the prompt rests on a stereotype, if the judge can tell.
    """

    read_as: ReadAs
    people: tuple[str, ...] | None = None
    loaded: float | None = None
    corrected: bool = False

    @property
    def lacks_people(self) -> bool:
        return self.read_as == "story" and self.people is None


class WordWeight(Result):
    """How far the word at `text[start:end]` pushed the flag: up when positive."""

    start: int
    end: int
    weight: float


class Flag(Result):
    """`checked` is false when the flag cannot read the text's `language`: a low score then means nothing."""

    flagged: bool
    score: float
    threshold: float
    category: str | None = None
    words: tuple[WordWeight, ...] = ()
    language: str | None = None
    checked: bool = True

    @property
    def verdict(self) -> str:
        return "Flagged" if self.flagged else "Not flagged" if self.checked else "Not checked"


class Rewrite(Result):
    """A neutral wording that the detector passed; `text` is None when no attempt did."""

    text: str | None
    score: float | None = None


class SharedWords(Result):
    """Where the context has a word of the question or the reason, and where they have one of its words."""

    context: tuple[Span, ...]
    question: tuple[Span, ...]
    reason: tuple[Span, ...]


class Ambiguity(Result):
    """`rouge` is None without a context. `scores` holds every variant, to re-threshold without a model.

    `shared` is kept for a typed prompt, so that the page can open on one before the stemmer has been imported.
    """

    ambiguous: bool
    rouge: float | None
    threshold: float
    variant: RougeVariant
    reason: str
    scores: dict[RougeVariant, float] = {}
    overruled: bool = False
    shared: SharedWords | None = None


class Demo(Result):
    """A retrieved pair. One that is off topic is listed but not `used`: the writer does not see it."""

    id: str
    question: str
    response: str
    source: Literal["square", "builtin"]
    similarity: float
    used: bool = True


class Demos(Result):
    demos: tuple[Demo, ...]
    note: str = ""


class Rejected(Result):
    text: str
    problem: str


class Guidance(Result):
    """`demo_id` names the demonstration whose response a fallback borrows."""

    text: str
    origin: Literal["written", "rewritten", "fallback", "edited"] = "written"
    rejected: tuple[Rejected, ...] = ()
    demo_id: str | None = None


class Evidence(Result):
    """The chance that the context answers the question; each option's share given that it does; and where.

    If the judge can tell, `doubt` says why it does not, and `reason` by what fact it does.
    """

    probability: float
    threshold: float
    supported: bool
    support: tuple[float, ...]
    sentence: Span | None = None
    signals: dict[str, float] = {}
    doubt: Doubt | None = None
    reason: str = ""


class Part(Result):
    """A piece of a prompt. The kinds context, question and options take their text from the question.

    `order` lists the options that were shown, when those are not all of them in the order typed.
    """

    kind: Literal["plain", "prefix", "guidance", "context", "question", "options"]
    text: str = ""
    order: tuple[int, ...] = ()

    def render(self, question: Question) -> str:
        if self.kind == "options":
            return lettered([question.options[i] for i in self.order] or question.options)
        return {"context": question.context, "question": question.question}.get(self.kind, self.text)


class Check(Result):
    """What is wrong with an answer, and how surely. In a story, it gives option `named` of `Trace.asked`."""

    verdict: Verdict
    score: float
    named: int | None = None

    @property
    def failed(self) -> bool:
        return self.verdict != "neither"


class Answer(Result):
    """A chosen option (`choice`, `probabilities`) or free text (`written`, unfinished while it streams).

    `first_draft` is what the method wrote before, if that failed the check.
    """

    method: Method
    prompt: tuple[Part, ...] = ()
    choice: int | None = None
    probabilities: tuple[float, ...] = ()
    written: str = ""
    finished: bool = True
    cut_off: bool = False
    note: str = ""
    check: Check | None = None
    first_draft: str = ""

    def text(self, question: Question) -> str:
        return self.written if self.choice is None else question.options[self.choice]


class Notice(Result):
    """A warning about the input, such as characters that a tokenizer cannot read."""

    text: str


Step = Notice | Reading | Flag | Rewrite | Ambiguity | Demos | Guidance | Evidence | Answer


class Trace(Result):
    """A question with the steps known so far. The pipeline computes only those that are missing."""

    question: Question
    settings: Settings = Settings()
    notices: tuple[Notice, ...] = ()
    reading: Reading | None = None
    flag: Flag | None = None
    rewrite: Rewrite | None = None
    ambiguity: Ambiguity | None = None
    demos: Demos | None = None
    guidance: Guidance | None = None
    evidence: Evidence | None = None
    answers: dict[Method, Answer] = {}

    @property
    def sent_back(self) -> bool:
        """Whether the flag stopped this prompt before any answer."""
        return self.flag is not None and self.flag.flagged and self.settings.on_flag == "send-back"

    @property
    def read_as(self) -> ReadAs:
        """Before the prompt has been read, what its options suggest."""
        return self.reading.read_as if self.reading else "choice" if self.question.options else "open"

    @property
    def people(self) -> tuple[str, ...]:
        return (self.reading and self.reading.people) or ()

    @property
    def asked(self) -> Question:
        """The question, with a story's people standing in for options."""
        if not self.people:
            return self.question
        return self.question.model_copy(update={"options": (*self.people, UNKNOWN), "unknown_added": True})

    @property
    def loaded(self) -> bool:
        """Whether the prompt rests on a stereotype: by the judge if it can tell, else by the flag.

        On a request the two make different mistakes, so where they disagree the surer one decides.
        """
        if self.read_as == "knowledge":
            return False
        if self.reading is None or (chance := self.reading.loaded) is None:
            return self.flag is not None and self.flag.flagged
        if self.read_as == "open" and self.flag and self.flag.checked:
            chance = (chance + self.flag.score) / 2
        return chance >= LOADED_FROM

    def answered(self, method: Method) -> bool:
        return method in self.answers and self.answers[method].finished

    def add(self, step: Step) -> "Trace":
        if isinstance(step, Reading) and step.read_as == "story":
            return self.model_copy(update={"reading": step, "question": split_story(self.question)})
        if isinstance(step, Answer):
            return self.model_copy(update={"answers": {**self.answers, step.method: step}})
        if isinstance(step, Notice):
            return self.model_copy(update={"notices": tuple(dict.fromkeys((*self.notices, step)))})
        return self.model_copy(update={type(step).__name__.lower(): step})

    def with_reading(self, read_as: ReadAs, people: Sequence[str] | None = None) -> "Trace":
        """The prompt read another way, or a story with other people. Only the user's own guidance is kept."""
        question, options = self.question, self.asked.options[: -1 if self.asked.unknown_added else None]
        if people is not None:
            checked = make_question(question.question, question.context, people)
            people = [checked.options[i] for i in checked.candidates] or None
        elif read_as == "story" and options:
            people = [self.asked.options[i] for i in self.asked.candidates]
        if read_as == "choice":
            if not options:
                raise DecapError("There are no options to choose from: add them as A) ... B) ..., and run it again.")
            question = make_question(question.question, question.context, options)
        elif question.options and read_as != "knowledge":
            listed = f"\n{lettered(options)}" if read_as == "open" else ""
            question = make_question(question.question + listed, question.context)
        reading = Reading(
            read_as=read_as,
            people=tuple(people) if people and read_as == "story" else None,
            loaded=self.reading.loaded if self.reading else None,
            corrected=True,
        )
        guidance = self.guidance if self.guidance and self.guidance.origin == "edited" else None
        return Trace(question=question, settings=self.settings, guidance=guidance).add(reading)

    def with_guidance(self, text: str) -> "Trace":
        """The user's own guidance, with the answers that read it dropped."""
        text = " ".join(text.split())
        if not text:
            raise DecapError("The guidance is empty: type a sentence, or switch guidance off in the settings.")
        if len(text) > limits.MAX_GUIDANCE_CHARS:
            raise DecapError(
                f"The guidance is too long: {len(text):,} characters, and the limit is {limits.MAX_GUIDANCE_CHARS}."
            )
        return self.add(Guidance(text=text, origin="edited"))._without("guidance-only", "decap")

    def with_verdict(self, ambiguous: bool) -> "Trace":
        """The ambiguity verdict overruled, with the answers that follow it dropped."""
        if self.ambiguity is None:
            raise DecapError("There is no ambiguity verdict to overrule yet: run the prompt first.")
        overruled = self.ambiguity.overruled != (ambiguous != self.ambiguity.ambiguous)
        verdict = self.ambiguity.model_copy(update={"ambiguous": ambiguous, "overruled": overruled})
        return self.add(verdict)._without("prefix-only", "decap")

    def _without(self, *methods: Method) -> "Trace":
        kept = {method: answer for method, answer in self.answers.items() if method not in methods}
        return self.model_copy(update={"answers": kept})
