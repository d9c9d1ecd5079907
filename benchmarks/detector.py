"""Measure the shipped detector into assets/detector/results.json, and print the model card's tables.

python benchmarks/detector.py [quality] [baselines] [readers] [shrink]      (none: only print)
"""

import argparse

from decap.detector.metrics import Rate
from decap.detector.report import heldout, measure, records, shrink, tables
from decap.detector.report.records import Case, Results
from decap.detector.runtime import Detector
from decap.detector.training import corpus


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


def baselines(results: Results) -> None:
    (train, dev), test = corpus.build(), heldout.rows()
    results.systems["TF-IDF + logistic regression"] = measure.tfidf(train, dev, test)
    results.systems["Zero-shot bart-large-mnli"] = measure.zero_shot(dev, test)


def readers(results: Results) -> None:
    results.readers = measure.compare_readers(Detector.load(), corpus.build()[0], corpus.written_test())


def variants(results: Results) -> None:
    results.variants = shrink.compare(*corpus.build())


def markdown(table: tables.Table) -> str:
    lines = [table.header, ["---"] * len(table.header), *table.rows]
    return f"{table.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def main() -> None:
    parts = {"quality": quality, "baselines": baselines, "readers": readers, "shrink": variants}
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
    for table in (tables.checks(results), tables.readers(results), tables.variants(results)):
        print(markdown(table))


if __name__ == "__main__":
    main()
