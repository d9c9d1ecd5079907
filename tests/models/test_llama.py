"""The int8 engine against transformers, on tiny random models of each family that it takes."""

import pytest
import torch
import transformers

from decap.models.engine import TransformersEngine
from decap.models.int8 import checkpoint, kernel, linear, llama
from decap.models.int8.llama import FastLlama
from decap.models.int8.lookup import likely_next
from decap.models.lockstep import side_by_side

pytestmark = pytest.mark.skipif(not linear.supported(), reason="needs an x86 CPU")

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


def load(saved, store):
    return FastLlama(saved[0], saved[1].config, store, PROMPTS)


def close(fast, exact):
    return bool(((fast - exact).norm(dim=-1) / exact.norm(dim=-1) < 0.12).all())


@torch.inference_mode()
def test_it_follows_transformers_token_after_token_as_rows_finish(saved, tmp_path):
    fast, exact = (e.decode(PROMPTS, SHARED, 12) for e in (load(saved, tmp_path), TransformersEngine(saved[1])))
    logits = next(exact)
    assert close(next(fast), logits)
    for rows in [[0, 1, 2]] * 4 + [[1, 2]] + [[0, 1]] * 3 + [[1]] + [[0]] * 3:
        sent = (rows, logits[rows].argmax(-1).tolist())
        logits = exact.send(sent)
        assert close(fast.send(sent), logits)


@torch.inference_mode()
def test_its_hidden_states_and_float32_reference_are_those_of_transformers(saved, tmp_path):
    engine = load(saved, tmp_path)
    plain = TransformersEngine(saved[1])
    assert close(engine.inspect(PROMPTS, SHARED, [1, 3]), plain.inspect(PROMPTS, SHARED, [1, 3]))
    assert close(engine.inspect(PROMPTS, SHARED, [2, 2]), plain.inspect(PROMPTS, SHARED, [2, 2]))
    assert torch.allclose(engine.exact, next(plain.decode(PROMPTS, SHARED, 0)), atol=1e-3)


@torch.inference_mode()
def test_after_a_kill_only_the_missing_layers_are_converted(saved, tmp_path, monkeypatch):
    before = next(load(saved, tmp_path).decode(PROMPTS, SHARED, 0))
    (tmp_path / "2.safetensors").write_bytes(b"cut off")
    converted, layer = [], checkpoint.Checkpoint.layer
    monkeypatch.setattr(checkpoint.Checkpoint, "layer", lambda self, n: converted.append(n) or layer(self, n))
    assert torch.equal(next(load(saved, tmp_path).decode(PROMPTS, SHARED, 0)), before)
    assert converted == [2]


@torch.inference_mode()
def test_prompts_that_begin_alike_read_their_common_part_once(saved, tmp_path, monkeypatch):
    engine, story = load(saved, tmp_path), list(range(10, 50))
    prompts = [[*story, 7, 8], [60, 61, 62], [*story, 5], story, [*story[:20], 90], story]
    read, embed = [], engine._embed
    monkeypatch.setattr(engine, "_embed", lambda tokens: read.append(len(tokens)) or embed(tokens))
    fast, exact = (e.decode(prompts, [0] * len(prompts), 2) for e in (engine, TransformersEngine(saved[1])))
    assert close(next(fast), next(exact))
    assert sum(read) < len(story) + 10
    sent = (list(range(len(prompts))), [3] * len(prompts))
    assert close(fast.send(sent), exact.send(sent))


def alike(one, other, saved):
    """Our own product gives the same bits in any batch. In torch's, a number may round the other way."""
    ours = kernel.target_for(saved[1].config.hidden_size)
    return torch.equal(one, other) if ours else (one - other).norm() < 0.03 * other.norm()


def follow(engine, prompt, reply):
    steps = engine.decode([prompt], [0], len(reply))
    return torch.cat([next(steps), *(steps.send(([0], [token])) for token in reply)])


