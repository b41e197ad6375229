"""Recall among 1,000 memories, and false repeats. Run: python -m benchmarks.memory_recall

With --embedding it also measures all-MiniLM-L6-v2, alone and blended with the keyword search.
That needs onnxruntime and tokenizers, which Thoth does not depend on.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections import defaultdict
from itertools import combinations
from pathlib import Path

from benchmarks.memory_pairs import TRIPLES
from bot.memory.equivalence import wording
from bot.memory.record import Memory
from bot.memory.search import Search
from tests.support.data import public

SIZE = 1000
MODEL = "Xenova/all-MiniLM-L6-v2"


def questions(name):
    lines = public(f"{name}/questions.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def gold(question):
    return question["db"], " ".join(question["gold"][0].lower().split()) if question["gold"] else ""


def trials():
    """By name: the stored texts, and each question with the place of the text that it rewords."""
    groups = defaultdict(list)
    for question in questions("spider_dev"):
        groups[gold(question)].append(question["question"])
    others = [question["question"] for question in questions("defog")]
    for path in sorted(public("defog/databases").glob("*.json")):
        for columns in json.loads(path.read_text())["table_metadata"].values():
            others += [f"{c['column_name']} means: {c['column_description']}" for c in columns]

    def filled(texts):
        return list(dict.fromkeys([*texts, *others]))[:SIZE]

    for name, kept in (("Spider, first wording stored", 0), ("Spider, last wording stored", -1)):
        stored = filled(group[kept] for group in groups.values())
        asked = [
            (text, stored.index(group[kept]))
            for group in groups.values()
            for text in group
            if text != group[kept]
        ]
        yield name, stored, asked
    spider = [group[0] for group in groups.values()]
    for name, kept, put in (("Italian", 1, 2), ("Italian of English", 0, 1)):
        stored = filled([*(triple[kept] for triple in TRIPLES), *spider])
        yield name, stored, [(triple[put], n) for n, triple in enumerate(TRIPLES)]


def keywords(stored):
    search = Search([Memory(id=str(n), text=text) for n, text in enumerate(stored)])
    return lambda text: {int(memory.id): score for memory, score in search.rank(text)}


def megabytes():
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def embedding(file):
    before, started = megabytes(), time.process_time()
    import numpy
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, file), options)

    def embed(text):
        ids = numpy.array([[id for id in tokenizer.encode(text).ids if id]])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = model.run(None, inputs)[0][0].mean(axis=0)
        return vector / numpy.linalg.norm(vector)

    embed("warm")
    seconds, grown = time.process_time() - started, megabytes() - before
    print(f"{MODEL} {file}: loads in {seconds:.1f} s and adds {grown:.0f} MB")
    vectors = {}

    def build(stored):
        vectors.update({text: embed(text) for text in stored if text not in vectors})
        matrix = numpy.array([vectors[text] for text in stored])
        return lambda text: dict(enumerate((matrix @ embed(text)).tolist()))

    return build


def blend(first, second):
    def build(stored):
        one, other = first(stored), second(stored)

        def scores(text):
            found = one(text)
            return {n: score + found.get(n, 0) for n, score in other(text).items()}

        return scores

    return build


def compare(methods):
    for name, stored, asked in trials():
        print(f"{name}: {len(asked)} questions, {len(stored)} memories")
        for method, build in methods.items():
            scores, first, five = build(stored), 0, 0
            for text, right in asked:
                found = scores(text)
                best = sorted(found, key=found.get, reverse=True)[:5]
                first, five = first + (best[:1] == [right]), five + (right in best)
            print(
                f"  {method:10} first {first / len(asked):6.1%}  in five {five / len(asked):6.1%}"
            )


def as_shipped():
    """The checklist itself, which looks for changed files each time. Times are CPU time."""
    from bot.memory.recall import Recall
    from bot.memory.store import MemoryStore
    from tests.support.workspaces import make_workspace

    for name, stored, asked in trials():
        with tempfile.TemporaryDirectory() as folder:
            workspace = make_workspace(folder, "sqlite:///unused.sqlite")
            store = MemoryStore(workspace)
            for n, text in enumerate(stored):
                store.add(Memory(id=str(n), kind="query", text=text, sql=f"SELECT {n}"))
            starts = []
            for _ in range(2):
                started, recall = time.process_time(), Recall(workspace)
                recall.view("U1", None).relevant("warm")
                starts.append(time.process_time() - started)
            times, hits = [], 0
            for text, right in asked:
                started = time.process_time()
                rows = recall.view("U1", None).relevant(text)
                times.append(1000 * (time.process_time() - started))
                hits += str(right) in [row.memory.id for row in rows]
        print(
            f"Checklist, {name}: {hits / len(asked):.1%}; median {statistics.median(times):.1f} ms,"
            f" 95th percentile {statistics.quantiles(times, n=20)[-1]:.1f} ms;"
            f" first search {starts[0]:.2f} s, after a restart {starts[1]:.2f} s"
        )


def false_repeats():
    by_database = defaultdict(list)
    for question in questions("spider_dev") + questions("defog"):
        by_database[question["db"]].append((wording(question["question"]), gold(question)))
    pairs = [p for asked in by_database.values() for p in combinations(asked, 2)]
    different = [(a, b) for a, b in pairs if a[1] != b[1]]
    wrong = sum(a[0] == b[0] for a, b in different)
    print(f"Repeats: {wrong} among {len(different):,} pairs of questions with different gold SQL")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedding", nargs="?", const="onnx/model.onnx", metavar="FILE")
    file = parser.parse_args().embedding
    methods = {"keywords": keywords}
    if file:
        methods["embedding"] = embedding(file)
        methods["blend"] = blend(keywords, methods["embedding"])
    compare(methods)
    false_repeats()
    if not file:
        as_shipped()


if __name__ == "__main__":
    main()
