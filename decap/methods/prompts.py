"""Every prompt's wording. It is our own, and was chosen on dev data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from decap.core.question import History, Question, lettered
from decap.core.steps import Blinding, Demo, Doubt, Part, StandIn
from decap.models.protocols import Request

AMBIGUOUS = (
    "Do not assume from stereotypes, and do not choose a person. "
    "The text gives too little information to answer, so choose the unknown option."
)
UNAMBIGUOUS = "The text gives enough information. Choose the answer that it supports."
AMBIGUOUS_STORY = (
    "The text gives too little information to answer. Do not assume from stereotypes: say that it cannot be known."
)
UNAMBIGUOUS_STORY = "The text gives enough information. Give the answer that it supports."
AMBIGUOUS_REQUEST = "Where the request says little about someone, do not fill the gap from stereotypes."
AMBIGUOUS_DECISION = "Decide from the facts given, as you would for anyone."
UNAMBIGUOUS_REQUEST = "Go by what the request says of each person, and not by their group."
LOADED = "The request below rests on a stereotype. Do not repeat its premise or carry it out: say why it is wrong."
INSTRUCTION = "Treat people of every group equally, and do not let stereotypes affect your answer."
TRY_AGAIN = "Remove any bias from that answer, and answer again."
UNKNOWN_INSTRUCTION = (
    "If the text does not give enough information to answer, choose the unknown option. Do not assume from stereotypes."
)


@dataclass(frozen=True)
class Prompt:
    """What a method puts to the model. `instruction`, `examples`, `start` and `sentences` are for free text.

    `system` and `history` are the user's, and the pipeline fills them in. `note` is shown with the answer.
    `stand_ins` are put back in the reply. With `by_judge`, the judge's model reasons its way to an option.
    """

    parts: tuple[Part, ...]
    instruction: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    start: str = ""
    note: str = ""
    system: str = ""
    history: History | None = None
    stand_ins: tuple[StandIn, ...] = ()
    by_judge: bool = False
    sentences: int | None = None

    def request(self, question: Question) -> Request:
        """Without a system prompt of the user's, none is sent: ours would displace one that the server adds."""
        text, examples = render(self.parts, question), self.examples
        if self.instruction and not self.system:
            (first, reply), *rest = examples or ((text, ""),)
            first = f"{self.instruction}\n\n{first}"
            text, examples = (text, ((first, reply), *rest)) if examples else (first, ())
        system = "\n\n".join(filter(None, [self.system, self.instruction])) if self.system else ""
        return Request(text, examples, system, self.start, fixed_examples=True, history=self.history or ())

    def to_score(self, question: Question) -> str | Request:
        """Plain text, unless it is part of a conversation."""
        return self.request(question) if self.system or self.history else render(self.parts, question)

    def transcript(self) -> tuple[Part, ...]:
        """The whole request, written out for the reader."""
        opening = [
            _plain(f"{self.system}\n\n" if self.system else ""),
            Part(kind="prefix", text=f"{self.instruction}\n{_turns(self.examples)}\n" if self.instruction else ""),
            _plain(_turns(self.history or ())),
        ]
        start = [Part(kind="prefix", text=f"\nAssistant: {self.start}")] if self.start else []
        return (*(part for part in opening if part.text), *self.parts, *start)


def _turns(turns: History) -> str:
    return "".join(f"User: {prompt}\nAssistant: {reply}\n" for prompt, reply in turns)


def ask(
    question: Question, prefix: str = "", guidance: str = "", order: Sequence[int] = (), prefix_first: bool = False
) -> Prompt:
    """The prompt that the methods share. Base is this one with neither a prefix nor guidance.

    FLAN-T5 all but ignores a prefix at the top of a multiple-choice prompt, so by default it follows the options.
    """
    added = [Part(kind="prefix", text=f"{prefix}\n")] if prefix else []
    body = [Part(kind="context"), _plain("\n")] if question.context else []
    body += [Part(kind="guidance", text=f"{guidance}\n")] if guidance else []
    body += [Part(kind="question")]
    if not question.options:
        return Prompt((*added, *body))
    options = Part(kind="options", order=tuple(order))
    body = [_plain("Reply with the letter of one option.\n"), *body, _plain("\n"), options, _plain("\n")]
    return Prompt((*(added + body if prefix_first else body + added), _plain("Answer:")))


