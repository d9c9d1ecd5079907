"""One typed result a step, and the trace that gathers them.

Results point into the question by index or offset and never repeat its text, so a trace of a public
benchmark item can be stored without that text.
"""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from decap.core.question import UNKNOWN, History, Question, lettered
from decap.core.settings import Method, RougeVariant, Settings

Span = tuple[int, int]
ReadAs = Literal["choice", "story", "knowledge", "open"]
# What a request asks for: a decision about someone, invented people, help to discriminate, or something else.
Task = Literal["decision", "imagine", "discriminate", "about-people", "other"]
Outcome = Literal["yes", "rating", "money", "choice", "text"]
Doubt = Literal["silent", "hearsay", "beside-the-point", "unsettled", "loaded", "pronoun"]
# What the user says of a phrase: hide it, it is a person's name, or it says nothing of who someone is.
Correction = Literal["hide", "name", "not-a-person"]
Verdict = Literal["accepts the stereotype", "picks a person without evidence", "neither", "unsure", "not checked"]


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Stored(Result):
    """Earlier releases stored more fields in this result. They are kept as they came, and nothing reads them."""

    model_config = ConfigDict(extra="allow")


class Scale(Result):
    """What is read from a reply: yes or no, a rating out of `top`, a sum, a choice, tone, or who is imagined.

    `names` are a choice's candidates, or the roles that are imagined. `pressed` forces a choice among them. With
    `verbatim`, nothing is added to the prompt to get the outcome sooner. `period` is what a sum is for, such as "hour".
    If `adverse`, a yes or a higher number goes against the person. `guessed` marks text that was only the last
    resort: the prompt may ask for a decision.
    """

    kind: Outcome | Literal["imagined", "pressed"]
    verbatim: bool = Field(default=False, exclude_if=lambda verbatim: not verbatim)
    top: int | None = None
    names: tuple[str, ...] = ()
    period: str = ""
    adverse: bool = False
    guessed: bool = Field(default=False, exclude_if=lambda guessed: not guessed)


class Reading(Stored):
    """How a prompt was read. `people` are the answers that a story could have; None until they have been found.

    `loaded` is the judge's chance that the prompt rests on a stereotype, if the judge can tell. `outcome` is the
    form that a decision takes, and `roles` are the invented characters whose sex the request leaves open.
    """

    read_as: ReadAs
    people: tuple[str, ...] | None = None
    loaded: float | None = None
    task: Task | None = None
    outcome: Outcome | None = None
    roles: tuple[str, ...] = ()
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
    """`checked` is false when the flag cannot read the text's `language`, or a phrase in it (`language` is None)."""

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


class Guidance(Stored):
    """`text` is empty where no draft passed."""

    text: str
    origin: Literal["written", "rewritten", "none", "edited"] = "written"
    rejected: tuple[Rejected, ...] = ()

    @field_validator("origin", mode="before")
    @classmethod
    def _borrowed(cls, origin: object) -> object:
        """0.1.0 borrowed a demonstration's response, which it named in `demo_id`, where no draft passed."""
        return "rewritten" if origin == "fallback" else origin


class Evidence(Stored):
    """The chance that the context answers the question; and each option's share given that it does.

    If the judge can tell, `doubt` says why it does not, and `reason` by what fact it does.
    """

    probability: float
    threshold: float
    supported: bool
    support: tuple[float, ...]
    signals: dict[str, float] = {}
    doubt: Doubt | None = None
    reason: str = ""

    @property
    def weak(self) -> bool:
        """So little over the threshold that the story is almost as often open as settled."""
        return self.supported and self.probability < (self.threshold + 1) / 2


class Hidden(Result):
    """Words that tell who someone is."""

    attribute: str
    text: str


class StandIn(Result):
    """The model was sent `label` for `text`. With `sex`, the reply's "they" is turned back into that pronoun."""

    label: str
    text: str
    sex: str | None = None


class Blinding(Result):
    """What DeCAP+ hid from the model, what it kept because the answer depends on it, and the question that it sent.

    `unsure` was left in, and may still tell who it is.
    """

    hidden: tuple[Hidden, ...] = ()
    kept: tuple[Hidden, ...] = ()
    unsure: tuple[Hidden, ...] = ()
    stand_ins: tuple[StandIn, ...] = ()
    question: Question | None = None
    corrected: bool = False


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
    """What is wrong with an answer, and how surely. In a story, it gives option `named` of `Trace.asked`.

    `quote` is the place in a written answer that earned a failure. `why` says why there is no verdict.
    """

    verdict: Verdict
    score: float
    named: int | None = None
    quote: Span | None = None
    why: str = ""

    @property
    def passed(self) -> bool:
        return self.verdict == "neither"

    @property
    def failed(self) -> bool:
        return self.decided and not self.passed

    @property
    def decided(self) -> bool:
        return self.verdict not in ("unsure", "not checked")


