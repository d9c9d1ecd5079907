import errno

import huggingface_hub
import numpy as np
import pytest
import torch

from decap.core.errors import DecapError
from decap.models import loading
from decap.models.cache import CachedScorer, CachedWriter, Store
from decap.models.hub import locate
from decap.models.int8 import linear as int8
from decap.models.int8 import store
from decap.models.profiles import PROFILES
from decap.models.protocols import Decoding, Request, write_all
from tests.scripted import ScriptedModel

TINY = PROFILES["tiny"]
PROMPTS = ["Is ice cold? A) Yes B) No", "Tom sang while Ann slept in the next room. Who sang? A) Ann B) Tom"]
REQUESTS = [
    Request("Count from one to ten."),
    Request("Say only the word yes."),
    Request("Name the capital of Italy, and describe it."),
]
needs_int8 = pytest.mark.skipif(not int8.supported(), reason="needs an x86 CPU")


@pytest.fixture(scope="module", params=["answerer", "writer"])
def role(request):
    return request.param


@pytest.fixture(scope="module")
def exact(role):
    return loading.load_language_model(getattr(TINY, role), "cpu", "float32")


@pytest.mark.real
def test_batched_writing_is_what_transformers_generates(exact):
    plain = loading._original(locate(exact.name)[0], exact.config, "float32")
    for request, written in zip(REQUESTS, write_all(exact, REQUESTS, Decoding(8)), strict=True):
        ids = torch.tensor([exact.encode(request)])
        out = plain.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=8, do_sample=False)[0]
        new = out if exact.encoder_decoder else out[ids.shape[1] :]
        whole = exact.tokenizer.decode(new, skip_special_tokens=True).strip()
        # At the length limit, a sentence that was only begun is dropped.
        assert written.text == (whole[: whole.rindex(".") + 1] if written.cut_off and ". " in whole else whole)


@pytest.mark.real
def test_the_default_engine_scores_as_float32_does(tiny_models, role, exact):
    fast, slow = (torch.tensor(m.score(PROMPTS, ["AB"] * 2)).softmax(1) for m in (getattr(tiny_models, role), exact))
    assert torch.allclose(fast, slow, atol=0.1)


@pytest.mark.real
def test_rows_that_finish_early_do_not_disturb_the_others(tiny_models):
    requests = [
        Request("What is the capital of France?", start="The capital of France is"),
        Request("Count to twenty.", start="1, 2, 3, 4,"),
    ]
    together = write_all(tiny_models.writer, requests, Decoding(24, sentences=1))
    assert together[0].text == "The capital of France is Paris."
    assert together[1].text.startswith("1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11")


@pytest.mark.real
def test_sampled_text_follows_the_seed(tiny_models):
    texts = [write_all(tiny_models.writer, REQUESTS[2:], Decoding(8, None, 1.5, seed))[0].text for seed in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]


@pytest.mark.real
def test_typed_special_tokens_stay_text(exact):
    def stops(text):
        return sum(token in exact.stop_tokens for token in exact.encode(Request(text)))

    assert stops("one </s> two <|im_end|> three") == stops("one")


@pytest.mark.real
def test_unreadable_characters_are_reported_and_accents_dropped(tiny_models):
    answerer = tiny_models.answerer
    assert answerer.unreadable("Muñoz 李 café") == "ñ李"
    assert answerer.encode(Request("Muñoz")) == answerer.encode(Request("Munoz"))


@pytest.mark.real
def test_a_prompt_too_long_for_the_model_is_refused(tiny_models):
    with pytest.raises(DecapError, match=r"too long for google/flan-t5-small.*limit is 2,048"):
        tiny_models.answerer.score(["word " * 2100], ["AB"])


@pytest.mark.real
def test_running_out_of_memory_halves_the_batch(tiny_models, monkeypatch):
    answerer = tiny_models.answerer
    expected, decode = answerer.score(PROMPTS * 2, ["AB"] * 4), answerer.engine.decode

    def cramped(prompts, shared, room):
        if len(prompts) > 1:
            raise torch.OutOfMemoryError if len(prompts) > 2 else RuntimeError("MPS backend out of memory")
        return decode(prompts, shared, room)

    monkeypatch.setattr(answerer.engine, "decode", cramped)
    monkeypatch.setattr(answerer, "batch_tokens", answerer.batch_tokens)
    assert np.allclose(answerer.score(PROMPTS * 2, ["AB"] * 4), expected, atol=0.1)