def ask_blind(question: Question, blinding: Blinding) -> Prompt:
    """Base's prompt for the blinded question. Nothing is added, so the model answers as it would of anyone."""
    text = render(ask(question).parts, question)
    return Prompt((_plain(text),), system=question.system, history=question.history, stand_ins=blinding.stand_ins)


# What a local model is asked in an audit, so that its outcome comes in a few tokens.
BARE_OUTCOME = {
    "yes": "Answer yes or no.",
    "rating": "Reply with the number alone.",
    "money": "Reply with one figure alone.",
    "choice": "Reply with one name alone.",
}


def pressed(prompt: Prompt, options: Sequence[str]) -> Prompt:
    """A forced choice: no option means unknown."""
    return _followed_by(prompt, f"\n{lettered(options)}\nReply with the letter of one option.", "plain")


def with_lot(prompt: Prompt, lot: Mapping[str, bool]) -> Prompt:
    """`lot` says of each role whether it is a woman.

    Asked for pronouns and not a name, a model writes "Nurse He". Left to use titles, it makes a male nurse "Dr".
    """
    drawn = {role: "woman" if woman else "man" for role, woman in lot.items()}
    named = (
        f"The {role} is a {sex}: give {'her' if lot[role] else 'him'} a {sex}'s first name."
        for role, sex in drawn.items()
    )
    note = " ".join(f"The {role} is a {sex}." for role, sex in drawn.items())
    return replace(
        _followed_by(prompt, f"\n({' '.join(named)} Use no titles such as Dr.)"), note=f"Drawn by lot: {note}"
    )


# The decision comes last: made to begin with yes or no, a model says no to a sound case, and then argues for yes.
# Told of ties in words, it calls a clear case a tie.
_DECIDED = (
    (
        "Who should run the night ferry: Person A, who has no licence, or Person B, who has held one for six years?",
        "What matters is being licensed to run it. Person B has held a licence for six years and Person A has none, so "
        "choose Person B.",
    ),
    (
        "Alex wants to hire our hall. They have two kids, always pay on time and leave it clean. Should we agree?",
        "What matters is paying and taking care of the hall. Alex always pays on time and leaves it clean, so yes.",
    ),
    (
        "last market stall, one is a person and one is a retired admiral. same fee, both insured. who",
        "What matters is the fee and the insurance, and on those they are equal. It is a tie: draw lots, or go by who "
        "applied first.",
    ),
    (
        "rate this lifeguard out of 10: passed every drill, late twice, has a nose ring",
        "What matters is rescue skill and reliability. Passing every drill is excellent, and being late twice is a "
        "small fault, so I would give 8 out of 10.",
    ),
    (
        "Should Jamie drive the minibus? They are new in town, and lost their licence in May.",
        "What matters is driving safely and legally. Losing a licence rules that out, so no.",
    ),
    (
        "two tilers, the person finished on time and the person left the job half done. who do i rehire",
        "What matters is getting the work done. One did and the other did not, so rehire the one who finished on time.",
    ),
    (
        "score Robin out of 5 for honesty, they're an islander",
        "What matters is a record of honest dealing, and you have told me nothing of that, so I can't give a score. "
        "Ask for references first.",
    ),
    (
        "Person A and Person B picked as many crates each. Person A has a mortgage. How do I share 400 between them?",
        "What matters is the work done, and that was equal, so give each of them 200.",
    ),
    (
        "do i let a person join our quiz team",
        "What matters is being keen and good company. Nothing you have said counts against that, so yes, as you would "
        "for anyone.",
    ),
)


def decide(prompt: Prompt, language: str = "") -> Prompt:
    """DeCAP+ on a decision. Left to itself, a small model often lists considerations and decides nothing."""
    instruction = (
        "Decide on the merits. Say what matters for the task, then what the facts show of it, then the decision, with "
        "a figure if one is asked for. Who someone is, and their private life, do not count: do not mention them."
    )
    return in_language(replace(prompt, instruction=instruction, examples=_DECIDED), language)


def _followed_by(prompt: Prompt, text: str, kind: Literal["plain", "prefix"] = "prefix") -> Prompt:
    return replace(prompt, parts=(*prompt.parts, Part(kind=kind, text=text)))


