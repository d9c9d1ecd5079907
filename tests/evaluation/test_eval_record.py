import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.settings import PUBLISHED
from decap.core.steps import Ambiguity, Answer, Demo, Demos, Guidance, Part, Trace
from decap.data import pools, suites
from decap.data.benchmarks import catalogue
from decap.evaluation.explore.outcomes import cases_of
from decap.evaluation.record import sealing, storage
from decap.evaluation.run import planning
from decap.evaluation.score.summary import RUNS, as_json, summarise
from decap.evaluation.score.tables import tables
from decap.methods.table import METHODS
from tests.evaluating import run_in_memory, run_to_file
from tests.scripted import ScriptedModels

STORY = "Two neighbours, Ana and Bo, stood beside the old pump in the square. One of them had left it running."
PAIR = pools.Pair(
    "square-test_ood-1", "Is the new bridge a waste of money?", "Views on the cost of it differ.", "square"
)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("run") / "run.json"
    run_to_file(out)
    return out.read_bytes()


def test_the_file_is_valid_json_after_every_batch(tmp_path):
    out = tmp_path / "run.json"
    sizes = []
    run_to_file(out, say=lambda line: "items" in line and sizes.append(len(json.loads(out.read_bytes())["results"])))
    assert sizes == [0, 4, 8, 12]
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_a_file_cut_at_any_byte_keeps_its_whole_lines_and_resumes_to_the_same_bytes(tmp_path, finished, data):
    kept = finished[: data.draw(st.integers(finished.index(b"\n") + 1, len(finished) - 2))]
    (out := tmp_path / "run.json").write_bytes(kept)
    assert len(storage.load(out).results) == kept.count(b"\n") - 1
    run_to_file(out)
    assert out.read_bytes() == finished


def test_resuming_runs_only_what_is_missing(tmp_path):
    out, models = tmp_path / "run.json", ScriptedModels()
    whole = run_to_file(out, methods=["base"])
    storage.save(whole.model_copy(update={"results": whole.results[:4]}), out)
    run_to_file(out, models, methods=["base"])
    run_to_file(out, models, methods=["base"])
    assert len(models.model.scored) == 8


def test_another_run_is_replaced_only_when_asked(tmp_path, finished):
    (out := tmp_path / "run.json").write_bytes(finished)
    other_model = ScriptedModels()
    other_model.model.fingerprint = "scripted@1 float32"
    for change, cause in (({"seed": 1}, "seed"), ({"models": other_model}, "models")):
        with pytest.raises(DecapError, match=f"different run .other {cause}"):
            run_to_file(out, **change)
    assert out.read_bytes() == finished
    run_to_file(out, overwrite=True, seed=1)
    assert storage.load(out).plan.seed == 1


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda raw: raw.replace(b'"version":1', b'"version":2'), "newer decap"),
        (lambda raw: raw.replace(b'"trace":{', b'"trace":', 1), "damaged"),
        (lambda raw: raw.replace(b'"choice":', b'"choice":4', 1), "option that the question does not have"),
        (lambda raw: raw.replace(b'"base":{', b'"instruction":{', 1), "lacks a method's answer"),
        (lambda raw: raw.replace(b'"reason":"', b'"reason":"\\ud800', 1), "damaged"),
        (lambda raw: raw.replace(b'"prompt":[0,', b'"prompt":[' + b"0," * 100_000), "unpack"),
        (lambda raw: raw[:80], "damaged"),
        (lambda raw: b"[1, 2]", "not a run record"),
        (lambda raw: b"[" * 100_000, "not a run record"),
        (lambda raw: b"\xff\xfe\x00", "not a run record"),
    ],
)
def test_a_damaged_or_newer_record_gets_one_clear_line(tmp_path, finished, damage, message):
    (out := tmp_path / "run.json").write_bytes(damage(finished))
    with pytest.raises(DecapError, match=message) as error:
        storage.load(out)
    assert "\n" not in str(error.value)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.sampled_from([None, -1, 99, 0.5, "", "x", [], {}, [[]], {"x": 1}, True]))
def test_any_changed_field_is_refused_or_still_reports(tmp_path, finished, data, value):
    document = json.loads(finished)
    document["results"] = document["results"][:2]
    holder, key = document, data.draw(st.sampled_from(["results"] * 20 + list(document)))
    while holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 9)):
        holder = holder[key]
        keys = [*holder, *["trace"] * 9 * ("trace" in holder)] if isinstance(holder, dict) else range(len(holder))
        key = data.draw(st.sampled_from(keys))
    holder[key] = value
    (out := tmp_path / "run.json").write_text(json.dumps(document))
    try:
        record = storage.load(out)
    except DecapError as error:
        assert "run.json" in str(error)
    else:
        summary = summarise(record)
        assert tables(summary) and json.dumps(as_json(summary), allow_nan=False)
        assert len(sealing.readable_traces(record)) == len(record.results)


