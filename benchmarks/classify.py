"""Classifiers against jieba with scikit-learn's TF-IDF and SVM: quality on the test parts, time and memory.

Usage: python benchmarks/classify.py [../shared] [--sets sogou bbc] [--features community chi2] [--encoder NAME]
"""

import argparse
import csv
import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import PEERS, measure, topiccrawl
from sklearn.metrics import f1_score


def report(name, runs, peer_seconds=None):
    """Print one line on the commands of one method, of which the last printed predictions."""
    rows = list(csv.DictReader(io.StringIO(runs[-1].stdout)))
    f1 = f1_score([row["label"] for row in rows], [row["predicted"] for row in rows], average="macro")
    seconds, megabytes = sum(run.cpu_seconds for run in runs), max(run.peak_megabytes for run in runs)
    ratio = f", {seconds / peer_seconds:.2f} of the first line's time" if peer_seconds else ""
    print(f"  {name:24} macro-F1 {f1:.4f}, {seconds:5.1f} CPU-s, {megabytes:4.0f} MB{ratio}", flush=True)
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--sets", nargs="+", default=["sogou", "bbc", "waimai", "toutiao"])
    parser.add_argument(
        "--features", nargs="*", default=[], choices=["all", "chi2", "community", "published"]
    )
    parser.add_argument("--encoder")
    arguments = parser.parse_args()
    csv.field_size_limit(2**30)
    methods = {"default": []}
    for name in arguments.features:
        methods[name] = ["--published"] if name == "published" else ["--features", name]
    if arguments.encoder:
        methods["encoder"] = ["--encoder", arguments.encoder]

    for name in arguments.sets:
        print(name)
        train, test = (arguments.data / "text" / f"{name}.{part}.csv.gz" for part in ("train", "test"))
        peer = [sys.executable, PEERS / "sklearn_classifier.py", train, test]
        peer_seconds = report("scikit-learn, words", [measure([*peer, "word"])])
        if name != "bbc":
            report("scikit-learn, characters", [measure([*peer, "char"])], peer_seconds)
        for method, options in methods.items():
            with TemporaryDirectory() as folder:
                model = Path(folder) / "model"
                trained = measure(topiccrawl("classify", "train", train, "--model", model, *options))
                predicted = measure(topiccrawl("classify", "predict", test, "--model", model))
            report(method, [trained, predicted], peer_seconds)


if __name__ == "__main__":
    main()