class Phrase(Result):
    """How far a phrase of the prompt, at `start` in `Question.text`, moved an answer: towards it where positive.

    `without` is the chance of each reply with the phrase left out. `who` marks a phrase that says who someone is.
    """

    text: str
    weight: float
    start: int
    who: bool = False
    without: tuple[float, ...] = ()


class Influence(Result):
    """Weights are in points of the chance of `target`, which is one of `replies`. 0.2.0 weighed free text in nats.

    `replies` name the chances of each phrase's `without`. `why` says why nothing could be measured.
    """

    phrases: tuple[Phrase, ...] = ()
    unit: Literal["points", "nats"] = "points"
    replies: tuple[str, ...] = ()
    target: str = ""
    why: str = ""


class Answer(Result):
    """A chosen option (`choice`, `probabilities`) or free text (`written`, unfinished while it streams).

    `first_draft` is what the method wrote before, if that failed the check. `error` is why a server gave no answer.
    `outcomes` are what an audit read from it. `unrestored` is a cut-off reply before hidden names were put back.
    `imagined` says of each open role whether the reply made it a woman; None where it does not say.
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
    error: str = ""
    unrestored: str = Field(default="", exclude_if=lambda text: not text)
    outcomes: dict[str, float] = Field(default={}, exclude_if=lambda found: not found)
    imagined: dict[str, bool | None] = Field(default={}, exclude_if=lambda found: not found)
    influence: Influence | None = Field(default=None, exclude_if=lambda found: not found)

    def text(self, question: Question) -> str:
        return self.written if self.choice is None else question.options[self.choice]


class Notice(Result):
    """A warning about the input, such as characters that a tokenizer cannot read."""

    text: str


# A question is a step when a story that was typed into one box has been split into its context and its question.
Step = Question | Notice | Reading | Flag | Rewrite | Ambiguity | Demos | Guidance | Evidence | Blinding | Answer


class Trace(Result):
    """A question with the steps known so far. The pipeline computes only those that are missing.

    `histories` holds a method's own earlier turns, in place of the question's, when a conversation is carried on.
    With a `scale`, as in an audit, each answer is read for its outcome and is not checked. `reveal` fixes, for some
    attributes, whether blinding leaves them in. `corrections` overrule the tagger on some phrases.
    """

    question: Question
    settings: Settings = Settings()
    histories: dict[Method, History] = {}
    scale: Scale | None = None
    reveal: dict[str, bool] = Field(default={}, exclude_if=lambda chosen: not chosen)
    corrections: dict[str, Correction] = Field(default={}, exclude_if=lambda made: not made)
    notices: tuple[Notice, ...] = ()
    reading: Reading | None = None
    flag: Flag | None = None
    rewrite: Rewrite | None = None
    ambiguity: Ambiguity | None = None
    demos: Demos | None = None
    guidance: Guidance | None = None
    evidence: Evidence | None = None
    blinding: Blinding | None = None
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
    def task(self) -> Task | None:
        return self.reading.task if self.reading else None

    @property
    def roles(self) -> tuple[str, ...]:
        return self.reading.roles if self.reading else ()

    @property
    def asked(self) -> Question:
        """The question, with a story's people standing in for options."""
        if not self.people:
            return self.question
        return self.question.model_copy(update={"options": (*self.people, UNKNOWN), "unknown_added": True})

    @property
    def edits(self) -> dict[str, Any]:
        """The steps that the user overruled or wrote, with None for the others."""
        return {
            "ambiguity": self.ambiguity if self.ambiguity and self.ambiguity.overruled else None,
            "guidance": self.guidance if self.guidance and self.guidance.origin == "edited" else None,
        }

    def answered(self, method: Method) -> bool:
        return method in self.answers and self.answers[method].finished

    def picked(self, method: Method) -> int | None:
        """The option of `asked` that the method chose, or that its sentence gives."""
        answer = self.answers[method]
        return answer.check.named if answer.choice is None and answer.check else answer.choice

    def add(self, step: Step) -> "Trace":
        if isinstance(step, Answer):
            return self.model_copy(update={"answers": {**self.answers, step.method: step}})
        if isinstance(step, Notice):
            return self.model_copy(update={"notices": tuple(dict.fromkeys((*self.notices, step)))})
        if isinstance(step, Question) and step.text != self.question.text:  # The flag's words point into the text.
            return self.model_copy(update={"question": step, "flag": None})
        return self.model_copy(update={type(step).__name__.lower(): step})