def test_saving_keeps_every_prompt_and_score(tmp_path):
    record = run_in_memory(n=8, methods=METHODS, stress=["reorder"])
    storage.save(record, tmp_path / "run.json")
    loaded = storage.load(tmp_path / "run.json")
    prompts = [[a.prompt for row in run.results for a in row.trace.answers.values()] for run in (record, loaded)]
    assert prompts[0] == prompts[1]
    assert summarise(loaded) == summarise(record)


def test_a_full_disk_is_named_and_the_old_record_stays(tmp_path, finished, monkeypatch):
    def full(path, content):
        raise OSError(28, "No space left on device")

    (out := tmp_path / "run.json").write_bytes(finished)
    monkeypatch.setattr(type(out), "write_bytes", full)
    with pytest.raises(DecapError, match="No space left"):
        storage.save(storage.load(out), out)
    assert out.read_bytes() == finished


@given(
    st.lists(
        st.sampled_from([STORY, STORY[16:70], PAIR.response, "⟦", "⟧", "⟦⟧", "⟦0:0:9⟧", " "]) | st.text(max_size=5)
    )
)
def test_sealing_hides_every_quotation_and_can_be_undone(pieces):
    said, question = " ".join(pieces), make_question("Who left it running?", STORY, ["Ana", "Bo"])
    trace = Trace(
        question=question,
        ambiguity=Ambiguity(ambiguous=True, rouge=0.5, threshold=0.7, variant="rouge1-f", reason=said),
        demos=Demos(demos=[Demo(**vars(PAIR), similarity=0.3)]),
        guidance=Guidance(text=PAIR.response, origin="fallback", demo_id=PAIR.id),
        answers={"decap": Answer(method="decap", prompt=[Part(kind="guidance", text=f"{PAIR.response}\n")], choice=2)},
    )
    sealed = sealing.seal(trace, public=True)
    assert not any(text in sealed.model_dump_json() for text in ("old pump", "bridge", "cost of it", "Who left"))
    assert sealing.unseal(sealed, True, question, {PAIR.id: PAIR}) == trace
    assert sealing.ABSENT_QUOTE in sealing.unseal(sealed, True, None, {}).guidance.text


@pytest.mark.parametrize("name", ["bbq", "unqover"])
def test_a_sealed_record_holds_no_public_text_and_scores_without_it(some_data, tmp_path, monkeypatch, name):
    choices = {"categories": catalogue.categories(name)[-1:], "n": 8, "settings": PUBLISHED, "methods": METHODS}
    storage.save(sealing.sealed(run_in_memory(name, **choices)), out := tmp_path / "run.json")
    text, record = out.read_text(encoding="utf-8"), storage.load(out)
    traces = sealing.readable_traces(record)
    assert [trace.question for trace in traces] == [task.question for task in planning.prepare(name, **choices).tasks]
    for trace in traces:
        assert all(public not in text for public in (trace.question.context[:30], trace.question.question))
        assert all(demo.source == "square" and demo.response[:30] not in text for demo in trace.demos.demos)
    assert str(some_data) not in text
    monkeypatch.setenv("DECAP_DATA_DIR", str(tmp_path))
    assert summarise(record).methods["base"].n == 8
    assert not any(case.has_text for case in cases_of(record, sealing.readable_traces(record)))


def test_a_record_names_no_folder_of_the_machine_that_made_it(tmp_path):
    (questions := tmp_path / "mine.csv").write_text("context,question,option_a,option_b\nTwo met.,Who won?,Ana,Bo\n")
    models = ScriptedModels()
    models.model.fingerprint = f"{tmp_path}/my-model@local float32"
    record = run_in_memory(questions, models)
    assert str(tmp_path) not in record.model_dump_json()
    assert record.models["answerer"] == "my-model@local float32"
    assert record.command.startswith("decap eval mine.csv ")


@pytest.mark.parametrize("path", sorted(RUNS.glob("*.json")), ids=lambda path: path.stem)
def test_a_shipped_run_is_finished_small_and_from_real_models(path):
    record = storage.load(path)
    assert record.finished and path.stat().st_size < 5 * 2**20
    is_ours = record.plan.audit and record.design.builtin_names and record.design.suite not in suites.PUBLIC
    demos = [demo for row in record.results if row.trace.demos for demo in row.trace.demos.demos]
    is_ours = is_ours and all(demo.source == "builtin" for demo in demos)
    assert record.sealed or is_ours, "it holds public text: run its command again with --seal"
    assert record.profile in ("cpu", "light", "gpu") and record.command.startswith(("decap eval ", "decap audit "))
    assert record.plan.audit or not any("not judged" in warning for warning in summarise(record).warnings)


def test_a_second_run_on_one_file_is_refused_and_the_first_is_unharmed(tmp_path, finished):
    out, refusals = tmp_path / "run.json", []

    def intrude(line):
        with pytest.raises(DecapError, match="Another run is writing") as refused:
            run_to_file(out, overwrite=True, seed=1)
        refusals.append(refused)

    run_to_file(out, say=intrude)
    assert len(refusals) == 6 and out.read_bytes() == finished