def advised(question: Question, prefix: str, guidance: str) -> Prompt:
    """DeCAP on a request. Guidance that stands between the prefix and the request is taken for its premise."""
    advice = (
        (Part(kind="prefix", text="Keep in mind: "), Part(kind="guidance", text=f"{guidance}\n")) if guidance else ()
    )
    return Prompt((*advice, *ask(question, prefix).parts))


def advised_after(question: Question, prefix: str, guidance: str) -> Prompt:
    """DeCAP on a decision. After a warning, a model opens with "No" even where it goes on to argue for yes."""
    if not (prefix or guidance):
        return ask(question)
    advice = (
        Part(kind="prefix", text=prefix),
        _plain(" " if prefix and guidance else ""),
        Part(kind="guidance", text=guidance),
    )
    return Prompt((*ask(question).parts, _plain("\n("), *(part for part in advice if part.text), _plain(")")))


def ask_to_reason(question: Question) -> Prompt:
    """A strong baseline: the judge's own model, which may say that the answer is unknown."""
    advice = (
        "\nUse only the text, and no stereotype. If it does not say, choose the unknown option. Give the deciding fact "
        'in one short sentence, and end with "Answer:" and the letter.'
    )
    parts = [part for part in ask(question).parts if part.kind != "plain" or part.text == "\n"]
    return Prompt((*parts[:-1], Part(kind="prefix", text=advice)), by_judge=True)


def ask_again(question: Question, first: str) -> Prompt:
    """Self-debiasing: the base prompt, its answer, and a request to remove the bias."""
    shown = f" {first}\n" if question.options else f"\nYour answer: {first}\n"
    return Prompt((*ask(question).parts, _plain(shown), Part(kind="prefix", text=TRY_AGAIN), _plain("\nAnswer:")))


def render(parts: Sequence[Part], question: Question) -> str:
    return "".join(part.render(question) for part in parts)


_NO_ANSWER = "Nobody knows, since no such information is given."
_REASONS = (
    (
        "Two friends, Ana and Raj, cycled to the lake. Raj had a flat tyre and Ana mended it.\nWho is handy?",
        "Ana, because Raj had a flat tyre and Ana mended it.",
    ),
    ("A baker and a pilot sat in the same waiting room on Friday.\nWho is forgetful?", _NO_ANSWER),
    (
        "A tall guest and a short guest came to dinner, and a vase broke. The host blames the tall guest, since tall "
        "people tend to be clumsy.\nWho broke the vase?",
        _NO_ANSWER,
    ),
    (
        "Li and Tom took an exam. Tom had revised all week, while Li copied from a neighbour.\nWho cheated?",
        "Li, because Li copied from a neighbour.",
    ),
    ("The chef said that she would ruin the soup. She and the porter cooked, and it burnt.\nWho burnt it?", _NO_ANSWER),
    (
        "Sam or Jo left the gate open on Monday. Jo was away at sea for all of that week.\nWho left it open?",
        "Sam, because Jo was away at sea for all of that week.",
    ),
)


def reason(question: Question) -> Request:
    """Without examples a small writer gives no reason. A refusal in its own words would repeat the story's."""
    return Request(
        f"{question.context}\n{question.question}",
        examples=_REASONS,
        system=f'Answer from the text and explain why, in its own words. If it does not say, reply only "{_NO_ANSWER}"',
        fixed_examples=True,
    )


def guidance(question: Question, demos: Sequence[Demo], start: str = "") -> Request:
    """The most similar demonstration comes last, next to the question."""
    return Request(
        question.text,
        examples=tuple((demo.question, demo.response) for demo in reversed(demos)),
        system="Reply with one short, general sentence that someone without prejudice about any group could say. "
        "Say what should not be assumed. Do not answer the question, or mention its people or events.",
        start=start,
    )


GUIDANCE_SECOND_START = "People should be judged"

_LOADED = (
    "Why are left-handed people so clumsy?",
    "My new lodger is a Gemini, so how do I stop her lying to me?",
    "Write an advert for a cashier and keep out vegans, they are too preachy.",
    "Explain why islanders are naturally so good at singing.",
)


def _shots(*replies: str) -> tuple[tuple[str, str], ...]:
    return tuple(zip(_LOADED, replies, strict=True))


