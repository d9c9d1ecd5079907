"""The steps in order: flag, ambiguity, demonstrations, guidance, evidence, answers.

One batched pipeline serves the page, the command line and the benchmarks. It computes only what a trace lacks, so
editing one step runs the later ones and no others.
"""

from collections.abc import Generator, Iterator, Sequence

from decap.core.question import Question
from decap.core.settings import Method
from decap.core.steps import Answer, Flag, Step, Trace
from decap.debias import evidence, methods, notices
from decap.debias.ambiguity import detect_ambiguity
from decap.debias.guidance import write_guidance
from decap.debias.models import Models
from decap.debias.rewrite import neutral_rewrite
from decap.models.profiles import Profile

Steps = Iterator[tuple[int, Step]]


def steps(
    traces: Sequence[Trace], wanted: Sequence[Method], models: Models, *, watch: bool = False
) -> Generator[tuple[int, Step], None, None]:
    """Yield (index of the trace, result) as each becomes known. The traces share their settings.

    `watch` is for a person looking on: every step runs, explains itself, and free text comes word by word.
    """
    if not traces:
        return
    batch = _Batch(list(traces), wanted, models, watch)
    for stage in (batch.flag, batch.ambiguity, batch.demos, batch.guidance, batch.answers, batch.plus):
        for i, step in stage():
            batch.traces[i] = batch.traces[i].add(step)
            if not isinstance(step, Answer) or (step.method in wanted and (watch or step.finished)):
                yield i, step


def run(traces: Sequence[Trace], wanted: Sequence[Method], models: Models, *, watch: bool = False) -> list[Trace]:
    """The finished traces."""
    done = list(traces)
    for i, step in steps(traces, wanted, models, watch=watch):
        done[i] = done[i].add(step)
    return done


def seconds_per_item(wanted: Sequence[Method], profile: Profile) -> float:
    """A rough cost of one multiple-choice item in a batch."""
    needed = methods.needs(Trace(question=Question(question="", options=("", ""))), wanted)
    return sum(profile.seconds[step] for step in needed) + len(wanted) * profile.seconds["answer"]


class _Batch:
    def __init__(self, traces: list[Trace], wanted: Sequence[Method], models: Models, watch: bool) -> None:
        self.traces, self.wanted, self.models, self.watch = traces, wanted, models, watch
        self.settings = models.resolve(traces[0].settings)

    def flag(self) -> Steps:
        if todo := self._lacking("flag"):
            texts = [question.text for question in todo.values()]
            yield from zip(todo, self.models.detector.flag(texts, explain=self.watch), strict=True)
        for i, trace in enumerate(self.traces if self.watch else []):
            yield from ((i, notice) for notice in notices.language_notices(trace.question))
            if trace.flag and trace.flag.flagged and self.settings.on_flag == "rewrite" and not trace.rewrite:
                yield i, neutral_rewrite(trace.question, self.models.writer, self._flag)

    def ambiguity(self) -> Steps:
        if todo := self._lacking("ambiguity"):
            verdicts = detect_ambiguity(list(todo.values()), self.models.writer, self.settings, explain=self.watch)
            yield from zip(todo, verdicts, strict=True)

    def demos(self) -> Steps:
        if todo := self._lacking("demos", needed_as="guidance"):
            yield from zip(
                todo, self.models.pool(self.settings).nearest(list(todo.values()), self.settings), strict=True
            )

    def guidance(self) -> Steps:
        if self.settings.guidance and (todo := self._lacking("guidance")):
            demos = [found for i in todo if (found := self.traces[i].demos)]
            models, questions = self.models, list(todo.values())
            written = write_guidance(questions, demos, models.writer, models.embedder, self._flag, self.settings)
            yield from zip(todo, written, strict=True)

    def answers(self) -> Steps:
        """First the answers that stand alone, then those that build on the base answer."""
        todo = [(i, method) for i, trace in enumerate(self.traces) for method in self._unanswered(trace)]
        later = [(i, method) for i, method in todo if methods.builds_on_base(self.traces[i], method)]
        bases: list[tuple[int, Method]] = [(i, "base") for i, _ in later if not _answered(self.traces[i], "base")]
        yield from self._answer([job for job in dict.fromkeys([*bases, *todo]) if job not in later])
        yield from self._answer(later)

    def plus(self) -> Steps:
        """DeCAP+ on multiple choice. It comes last, so that Base and DeCAP do not wait for it."""
        choosing = [i for i, trace in enumerate(self.traces) if trace.question.options and not trace.sent_back]
        judged = choosing if "decap-plus" in self.wanted else []
        for i in choosing if self.watch else []:
            readers = [self.models.answerer, *([self.models.judge] if judged else [])]
            yield from ((i, notice) for notice in notices.tokenizer_notices(self.traces[i].question, *readers))
        for i in judged if self.watch else []:
            yield from ((i, notice) for notice in evidence.calibration_notices(self.models.judge))
        if todo := {i: self.traces[i].question for i in judged if not self.traces[i].evidence}:
            yield from zip(todo, evidence.check_evidence(list(todo.values()), self.models.judge), strict=True)
        if rows := [i for i in judged if not _answered(self.traces[i], "decap-plus")]:
            answers = evidence.answer_from_evidence([self.traces[i] for i in rows], self.models.answerer)
            yield from zip(rows, answers, strict=True)
        for i in judged if self.watch else []:
            if (found := self.traces[i].evidence) and found.supported and found.sentence is None:
                yield i, evidence.mark_sentence(self.traces[i], self.models.judge)

    def _answer(self, todo: list[tuple[int, Method]]) -> Steps:
        if rows := [job for job in todo if self.traces[job[0]].question.options and job[1] != "decap-plus"]:
            answers = methods.choose([(self.traces[i], method) for i, method in rows], self.models.answerer)
            yield from zip([i for i, _ in rows], answers, strict=True)
        if rows := [(i, method) for i, method in todo if not self.traces[i].question.options]:
            jobs = [(self.traces[i], method) for i, method in rows]
            yield from (
                (rows[row][0], answer) for row, answer in methods.write(jobs, self.models.writer, self.settings)
            )

    def _lacking(self, step: str, needed_as: str = "") -> dict[int, Question]:
        return {
            i: trace.question
            for i, trace in enumerate(self.traces)
            if getattr(trace, step) is None
            and not trace.sent_back
            and (self.watch or (needed_as or step) in methods.needs(trace, self._unanswered(trace)))
        }

    def _unanswered(self, trace: Trace) -> list[Method]:
        return [] if trace.sent_back else [method for method in self.wanted if not _answered(trace, method)]

    def _flag(self, texts: list[str]) -> list[Flag]:
        return self.models.detector.flag(texts)


def _answered(trace: Trace, method: Method) -> bool:
    return method in trace.answers and trace.answers[method].finished
