from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from decap.core.errors import DecapError
from decap.models import device, hub, profiles
from decap.models.device import memory_gb
from decap.models.profiles import PROFILES, choose_profile
from decap.pipeline.models import Models
from decap.serving import offers


def test_a_flag_beats_the_environment_which_beats_the_profile(monkeypatch):
    monkeypatch.setenv("DECAP_PROFILE", "tiny")
    monkeypatch.setenv("DECAP_WRITER", "env/writer")
    monkeypatch.setenv("DECAP_JUDGE", "env/judge")
    expected = replace(PROFILES["tiny"], writer="env/writer", drafter="env/writer", judge="flag/judge")
    assert choose_profile(judge="flag/judge") == expected
    with pytest.raises(DecapError, match="Unknown precision"):
        choose_profile(precision="float16")


@pytest.fixture
def machine(monkeypatch):
    """Makes torch and psutil describe another machine. `card` is a compute capability."""

    def become(memory, card=None, mac=False):
        for name in ("DECAP_PROFILE", "DECAP_DEVICE"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(device, "_may_have_accelerator", lambda: True)
        monkeypatch.setattr(device.platform, "machine", lambda: "x86_64")
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mac)
        cuda = {
            "is_available": lambda: bool(card),
            "get_arch_list": lambda: ["sm_75", "sm_80", "sm_100", "compute_120"],
            "get_device_capability": lambda _: card,
            "is_bf16_supported": lambda including_emulation=True: including_emulation or card >= (8, 0),
        }
        for name, answer in cuda.items():
            monkeypatch.setattr(torch.cuda, name, answer)
        for module in (device, profiles, offers):
            monkeypatch.setattr(module, "memory_gb", lambda _: memory)
        monkeypatch.setattr(profiles, "why_unavailable", lambda _: "")
        monkeypatch.setattr(offers, "OFFERED", {})

    return become


@pytest.mark.parametrize(
    ("described", "name", "used"),
    [
        ((16,), "cpu", "cpu"),
        ((8,), "light", "cpu"),
        ((16, None, True), "cpu", "mps"),
        ((8, None, True), "light", "mps"),
        ((24, (8, 9)), "gpu", "cuda"),
        ((8, (8, 6)), "light", "cuda"),
        ((15, (7, 5)), "gpu", "cuda"),
        ((16, (6, 0)), "cpu", "cpu"),
    ],
)
def test_the_profile_fits_the_memory_and_says_so(machine, described, name, used):
    machine(*described)
    chosen = choose_profile()
    assert (chosen.name, device.pick_device()) == (name, used)
    assert f"{name} profile" in chosen.why and f"{described[0]} GB" in chosen.why


def test_a_t4_gets_no_emulated_bfloat16_and_t5_no_float16(machine):
    machine(15, (7, 5))
    assert [device.pick_precision("auto", "cuda", decoder) for decoder in (True, False)] == ["float16", "float32"]


def test_a_card_that_torch_cannot_drive_is_named_as_the_reason(machine, monkeypatch):
    machine(16, (6, 0))
    assert "capability 6.0, and this torch needs 7.5" in choose_profile().why
    monkeypatch.setenv("DECAP_DEVICE", "cuda")
    with pytest.raises(DecapError, match=r"capability 6\.0"):
        device.pick_device()


def test_a_profile_from_the_environment_has_to_fit_and_a_flag_is_obeyed(machine, monkeypatch):
    machine(8, (8, 6))
    monkeypatch.setenv("DECAP_PROFILE", "gpu")
    assert (choose_profile().name, choose_profile("gpu").name) == ("light", "gpu")


def test_offered_models_are_sized_before_they_are_downloaded(machine, monkeypatch):
    counts = {"google/flan-t5-xl": 2.85e9, "some/chat-8b": 8.2e9}
    described = lambda name, **_: SimpleNamespace(safetensors=SimpleNamespace(total=counts[name]))  # noqa: E731
    monkeypatch.setattr("huggingface_hub.model_info", described)
    machine(48, (8, 9))
    offers.offer(Models(choose_profile()), ["default", *counts])
    assert len(offers.OFFERED) == 3
    machine(24, (8, 9))
    with pytest.raises(DecapError, match=r"need 31 GB.*chat-8b 16\.4.*has 24"):
        offers.offer(Models(choose_profile()), ["default", *counts])


@pytest.mark.parametrize(
    ("described", "size", "notice"),
    [((48, (8, 9)), "8b", "untested"), ((24, (8, 9)), "2b", "has 24 GB of memory"), ((64,), "2b", "no CUDA card")],
)
def test_gpu_writes_with_the_8b_where_it_fits_and_then_offers_the_2b_too(machine, described, size, notice):
    machine(*described)
    chosen = choose_profile("gpu")
    assert f"-{size}-" in chosen.writer == chosen.drafter and chosen.judge == PROFILES["cpu"].judge
    assert notice in chosen.why and profiles.threshold_for(chosen) == PROFILES["cpu"].threshold
    offers.offer(Models(chosen))
    writers = [view.profile.writer for view in offers.OFFERED.values()]
    assert writers == list(dict.fromkeys([chosen.writer, chosen.judge]))
    assert {view.profile.answerer for view in offers.OFFERED.values()} == {chosen.answerer}


def test_a_chosen_writer_or_drafter_is_never_replaced(machine):
    machine(24, (8, 9))
    large = PROFILES["gpu"].writer
    assert choose_profile("gpu", writer=large).writer == choose_profile("gpu", drafter=large).drafter == large


@pytest.mark.parametrize(
    ("size", "notice"), [(None, "cannot be downloaded"), (10**18, "the disk has"), (1, "8B model writes")]
)
def test_gpu_falls_back_to_the_2b_if_the_8b_cannot_be_had(machine, monkeypatch, size, notice):
    def listing(name, local_files_only=False, dry_run=False, **_):
        assert local_files_only or dry_run
        if local_files_only or size is None:
            raise ConnectionError
        return [SimpleNamespace(file_size=size, will_download=True)]

    machine(48, (8, 9))
    monkeypatch.setattr("huggingface_hub.snapshot_download", listing)
    monkeypatch.setattr(profiles, "why_unavailable", hub.why_unavailable.__wrapped__)
    chosen = choose_profile()
    assert notice in chosen.why and chosen.writer == PROFILES["gpu" if size == 1 else "cpu"].writer


def test_this_machines_memory_is_read():
    assert 1 < memory_gb("cpu") < 100_000
