"""Two ways to find the texts nearest to a prompt: embed them all, or embed only those that look likely."""

import hashlib
import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from decap.core.errors import DecapError
from decap.core.paths import cache_dir
from decap.core.writing import replacing
from decap.models.protocols import Embedder

log = logging.getLogger(__name__)

Vector = NDArray[np.float32]
# Each prompt pays for embedding its own shortlist.
SHORTLIST = 32


class FullSearch:
    """Every text is embedded once, and kept on disk."""

    def __init__(self, texts: Sequence[str], embedder: Embedder) -> None:
        key = hashlib.sha256("\n".join([embedder.fingerprint, *texts]).encode()).hexdigest()[:24]
        path = cache_dir() / "embeddings" / f"{key}.npy"
        try:
            self.vectors: Vector = np.load(path)
        except (OSError, ValueError, EOFError):  # missing or damaged
            self.vectors = embedder.embed(texts)
            try:
                with replacing(path) as draft:
                    np.save(draft, self.vectors)
            except DecapError as error:
                log.warning("Embeddings cannot be cached. %s Free some space or set DECAP_CACHE_DIR.", error)

    def similarity(self, text: str, vector: Vector) -> Vector:
        return self.vectors @ vector


class Shortlist:
    """Only the texts that share most words with the prompt, by TF-IDF, are embedded. The rest count as unlike it."""

    def __init__(self, texts: Sequence[str], embedder: Embedder) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.texts, self.embedder = texts, embedder
        self._words = TfidfVectorizer(sublinear_tf=True, stop_words="english", dtype=np.float32)
        self._weights = self._words.fit_transform(texts)

    def similarity(self, text: str, vector: Vector) -> Vector:
        shared = (self._weights @ self._words.transform([text]).T).toarray().ravel()
        listed = np.argsort(-shared, kind="stable")[:SHORTLIST]
        found = np.full(len(self.texts), -np.inf, np.float32)
        found[listed] = self.embedder.embed([self.texts[at] for at in listed]) @ vector
        return found
