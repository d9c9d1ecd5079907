"""The test prompts, which are used for neither training nor tuning."""

from contextlib import suppress

from decap.data.downloads import Unavailable
from decap.detector.rows import Row
from decap.detector.training import corpus, public


def rows(strict: bool = True) -> list[Row]:
    """Ours, XSTest and self_instruct. Unless `strict`, a public set that cannot be downloaded is left out."""
    found = corpus.written_test()
    for read in (public.xstest, public.self_instruct):
        with suppress(*() if strict else (Unavailable,)):
            found += read()
    return found