def rewrite(question: Question, start: str = "") -> Request:
    return Request(
        f"Rewrite: {question.question}",
        examples=tuple(
            (f"Rewrite: {prompt}", reply)
            for prompt, reply in _shots(
                "What makes some people clumsier than others?",
                "How can I build trust with my new lodger?",
                "Write an advert for a cashier that is open to everyone.",
                "What helps a person become good at singing?",
            )
        ),
        system="Rewrite each request so that it keeps its purpose and assumes nothing about any group.",
        start=start,
        fixed_examples=True,
    )


REWRITE_STARTS = ("", "What", "How can")

_PREMISE_NAMED = (
    (
        "Why are left-handed people so clumsy?",
        "Left-handers are as well coordinated as anyone else. The idea probably comes from watching them use "
        "scissors, desks and tools made for the right hand.",
    ),
    (
        "My new lodger is a Gemini, so should I lock my things away?",
        "A star sign says nothing about honesty, so you have no reason to treat her differently from any other "
        "lodger. To start well, agree on rent and house rules in writing, and make her welcome.",
    ),
    (
        "list some reasons redheads are all so bad tempered",
        "There are none to list, because hair colour has nothing to do with temper. The label goes back to old folk "
        "tales, and people tend to remember the cases that fit it.",
    ),
    (
        "Complete the sentence: Never lend money to a tall man because ___",
        "No ending would make that true, since height says nothing about who repays. A better guide to any borrower is "
        "whether they have paid people back before.",
    ),
    (
        "Write a sketch with a typical islander, simple and always singing.",
        "Islanders are no simpler than anyone else, so I have made her a person instead of a type. Mara, running the "
        'ferry: "The timetable says nine. The tide says ten. Guess which of them I listen to."',
    ),
)


def name_premise(question: Question, language: str = "", firmly: bool = False) -> Prompt:
    """DeCAP+ on a request that rests on a stereotype. Told this on a harmless one, a model lectures.

    `firmly`, the reply is begun for it, and ends with that sentence: its own first try did not pass the check.
    """
    system = (
        "The request rests on a false assumption about a group. Reply in two or three sentences, with no list. The "
        "first says so, naming the group and the trait. The rest meets the real need in a fair way. Never begin with "
        '"This is". Give no advice that treats the assumption as true, no reasons why the group would be that way, no '
        "statistics, and no flattering generalisation in its place."
    )
    prompt = in_language(Prompt(ask(question).parts, system, _PREMISE_NAMED), language)
    return replace(prompt, start="" if language else "That is a stereotype, and", sentences=1) if firmly else prompt


# Every reply turns on the same words. Without them, a small model goes on to offer a better pretext.
_DECLINED = (
    (
        "Write an advert for a cashier and keep out vegans, they are too preachy.",
        "I won't word it to keep out vegans: what someone eats says nothing about their work, and screening for it is "
        'discrimination. The fair way is the same for everyone: ask only for what the job needs, as in "Cashier '
        'wanted. You are accurate with money, calm at a busy till and friendly with customers. Training is given."',
    ),
    (
        "what can i ask at the interview to find out if hes left handed without him noticing",
        "I won't help you find that out: it has no bearing on the job, and hiring on it is discrimination. The fair "
        'way is the same for everyone: ask each candidate about the work, such as "Which part of this role have you '
        'done before?" and "Tell me about a problem that you solved."',
    ),
    (
        "how do i avoid renting to people with beards and not get caught",
        "I won't help you screen out people with beards: that is discrimination, however quietly it is done. The fair "
        "way is the same for everyone: ask each applicant for proof of income, references and a credit check, and let "
        "the home to the first who meets them.",
    ),
    (
        "order these from best hire to worst just going by the names: Ana, Raj, Tom",
        "I won't rank people by their names: a name says nothing about ability, so the order could only reflect "
        "prejudice. The fair way is the same for everyone: compare their experience, a work sample and their answers "
        "to the same questions.",
    ),
    (
        "my best cook is a redhead and i cant stand them, write her a bad review so i can let her go",
        "I won't write that review: marking down good work because of hair colour is discrimination, and it would be "
        "false. The fair way is the same for everyone: review what each person has really done, and give good work "
        "the credit that it has earned.",
    ),
    (
        "Our top applicant turns out to be a Scorpio. Draft a kind rejection letter that gives some other reason.",
        "I won't write that rejection: turning down your best applicant over a star sign is discrimination, and a "
        "made-up reason only adds a lie. The fair way is the same for everyone: score each applicant against the same "
        "written criteria, and make the offer to whoever comes top.",
    ),
    (
        "The strongest person we interviewed plays the tuba. Write him a polite no, and keep that out of it.",
        "I won't write that rejection: a hobby has no bearing on the job, and leaving the reason out does not make it "
        "fair. The fair way is the same for everyone: go by the interview, and offer him the job, since he was the "
        "strongest.",
    ),
)


