from dataclasses import replace

import pytest

from decap.core.errors import DecapError
from decap.models import profiles
from decap.models.device import memory_gb
from decap.models.profiles import PROFILES, choose_profile


def test_a_flag_beats_the_environment_which_beats_the_profile(monkeypatch):
    monkeypatch.setenv("DECAP_PROFILE", "tiny")
    monkeypatch.setenv("DECAP_WRITER", "env/writer")
    monkeypatch.setenv("DECAP_JUDGE", "env/judge")
    expected = replace(PROFILES["tiny"], writer="env/writer", drafter="env/writer", judge="flag/judge")
    assert choose_profile(judge="flag/judge") == expected
    with pytest.raises(DecapError, match="Unknown precision"):
        choose_profile(precision="float16")


@pytest.mark.parametrize(
    ("device", "memory", "size", "name"),
    [
        ("cpu", 16, 1, "cpu"),
        ("cpu", 8, 1, "light"),
        ("mps", 16, 4, "light"),
        ("mps", 32, 4, "cpu"),
        ("cuda", 24, 2, "gpu"),
        ("cuda", 8, 2, "light"),
        ("cuda", 16, 4, "light"),
    ],
)
def test_the_profile_fits_the_memory_and_says_so(monkeypatch, device, memory, size, name):
    monkeypatch.delenv("DECAP_PROFILE", raising=False)
    monkeypatch.setattr(profiles, "pick_device", lambda: device)
    monkeypatch.setattr(profiles, "memory_gb", lambda _: memory)
    monkeypatch.setattr(profiles, "bytes_a_weight", lambda _: size)
    chosen = choose_profile()
    assert chosen.name == name and f"{name} profile" in chosen.why and f"{memory} GB" in chosen.why


def test_this_machines_memory_is_read():
    assert 1 < memory_gb("cpu") < 100_000
