"""The released name of `decap.evaluation.score.summary`."""

import sys

from decap.evaluation.score import summary

sys.modules[__name__] = summary