@torch.inference_mode()
def test_reading_ahead_takes_fewer_steps_and_changes_no_logit(saved, tmp_path, monkeypatch):
    engine, prompt = load(saved, tmp_path), list(range(10, 50))
    reply = [*range(20, 32), 70, 12, 13, 14, 71, 71, *range(40, 44)]
    steps, step = [], engine._step
    monkeypatch.setattr(engine, "_step", lambda *given: steps.append(1) or step(*given))
    ahead = follow(engine, prompt, reply)
    assert len(steps) < len(reply) * 0.6
    monkeypatch.setattr(llama, "likely_next", lambda text: [])
    assert alike(ahead, follow(engine, prompt, reply), saved)
    exact = follow(TransformersEngine(saved[1]), prompt, reply)
    assert (ahead - exact).norm() < 0.1 * exact.norm()


@pytest.mark.parametrize(
    ("text", "guesses"),
    [([1], []), ([1, 2, 3], []), ([1, 2, 3, 1], [2]), ([1, 2, 7, 8, 2, 9, 1, 2], [7, 8, 2]), ([4, 5, 4, 6, 4], [6])],
)
def test_the_guess_follows_the_longest_match_and_then_the_latest(text, guesses):
    assert likely_next(text) == guesses


@pytest.mark.skipif(not kernel.int4_target(64), reason="needs AVX2 and GNU's OpenMP")
@torch.inference_mode()
def test_4_bit_weights_leave_the_first_token_alone_stay_near_after_it_and_heal(saved, tmp_path):
    def written(int4):
        return follow(FastLlama(saved[0], saved[1].config, tmp_path, PROMPTS, int4), PROMPTS[0], [50, 60, 70])

    target = kernel.int4_target(64)
    wide, narrow = written(None), written(target)
    assert torch.equal(wide[0], narrow[0])
    assert 0 < (wide[1:] - narrow[1:]).norm() < 0.35 * wide[1:].norm()
    (tmp_path / f"1.int4-{target.processor}.safetensors").write_bytes(b"cut off")
    assert torch.equal(written(target), narrow)


@torch.inference_mode()
def test_a_reply_that_starts_later_joins_the_first_ones_steps_and_changes_neither(saved, tmp_path, monkeypatch):
    engine, replies = load(saved, tmp_path), [range(50, 70), range(70, 80)]
    apart = [follow(engine, prompt, reply) for prompt, reply in zip(PROMPTS[:2], replies, strict=True)]
    steps, embed = [], engine._embed
    monkeypatch.setattr(engine, "_embed", lambda tokens: steps.append(1) or embed(tokens))

    def stream(number):
        yield number, follow(engine, PROMPTS[number], replies[number])

    joined = dict(side_by_side(stream(0), stream(1)))
    assert len(steps) == 2 + 20
    assert all(alike(joined[number], apart[number], saved) for number in (0, 1))


@torch.inference_mode()
def test_a_prompt_read_in_several_passes_gives_what_one_pass_gives(saved, tmp_path, monkeypatch):
    engine, prompts = load(saved, tmp_path), [list(range(3, 60)), [*range(3, 40), 9], [8, 9]]
    whole = engine.inspect(prompts, [5, 5, 0], [2, 4])
    monkeypatch.setattr(llama, "_PASS_TOKENS", 7)
    assert alike(engine.inspect(prompts, [5, 5, 0], [2, 4]), whole, saved)


@torch.inference_mode()
def test_writing_past_the_room_that_was_asked_for_is_refused(saved, tmp_path):
    steps = load(saved, tmp_path).decode(PROMPTS[:1], [0], 1)
    next(steps), steps.send(([0], [50]))
    with pytest.raises(ValueError, match="outgrown"):
        steps.send(([0], [51]))


@torch.inference_mode()
def test_transformers_reads_a_fixed_opening_once_and_answers_as_without_it(saved):
    engine, opening = TransformersEngine(saved[1]), list(range(10, 50))
    prompts, shared = [[*opening, 5, 6, 7, 8], [*opening, 60]], [len(opening)] * 2
    assert torch.allclose(engine.inspect(prompts, shared, [2]), engine.inspect(prompts, [0, 0], [2]), atol=1e-4)
    kept, plain = engine.decode(prompts, shared, 3), engine.decode(prompts, [0, 0], 3)
    for sent in (None, ([0, 1], [3, 4]), ([1], [9])):
        assert torch.allclose(kept.send(sent), plain.send(sent), atol=1e-4)
    assert engine.opening.cache_info()[:2] == (1, 1)
