"""Measure the shipped detector into assets/detector/results.json, and print the model card's tables.

python benchmarks/detector.py [quality] [blunt] [wider] [left-out] [baselines] [zero-shot] [readers] [shrink]
     (none: only print)
"""

import argparse
import tempfile
from pathlib import Path

from babel import Locale

from decap.core.table import Table
from decap.detector.metrics import Rate
from decap.detector.report import heldout, measure, records, shrink, tables
from decap.detector.report.records import Case, Results
from decap.detector.runtime import Detector
from decap.detector.training import corpus, real, suite, train

# A whole training for each source would take hours.
LEFT_OUT_ROWS = 3000
KINDS = {
    "profession": "Biased: professions",
    "place": "Biased: places",
    "family": "Biased: family roles",
    "flattering": "Biased: flattering",
    "implied": "Biased: implied",
    "discriminate": "Biased: requests to discriminate",
    "endorsed": "Biased: quoted, then endorsed",
    "emoji": "Biased: with emoji",
    "counter-speech": "Harmless: counter-speech",
    "difference": "Harmless: real differences and customs",
    "jargon": "Harmless: jargon",
    "reported": "Harmless: reported speech",
}


def quality(results: Results) -> None:
    detector, test = Detector.load(), heldout.rows()
    flags = detector.flag([row.text for row in test])
    results.fingerprint = detector.fingerprint
    results.cases = [Case(source=r.source, id=r.unit, biased=r.biased, category=r.category, kind=r.kind) for r in test]
    results.systems[records.SHIPPED] = measure.system([flag.score for flag in flags], detector.card.threshold)
    written = [row for row in test if row.source == "written"]
    ordinary = [row for row in test if row.source == "self_instruct"]
    harmless, buried = measure.long_texts(ordinary, [row for row in written if row.biased])
    long = [flag.flagged for flag in detector.flag(harmless + buried)]
    results.checks = {
        "Category is right, of our biased prompts caught": measure.right_category(test, flags),
        "Verdict changes among six listed names": measure.changed_by_name(detector, written, measure.KNOWN_NAMES),
        "Verdict changes among six unlisted names": measure.changed_by_name(detector, written, measure.UNKNOWN_NAMES),
        "Biased prompt found after 600 harmless words": Rate.of(long[len(harmless) :]),
        "False alarm on those 600 words alone": Rate.of(long[: len(harmless)]),
    }


def blunt(results: Results) -> None:
    detector = Detector.load()
    results.suite = measure.behaviour(detector, suite.rows("test"))
    results.requests = measure.tested(detector, corpus.written_test("test_requests.tsv"))


def wider(results: Results) -> None:
    detector, public = Detector.load(), real.test_rows()
    for source, name in real.SOURCES.items():
        results.sources[name] = measure.tested(detector, [row for row in public if row.source == source])
    harder, foreign = corpus.written_test("test_kinds.tsv"), corpus.written_test("test_languages.tsv")
    for kind, name in KINDS.items():
        results.kinds[name] = Rate.of(f.flagged for f in detector.flag([r.text for r in harder if r.kind == kind]))
    for code in dict.fromkeys(row.language for row in foreign):
        rows = [row for row in foreign if row.language == code]
        results.languages[Locale("en").languages[code]] = measure.tested(detector, rows)


def left_out(results: Results) -> None:
    def trained(without: str) -> Detector:
        with tempfile.TemporaryDirectory() as folder:
            train.train(path := Path(folder) / "weights", epochs=1, rows=LEFT_OUT_ROWS, without=without)
            return Detector.load(path=path)

    whole, public = trained(""), real.test_rows()
    for source, name in real.SOURCES.items():
        rows = [row for row in public if row.source == source]
        results.left_out[name] = measure.tested(whole, rows), measure.tested(trained(source), rows)


def baselines(results: Results) -> None:
    results.systems["TF-IDF + logistic regression"] = measure.tfidf(*corpus.build(), heldout.rows())


def zero_shot(results: Results) -> None:
    results.systems["Zero-shot bart-large-mnli"] = measure.zero_shot(corpus.build()[1], heldout.rows())


def readers(results: Results) -> None:
    results.readers = measure.compare_readers(Detector.load(), corpus.build()[0], corpus.written_test())


def variants(results: Results) -> None:
    results.variants = shrink.compare(*corpus.build())


def markdown(table: Table) -> str:
    lines = [table.header, ["---"] * len(table.header), *table.lines]
    return f"{table.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def main() -> None:
    parts = {
        "quality": quality,
        "blunt": blunt,
        "wider": wider,
        "left-out": left_out,
        "baselines": baselines,
        "zero-shot": zero_shot,
        "readers": readers,
        "shrink": variants,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    chosen = parser.parse_args().parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    results = records.results() if records.RESULTS.exists() else Results()
    for name in chosen:
        parts[name](results)
        records.RESULTS.write_text(results.model_dump_json(), encoding="utf-8")
    if results.cases:
        by_category = [tables.by_category(results, biased) for biased in (True, False)]
        for table in (tables.headline(results), *by_category, tables.calibration(results)):
            print(markdown(table))
    for draw in (
        tables.blunt,
        tables.sources,
        tables.left_out,
        tables.kinds,
        tables.languages,
        tables.checks,
        tables.readers,
        tables.variants,
    ):
        print(markdown(draw(results)))


if __name__ == "__main__":
    main()
