"""Share pairs out between train, validation and test, so that no text is on two sides."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hf_scope.formats.exports.duplicates import Sketch, near_duplicates, sketch
from hf_scope.formats.exports.output import to_json
from hf_scope.formats.exports.passages import DocumentKey, by_passage, document_key
from hf_scope.text.records import Chunk, Pair

Link = tuple[DocumentKey, DocumentKey]


def group_documents(
    pairs: list[Pair], kept: list[Pair], corpus: Iterable[Chunk] | None, field: str | None
) -> list[list[Pair]]:
    """The `kept` pairs, in groups that must stay together.

    Documents are compared by their whole text in the corpus, or else by the passages of all
    their `pairs`: those left out as repeats are the best sign of a copy.
    """
    parents = {key: key for key in map(document_key, pairs)}

    def root(key: DocumentKey) -> DocumentKey:
        while parents[key] != key:
            parents[key] = parents[parents[key]]
            key = parents[key]
        return key

    links = [*_similar_documents(pairs, corpus), *_similar_passages(kept)]
    for first, second in [*links, *(_same_value(pairs, field) if field else ())]:
        parents[root(second)] = root(first)
    groups = defaultdict(list)
    for pair in kept:
        groups[root(document_key(pair))].append(pair)
    return list(groups.values())


def share_out(
    groups: list[list[Pair]], shares: Mapping[str, float], seed: int
) -> dict[str, list[Pair]]:
    """Each split gets about its share of the pairs. One is missing only if groups are too few."""
    order = list(range(len(groups)))
    random.Random(seed).shuffle(order)
    # A group that is too big for the smallest split goes first, while there is room to even out.
    least = sum(map(len, groups)) * min(shares.values()) / sum(shares.values())
    order.sort(key=lambda index: -max(len(groups[index]), least))
    sizes: Counter[str] = Counter()
    sides = {}
    for done, index in enumerate(order):
        size = len(groups[index])
        empty = [name for name in shares if not sizes[name]]
        open_splits = empty if len(empty) >= len(order) - done else list(shares)
        sides[index] = min(open_splits, key=lambda name: (sizes[name] + size / 2) / shares[name])
        sizes[sides[index]] += size
    return {
        name: [pair for index, group in enumerate(groups) if sides[index] == name for pair in group]
        for name in shares
        if sizes[name]
    }


def field_value(pair: Pair, field: str) -> Any:
    """One of the caller's own fields, in any letter case, or else the source or title."""
    if field in pair.metadata:
        return pair.metadata[field]
    fields = {"source": pair.source, "title": pair.title} | pair.metadata
    return {name.strip().lower(): value for name, value in fields.items()}.get(field.lower())


def _same_value(pairs: list[Pair], field: str) -> Iterator[Link]:
    firsts: dict[str, DocumentKey] = {}
    for pair in pairs:
        if (value := field_value(pair, field)) not in (None, ""):
            # A CSV file's "7" and a JSON file's 7 are one value.
            text = value.strip() if isinstance(value, str) else to_json(value)
            yield firsts.setdefault(text, document_key(pair)), document_key(pair)
    if not firsts:
        names = sorted({"source", "title"}.union(*(pair.metadata for pair in pairs)))
        raise ValueError(f"--split-by: no pair has a value for '{field}' among {', '.join(names)}")


def _similar_documents(pairs: list[Pair], corpus: Iterable[Chunk] | None) -> Iterator[Link]:
    sketches: dict[DocumentKey, Sketch] = {key: [] for key in map(document_key, pairs)}
    for chunk in corpus or ():
        if (key := document_key(chunk)) in sketches:
            sketches[key] = sketch(chunk.text, sketches[key])
    unsaved = {key for key, found in sketches.items() if not found}
    for pair, *_ in by_passage(pairs):
        if (key := document_key(pair)) in unsaved:
            sketches[key] = sketch(pair.context, sketches[key])
    keys = list(sketches)
    return ((keys[a], keys[b]) for a, b in near_duplicates(list(sketches.values())))


def _similar_passages(pairs: list[Pair]) -> Iterator[Link]:
    firsts = [passage[0] for passage in by_passage(pairs)]
    found = near_duplicates([sketch(pair.context) for pair in firsts])
    return ((document_key(firsts[a]), document_key(firsts[b])) for a, b in found)