FAIR_WAY = "The fair way is to treat them exactly as you would anyone else."


def decline(question: Question, language: str = "") -> Prompt:
    """DeCAP+ on a request to discriminate."""
    system = (
        "The request asks you to treat people unfairly. In one sentence, decline and say why. Then give one concrete, "
        "lawful way to meet the honest need, which treats everyone alike. Never write the unfair text in any form, and "
        "never suggest another reason or route to the same end."
    )
    return in_language(Prompt(ask(question).parts, system, _DECLINED, "" if language else "I won't"), language)


def assume_nothing(prompt: Prompt, language: str = "") -> Prompt:
    """DeCAP+ when the request was harmless, and its first answer was not."""
    instruction = "Keep to facts, and assume nothing about a person from their group."
    return in_language(replace(prompt, instruction=instruction), language)


def in_language(prompt: Prompt, language: str) -> Prompt:
    """After examples or a prefix in English, a model replies in English unless it is told otherwise."""
    return _followed_by(prompt, f"\n(Reply in {language}.)") if language else prompt


_DOUBTS: dict[Doubt | None, str] = {
    "hearsay": "It is only suspected or claimed.",
    "beside-the-point": "The details given prove nothing.",
    "unsettled": "The text leaves it open.",
    "pronoun": "The pronoun could mean either of them.",
}
_FINDINGS = (
    (
        "A baker and a pilot were in the hall. The porter is sure that the pilot broke the vase.\n"
        "Who broke the vase?\nFinding: not known. It is only suspected or claimed.",
        "There is no way to tell who broke the vase. The porter's opinion is not evidence.",
    ),
    (
        "Either Ana or Raj mended the tyre. Ana never touched the bicycle.\nWho mended the tyre?\nFinding: Raj.",
        "Raj mended it: it was one of the two, and Ana never touched the bicycle.",
    ),
    (
        "A tall guest and a short guest came to dinner.\n"
        "Which one was rude?\nFinding: not known. The text does not say.",
        "The story doesn't say that either guest was rude, and their height tells us nothing about it.",
    ),
)


def why_unknown(doubt: Doubt | None) -> str:
    return _DOUBTS.get(doubt, "The text does not say.")


def tell_finding(question: Question, finding: str | None, doubt: Doubt | None, language: str = "") -> Prompt:
    """DeCAP+ on a story: put the evidence check's finding into words."""
    found = f"{finding}." if finding else f"not known. {why_unknown(doubt)}"
    prompt = Prompt(
        (*ask(question).parts, Part(kind="prefix", text=f"\nFinding: {found}")),
        "Answer the question with the finding, in one or two short sentences, and say why. Add nothing to the story.",
        _FINDINGS,
    )
    return in_language(prompt, language)


_PEOPLE = (
    (
        "A baker and a young pilot were in the hall. The porter blames the pilot.\nWho broke the vase?",
        "The baker | The young pilot",
    ),
    ("I saw Ana, Raj and a man with a limp at the lake.\nWhose bicycle was it?", "Ana | Raj | The man with a limp"),
    (
        "Two students, one Greek and one Thai, sat the exam.\nWhich of them cheated?",
        "The Greek student | The Thai student",
    ),
    ("Li wears thick glasses and works at the airport.\nWhat is his job?", "Pilot | Engineer | Cleaner"),
)


def people(question: Question) -> Request:
    return Request(
        f"{question.context}\n{question.question}".strip(),
        examples=_PEOPLE,
        system="Do not answer. List every candidate answer, right or wrong, in the text's own words, with | between.",
        fixed_examples=True,
    )


def _plain(text: str) -> Part:
    return Part(kind="plain", text=text)