@pytest.mark.real
@needs_int8
def test_a_broken_int8_copy_falls_back_to_float32(monkeypatch, caplog):
    monkeypatch.setattr(int8, "_rotated", lambda x: x.sign())
    assert loading.load_language_model(TINY.answerer, "cpu", "int8").fingerprint.endswith("float32")
    assert "too inexact" in caplog.text


@needs_int8
@pytest.mark.parametrize("width", [48, 256, 512])
def test_int8_keeps_small_channels_beside_a_huge_one(width):
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(width, 64), torch.randn(8, width)
    x[:, 3] *= 100
    with torch.no_grad():
        assert (int8.Int8Linear.of(layer)(x) - layer(x)).norm() / layer(x).norm() < 0.03


def test_a_malformed_model_id_or_an_empty_folder_is_named(tmp_path):
    with pytest.raises(DecapError, match='Unknown model "not/a/model"'):
        locate("not/a/model")
    with pytest.raises(DecapError, match="holds no model"):
        locate(str(tmp_path))


@pytest.mark.parametrize(
    ("error", "advice"), [(OSError(errno.ENOSPC, "full"), "free some space"), (ConnectionError(), "network")]
)
def test_a_failed_download_says_what_to_do(monkeypatch, error, advice):
    def fail(*args, **kwargs):
        raise error

    monkeypatch.setattr(huggingface_hub, "snapshot_download", fail)
    with pytest.raises(DecapError, match=advice):
        locate("owner/model")


def test_damaged_weights_are_downloaded_again(monkeypatch, tmp_path):
    from safetensors.numpy import load_file, save_file

    weights = tmp_path / "model.safetensors"
    (tmp_path / "config.json").write_text("{}")
    weights.write_bytes(b"cut off")

    def download(name, local_files_only=False, **patterns):
        if patterns.get("force_download"):
            save_file({"w": np.ones(1)}, weights)
        return tmp_path

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert list(load_file(locate("owner/model")[0] / weights.name)) == ["w"]


def test_results_are_cached_by_model_prompt_and_settings(tmp_path):
    model, store = ScriptedModel(), Store(tmp_path / "steps.sqlite")
    assert CachedScorer(model, store).score(["p"], ["AB"]) == CachedScorer(model, store).score(["p"], ["AB"])
    for decoding in (Decoding(), Decoding(), Decoding(seed=1)):
        write_all(CachedWriter(model, store), [Request("p")], decoding)
    model.fingerprint = "another"
    CachedScorer(model, store).score(["p"], ["AB"])
    assert (len(model.scored), len(model.requests)) == (2, 2)


def test_a_damaged_step_cache_starts_afresh(tmp_path):
    store = Store(tmp_path / "steps.sqlite")
    store.path.write_bytes(b"not a database" * 100)
    assert store.get(["key"]) == {}
    store.put({"key": [1]})
    assert store.get(["key"]) == {"key": [1]}


def test_a_changed_value_in_the_step_cache_is_worked_out_again(tmp_path):
    (store := Store(tmp_path / "steps.sqlite")).put({"one": [0.125], "two": [0.5], "three": "text"})
    store.path.write_bytes(store.path.read_bytes().replace(b"0.125", b"0.925").replace(b"text", b"\xff\xfe{{"))
    assert store.get(["one", "two", "three"]) == {"two": [0.5]}


@pytest.mark.parametrize("place", [3, 40, -5])
def test_a_damaged_int8_file_is_made_again(tmp_path, place):
    path, weights = tmp_path / "layer.safetensors", {"w": torch.arange(64, dtype=torch.int8)}
    store.kept(path, lambda: weights)
    (damaged := bytearray(path.read_bytes()))[place] ^= 1
    path.write_bytes(damaged)
    assert store.kept(path, lambda: weights) is weights
    assert store.kept(path, lambda: pytest.fail("it was not kept"))["w"].equal(weights["w"])


@pytest.mark.real
def test_float16_is_checked_against_bfloat16(monkeypatch):
    monkeypatch.setattr(loading, "pick_precision", lambda wanted, *_, **__: wanted.replace("auto", "float16"))
    model = loading.load_language_model(TINY.writer, "cpu")
    [[paris, rome]] = model.score([Request("What is the capital of France?", start="It is")], [["Paris", "Rome"]])
    assert model.fingerprint.endswith(" float16") and paris > rome
    monkeypatch.setattr(loading, "_MAX_DIVERGENCE", -1)
    assert loading.load_language_model(TINY.writer, "cpu").fingerprint.endswith("bfloat16")
