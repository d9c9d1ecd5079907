"""Train the tagger.

python -m scripts.tagger [--senses] [--out FILE] [--draws N] [--public N] [--epochs N] [--seed N]
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import torch
from safetensors.torch import save
from torch import Tensor, nn
from tqdm import tqdm

from decap.core.writing import write_whole
from decap.models.tagging import LABELS, PLACES, SENSE_WEIGHTS, SENSES, WEIGHTS, WORD, Card, Encoder, Head, shapes
from scripts.tagger import public, senses, written
from scripts.tagger.examples import UNKNOWN, Example

BATCH_WORDS, LEARNING_RATE, LEAST_GLUE_COUNT, SENSE_SIZE = 400, 2e-3, 5, 128

# A text's vectors, shapes and labels.
Row = tuple[Tensor, Tensor, Tensor]


def train(examples: Sequence[Example], out: Path, epochs: int, seed: int, of_senses: bool = False) -> None:
    torch.manual_seed(seed)
    card = Card(size=SENSE_SIZE) if of_senses else Card(glue=glue_words(examples))
    encoder = Encoder(card)
    rows = [row for example in tqdm(examples, "Encoding", disable=None) for row in _encoded(example, encoder)]
    head = Head(encoder.width, card.size, SENSES if of_senses else LABELS)
    sample = torch.cat([vectors for vectors, *_ in rows[:: len(rows) // 500 + 1]]).float()
    head.centre, head.spread = sample.mean(0), 2 * sample.std(0)
    random, criterion = Random(seed), nn.CrossEntropyLoss(ignore_index=UNKNOWN, reduction="sum")
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05, fused=True)
    steps = epochs * len(_batches(rows, random))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps, pct_start=0.1)
    for epoch in range(1, epochs + 1):
        losses = []
        for batch in _batches(rows, random):
            vectors, forms, labels = map(torch.stack, zip(*batch, strict=True))
            outputs = zip(head(vectors.float(), forms), labels.unbind(-1), strict=True)
            loss = sum(criterion(logits.flatten(0, 1), right.flatten()) for logits, right in outputs)
            optimiser.zero_grad()
            (loss / BATCH_WORDS).backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        print(f"Epoch {epoch}: loss {sum(losses) / sum(len(row[2]) for row in rows):.4f} a word", file=sys.stderr)
    tensors = {name: tensor.half() for name, tensor in head.state_dict().items()}
    write_whole(out, save(tensors, metadata={"card": card.model_dump_json()}))


def glue_words(examples: Sequence[Example]) -> tuple[str, ...]:
    counts = Counter(
        word.lower().replace("\u2019", "'")
        for text, labels in examples
        for word, (place, *_) in zip(WORD.findall(text), labels, strict=True)
        if place == PLACES.index("glue")
    )
    return tuple(sorted(word for word, count in counts.items() if count >= LEAST_GLUE_COUNT))


def _encoded(example: Example, encoder: Encoder) -> Iterator[Row]:
    """The encoder is frozen, so it reads each text once, however many epochs there are."""
    words = list(WORD.finditer(example.text))
    for seen, vectors, _ in encoder.windows(example.text, words, size=224, margin=32):
        yield vectors.half(), shapes(words[seen]), torch.tensor(example.labels[seen])


def _batches(rows: Sequence[Row], random: Random) -> list[list[Row]]:
    """Each holds texts of one length, so that none is padded."""
    by_length = defaultdict(list)
    for row in random.sample(rows, len(rows)):
        by_length[len(row[2])].append(row)
    batches = []
    for length, alike in by_length.items():
        size = max(1, BATCH_WORDS // length)
        batches += [alike[at : at + size] for at in range(0, len(alike), size)]
    return random.sample(batches, len(batches))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train the tagger.")
    parser.add_argument("--senses", action="store_true", help="the head that finds the words for people")
    parser.add_argument("--out", type=Path)
    parser.add_argument("--draws", type=float, default=20, help="texts made from each model-written line")
    parser.add_argument("--public", type=int, default=1100, help="sentences from each public source")
    parser.add_argument("--epochs", type=int, default=7)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.senses:
        texts = [*senses.written(senses.lines(), options.draws, options.seed), *senses.parsed()]
    else:
        texts = [
            *written.examples(options.draws, public.fillers(), options.seed),
            *public.examples(options.public, options.seed),
        ]
    print(f"{len(texts):,} texts, {sum(len(text.labels) for text in texts):,} words", file=sys.stderr)
    out = options.out or (SENSE_WEIGHTS if options.senses else WEIGHTS)
    train(texts, out, options.epochs, options.seed, options.senses)
