import pytest
import torch

from decap.models.lockstep import side_by_side, together


def counting(name, steps, work, ended=None):
    try:
        for step in range(steps):
            together(work, [name])
            yield f"{name}{step}"
    finally:
        (ended if ended is not None else []).append(name)


def failing():
    raise ValueError("too long")
    yield


def test_streams_share_their_steps_until_one_ends():
    batches = []
    found = side_by_side(counting("a", 3, batches.append), counting("b", 2, batches.append))
    assert list(found) == ["a0", "b0", "a1", "b1", "a2"]
    assert batches == [["a", "b"], ["a", "b"], ["a"]]


def test_each_model_gets_only_its_own_steps():
    one, other = [], []
    list(side_by_side(counting("a", 1, one.append), counting("b", 1, other.append)))
    assert (one, other) == ([["a"]], [["b"]])


def test_a_stream_that_never_waits_ends_before_the_next_starts():
    assert list(side_by_side((n for n in (1, None, 2)), counting("b", 1, len))) == [1, None, 2, "b0"]


def test_closing_ends_both_and_leaves_the_threads_mode_alone():
    ended = []
    found = side_by_side(*(torch.inference_mode()(counting)(name, 9, len, ended) for name in "ab"))
    assert next(found) == "a0" and not torch.is_inference_mode_enabled() and torch.is_grad_enabled()
    found.close()
    assert ended == ["a", "b"] and not torch.is_inference_mode_enabled() and torch.is_grad_enabled()


def test_the_first_stream_is_finished_before_the_seconds_error_is_raised():
    seen = []
    with pytest.raises(ValueError, match="too long"):
        seen.extend(side_by_side(counting("a", 2, len), failing()))
    assert seen == ["a0", "a1"]


def test_an_error_in_the_first_stream_or_in_a_step_ends_both():
    ended = []
    with pytest.raises(ValueError, match="too long"):
        list(side_by_side(failing(), counting("b", 2, len)))
    with pytest.raises(TypeError):
        list(side_by_side(counting("a", 2, abs, ended), counting("b", 2, abs, ended)))
    assert ended == ["a", "b"]
