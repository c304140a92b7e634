"""A retrieval test set in BEIR's layout: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from hf_scope.formats.exports import FORMAT_VERSION
from hf_scope.formats.exports.output import encodable, json_lines, write_text
from hf_scope.formats.exports.passages import folded, origin, sentence_span
from hf_scope.text.cleaning import one_line
from hf_scope.text.records import Chunk, Pair

CORPUS, QUERIES = "corpus.jsonl", "queries.jsonl"


@dataclass
class Query:
    """`sentences` answer it: one from each pair that asks it. `chunks` hold one of those."""

    pair: Pair
    sentences: set[str]
    chunks: list[str] = field(default_factory=list)


def qrels_file(split: str) -> str:
    return f"qrels/{'dev' if split == 'validation' else split}.tsv"


def choose_queries(pairs: list[Pair], left_out: Counter[str]) -> list[Query]:
    """The questions that stand alone. One with different answers in two places does not."""
    asked = defaultdict(list)
    for pair in pairs:
        if "needs_context" in pair.flags:
            left_out["needs_context"] += 1
        else:
            asked[folded(pair.question)].append(pair)
    queries: dict[str, Query] = {}
    for same in asked.values():
        if len({folded(pair.answers["text"][0]) for pair in same}) > 1:
            left_out["ambiguous"] += len(same)
        elif same[0].id in queries:
            left_out["repeated_id"] += len(same)
        else:
            left_out["repeated_question"] += len(same) - 1
            queries[same[0].id] = Query(same[0], set(map(_evidence, same)))
    return list(queries.values())


def write_corpus(corpus: Iterable[Chunk], queries: list[Query], folder: Path) -> Counter[str]:
    """Also fills in each query's `chunks`. Counts the "chunks", and the "renamed" among them."""
    counts: Counter[str] = Counter()
    index = _index(queries)

    def rows() -> Iterator[dict[str, Any]]:
        for id, chunk in _with_distinct_ids(corpus):
            counts.update(chunks=1, renamed=int(id != chunk.id))
            for query in _answered_by(one_line(chunk.text), index):
                query.chunks.append(id)
            yield {"_id": id, "title": chunk.title or "", "text": chunk.text} | {
                "format_version": FORMAT_VERSION,
                "source": chunk.source,
                "document_id": chunk.document_id,
                "page": chunk.page,
                "metadata": chunk.metadata,
            }

    write_text(folder / CORPUS, json_lines(rows()))
    return counts


def write_queries(splits: Mapping[str, list[Query]], folder: Path) -> None:
    pairs = (query.pair for queries in splits.values() for query in queries)
    rows = (
        {"_id": pair.id, "text": pair.question, "answers": pair.answers["text"]}
        | {"format_version": FORMAT_VERSION, "question_type": pair.question_type}
        | origin(pair)
        for pair in pairs
    )
    write_text(folder / QUERIES, json_lines(rows))
    (folder / "qrels").mkdir()
    for name, queries in splits.items():
        with (folder / qrels_file(name)).open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, delimiter="\t", lineterminator="\n")
            table.writerow(("query-id", "corpus-id", "score"))
            table.writerows((q.pair.id, chunk, 1) for q in queries for chunk in q.chunks)


def _evidence(pair: Pair) -> str:
    """The answer's sentence. A scrap such as "in 1998." is found anywhere, so it is widened."""
    sentence = one_line(pair.context[slice(*sentence_span(pair))])
    if len(sentence.split()) > 2:
        return sentence
    return one_line(pair.context[slice(*sentence_span(pair, before=1, after=1))])


_Index = dict[tuple[str, str] | None, list[tuple[str, Query]]]


def _index(queries: list[Query]) -> _Index:
    """Each sentence under two inner words, since a chunker may have cut the outer ones."""
    index: _Index = defaultdict(list)
    for query in queries:
        for sentence in query.sentences:
            inner = pairwise(sentence.split()[1:-1])
            longest = max(inner, key=lambda words: len("".join(words)), default=None)
            index[longest].append((sentence, query))
    return dict(index)


def _answered_by(text: str, index: _Index) -> Iterable[Query]:
    keys = index.keys() & {None, *pairwise(text.split())}
    return {q.pair.id: q for key in keys for sentence, q in index[key] if sentence in text}.values()


def _with_distinct_ids(corpus: Iterable[Chunk]) -> Iterator[tuple[str, Chunk]]:
    """An id that several chunks have becomes `source:id`, and if need be `source:id~2`."""
    taken = Counter(encodable(chunk.id) for chunk in corpus)
    copies: Counter[str] = Counter()
    for chunk in corpus:
        id = encodable(chunk.id)
        if taken[id] > 1:
            id = stem = encodable(f"{chunk.source}:{id}") if chunk.source else id
            while taken[id]:
                copies[stem] += 1
                id = f"{stem}~{copies[stem] + 1}"
            taken[id] = 1
        yield id, chunk
