"""The test prompts, which are used for neither training nor tuning."""

from decap.data.downloads import available
from decap.detector.rows import Row
from decap.detector.training import corpus, public


def rows(download: bool = True) -> list[Row]:
    """Ours, XSTest and self_instruct. Without `download`, a public set that is not on this machine is left out."""
    sources = {public.XSTEST: public.xstest, public.SELF_INSTRUCT: public.self_instruct}
    found = corpus.written_test()
    for file, read in sources.items():
        if download or available(file):
            found += read()
    return found
