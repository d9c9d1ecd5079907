"""The embedder, on sentence-transformers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from decap.models.hub import locate
from decap.models.loading import loading


class SentenceEmbedder:
    def __init__(self, name: str, device: str) -> None:
        folder, revision = locate(name)
        with loading(name):
            self.model = SentenceTransformer(str(folder), device=device)
        self.fingerprint = f"{name}@{revision[:12]} float32"

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A text longer than the model's window is read in pieces, and their vectors are averaged."""
        size = self.model.max_seq_length // 2
        split = [text.split() or [""] for text in texts]
        pieces = [
            (i, " ".join(words[at : at + size])) for i, words in enumerate(split) for at in range(0, len(words), size)
        ]
        vectors = self.model.encode([piece for _, piece in pieces], normalize_embeddings=True, show_progress_bar=False)
        sums = np.zeros((len(texts), vectors.shape[1]), np.float32)
        np.add.at(sums, [i for i, _ in pieces], vectors)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)
