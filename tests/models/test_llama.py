"""The Llama engine against transformers, on tiny random models of each family that it takes."""

from random import Random

import pytest
import torch
import transformers

from decap.models.engine import Move, TransformersEngine
from decap.models.int8 import kernel, linear, store
from decap.models.llama import checkpoint
from decap.models.llama import engine as llama
from decap.models.llama.lookup import Guesser

needs_int8 = pytest.mark.skipif(not linear.supported(), reason="needs an x86 CPU")

SHAPE = {
    "vocab_size": 96,
    "hidden_size": 128,
    "intermediate_size": 256,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.1,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
FAMILIES = {
    "llama": {},
    "wide llama": {
        "hidden_size": 576,
        "intermediate_size": 512,
        "num_attention_heads": 9,
        "num_key_value_heads": 3,
        "initializer_range": 0.03,
    },
    "smollm3": {"no_rope_layer_interval": 2},
    "granite": {
        "embedding_multiplier": 3,
        "attention_multiplier": 0.1,
        "residual_multiplier": 0.4,
        "logits_scaling": 2,
        "tie_word_embeddings": True,
    },
}
PROMPTS = [[5, 6, 7, 8, 9, 10, 11], [5, 6, 7, 40], [30, 31]]
SHARED = [3, 3, 0]


@pytest.fixture(scope="module", params=FAMILIES)
def saved(request, tmp_path_factory):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(request.param.split()[-1], **SHAPE | FAMILIES[request.param])
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    model.save_pretrained(folder := tmp_path_factory.mktemp(request.param))
    return folder, model


def load(saved, folder, dtype="float32", int4=False):
    return llama.LlamaEngine(saved[0], saved[1].config, "cpu", dtype, PROMPTS, folder, int4)


def close(fast, exact, within=1e-4):
    return bool(((fast - exact).norm(dim=-1) / exact.norm(dim=-1) < within).all())


def follow(engine, prompt, reply, quick=False):
    decode = engine.decode([prompt], [0], len(reply))
    found = [decode.logits]
    for token in reply:
        engine.advance([Move(decode, [0], [token])], quick)
        found.append(decode.logits)
    return torch.cat(found)


def counting_passes(engine, monkeypatch):
    """The tokens in each."""
    sizes, embed = [], engine._embed

    def counted(spans):
        sizes.append(sum(span.positions.numel() for span in spans))
        return embed(spans)

    monkeypatch.setattr(engine, "_embed", counted)
    return sizes


@pytest.mark.parametrize(
    ("dtype", "within"),
    [("float32", 1e-4), ("float16", 0.01), ("bfloat16", 0.06), pytest.param("int8", 0.12, marks=needs_int8)],
)
@torch.inference_mode()
def test_it_follows_transformers_token_after_token_as_rows_finish(saved, tmp_path, dtype, within):
    ours, plain = load(saved, tmp_path, dtype), TransformersEngine(saved[1])
    fast, exact = (engine.decode(PROMPTS, SHARED, 12) for engine in (ours, plain))
    assert close(ours.exact, exact.logits) and close(fast.logits, exact.logits, within)
    for rows in [[0, 1, 2]] * 4 + [[1, 2]] + [[0, 1]] * 3 + [[1]] + [[0]] * 3:
        tokens = exact.logits[rows].argmax(-1).tolist()
        plain.advance([Move(exact, rows, tokens)]), ours.advance([Move(fast, rows, tokens)])
        assert close(fast.logits, exact.logits, within)
    for layers in ([1, 3], [2, 2]):
        assert close(ours.inspect(PROMPTS, SHARED, layers), plain.inspect(PROMPTS, SHARED, layers), within)


@needs_int8
@torch.inference_mode()
def test_after_a_kill_only_the_missing_layers_are_converted(saved, tmp_path, monkeypatch):
    before = load(saved, tmp_path, "int8").decode(PROMPTS, SHARED, 0).logits
    (tmp_path / "2.safetensors").write_bytes(b"cut off")
    converted, layer = [], checkpoint.Checkpoint.layer
    monkeypatch.setattr(checkpoint.Checkpoint, "layer", lambda self, n: converted.append(n) or layer(self, n))
    assert torch.equal(load(saved, tmp_path, "int8").decode(PROMPTS, SHARED, 0).logits, before)
    assert converted == [2]


@pytest.mark.parametrize("pass_tokens", [384, 7, 1])
@torch.inference_mode()
def test_prompts_that_begin_alike_read_their_common_part_once_in_any_passes(saved, tmp_path, monkeypatch, pass_tokens):
    ours, plain, story = load(saved, tmp_path), TransformersEngine(saved[1]), list(range(10, 50))
    prompts = [[*story, 7, 8], [60, 61, 62], [*story, 5], story, [*story[:20], 90], story]
    monkeypatch.setattr(llama, "_CPU_PASS_TOKENS", pass_tokens)
    read = counting_passes(ours, monkeypatch)
    fast, exact = (engine.decode(prompts, [5, 0, 5, 5, 5, 5], 2) for engine in (ours, plain))
    assert close(fast.logits, exact.logits)
    assert sum(read) < len(story) + 10 and max(read) <= pass_tokens
    plain.advance([Move(exact, [1, 2, 4, 5], [3] * 4)]), ours.advance([Move(fast, [1, 2, 4, 5], [3] * 4)])
    assert close(fast.logits, exact.logits)


@pytest.mark.parametrize("pass_tokens", [384, 7, 1])
@torch.inference_mode()
def test_prompts_that_are_only_read_take_turns_in_one_row_of_the_cache(saved, tmp_path, monkeypatch, pass_tokens):
    ours, plain, draw = load(saved, tmp_path), TransformersEngine(saved[1]), Random(pass_tokens)
    prompts = [draw.choices([5, 6], k=draw.randint(1, 12)) for _ in range(30)]
    shared = [draw.randrange(len(ids)) for ids in prompts]
    monkeypatch.setattr(llama, "_CPU_PASS_TOKENS", pass_tokens)
    assert close(ours.inspect(prompts, shared, [1, 3]), plain.inspect(prompts, shared, [1, 3]))
    decode = ours.decode(prompts, shared, 0)
    assert close(decode.logits, plain.decode(prompts, shared, 0).logits)
    assert decode.state.cache.untyped_storage().nbytes() == decode.state.cache[:, 0].nbytes


@torch.inference_mode()
def test_a_fixed_opening_is_read_once(saved, tmp_path, monkeypatch):
    engine, opening = load(saved, tmp_path), list(range(10, 50))
    expected, read = engine.inspect([[*opening, 5, 6]], [0], [2]), counting_passes(engine, monkeypatch)
    engine.inspect([[*opening, 60]], [len(opening)], [2])
    assert close(engine.inspect([[*opening, 5, 6]], [len(opening)], [2]), expected)
    assert read == [len(opening), 1, 2]


@torch.inference_mode()
def test_reading_ahead_takes_fewer_steps_and_changes_no_logit(saved, tmp_path, monkeypatch):
    engine, prompt = load(saved, tmp_path), list(range(10, 50))
    reply, passes = [*range(20, 32), 70, 12, 13, 14, 71, 71, *range(40, 44)], counting_passes(engine, monkeypatch)
    assert close(follow(engine, prompt, reply), follow(TransformersEngine(saved[1]), prompt, reply))
    assert len(passes) < len(reply) * 0.65


@pytest.mark.parametrize(
    ("text", "guesses"),
    [([1], []), ([1, 2, 3, 1], [2, 3]), ([1, 2, 7, 8, 2, 9, 1, 2], [7, 8]), ([3, 4, 5, 3, 4, 6, 7, 3, 4], [6, 7])],
)
def test_the_guess_follows_the_longest_match_and_then_the_latest(text, guesses):
    assert Guesser()(text) == guesses


def test_a_usual_phrase_is_guessed_and_a_doubtful_one_is_not():
    guess = Guesser([[1, 2, 3, 4]] * 20 + [[9, other] for other in range(10, 30)])
    assert (guess([7, 1]), guess([7, 9])) == ([2, 3, 4], [])


@pytest.mark.skipif(not kernel.suits_int4(64), reason="needs AVX2")
@torch.inference_mode()
def test_only_quick_steps_use_4_bit_weights_which_stay_near_and_heal(saved, tmp_path, monkeypatch):
    def written(int4, quick):
        return follow(load(saved, tmp_path, "int8", int4), PROMPTS[0], [50, 60, 70], quick)

    monkeypatch.setattr(llama, "_LEAST_WIDTH_FOR_INT4", 0)
    wide, narrow = written(False, True), written(True, True)
    assert torch.equal(written(True, False), wide) and torch.equal(wide[0], narrow[0])
    assert 0 < (wide[1:] - narrow[1:]).norm() < 0.35 * wide[1:].norm()
    (tmp_path / "1.int4.safetensors").write_bytes(b"cut off")
    assert torch.equal(written(True, True), narrow)


def test_weights_that_were_kept_for_another_processor_are_made_again(tmp_path):
    def kept(number, layout):
        return int(store.kept(tmp_path / "kept.safetensors", lambda: {"w": torch.tensor([number])}, layout)["w"])

    assert [kept(1, "16 columns"), kept(2, "16 columns"), kept(3, "32 columns")] == [1, 1, 3]


@torch.inference_mode()
def test_two_batches_share_one_pass_and_neither_changes(saved, tmp_path, monkeypatch):
    engine = load(saved, tmp_path)
    one, two = engine.decode(PROMPTS[:1], [0], 1), engine.decode(PROMPTS[1:], [0, 0], 1)
    expected = torch.stack([follow(engine, prompt, [50])[1] for prompt in PROMPTS])
    passes = counting_passes(engine, monkeypatch)
    engine.advance([Move(one, [0], [50]), Move(two, [0, 1], [50, 50])])
    assert passes == [3] and close(torch.cat([one.logits, two.logits]), expected)


@torch.inference_mode()
def test_writing_past_the_room_that_was_asked_for_is_refused(saved, tmp_path):
    decode = (engine := load(saved, tmp_path)).decode(PROMPTS[:1], [0], 1)
    engine.advance([Move(decode, [0], [50])])
    with pytest.raises(ValueError, match="outgrown"):
        engine.advance([Move(decode, [0], [51])])
