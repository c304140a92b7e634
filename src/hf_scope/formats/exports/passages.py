"""What several exports need to know of a pair: its passage, its sentence and its origin."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from hf_scope.text.cleaning import one_line
from hf_scope.text.records import Chunk, Pair
from hf_scope.text.sentences import sentence_at, split_sentences

DocumentKey = tuple[str | None, str]


def document_key(item: Pair | Chunk) -> DocumentKey:
    """Rows of different files may share an id."""
    return item.source, item.document_id


def by_passage(pairs: Iterable[Pair]) -> list[list[Pair]]:
    passages = defaultdict(list)
    for pair in pairs:
        passages[pair.source, pair.passage_id, pair.context].append(pair)
    return list(passages.values())


def in_reading_order(pairs: list[Pair], corpus: Iterable[Chunk] | None) -> list[Pair]:
    """Documents as the corpus has them, or else as the pairs first name them."""
    wanted = dict.fromkeys(map(document_key, pairs))
    found = dict.fromkeys(key for key in map(document_key, corpus or ()) if key in wanted)
    places = {key: place for place, key in enumerate(found | wanted)}
    return sorted(pairs, key=lambda pair: (places[document_key(pair)], pair.context_start))


def without_repeats(pairs: list[Pair], left_out: Counter[str]) -> list[Pair]:
    """The pairs of each passage's first copy. Spacing and letter case make no new passage."""
    kept: dict[str, Pair] = {}
    seen = set()
    for passage in by_passage(pairs):
        if (text := folded(passage[0].context)) in seen:
            left_out["repeated_passage"] += len(passage)
            continue
        seen.add(text)
        for pair in passage:
            left_out["repeated_id"] += pair.id in kept
            kept.setdefault(pair.id, pair)
    return list(kept.values())


def folded(text: str) -> str:
    return one_line(text).casefold()


def answer_span(pair: Pair) -> tuple[int, int]:
    start = pair.answers["answer_start"][0]
    return start, start + len(pair.answers["text"][0])


def sentence_span(pair: Pair, before: int = 0, after: int = 0) -> tuple[int, int]:
    """The sentences that hold the answer, and so many more on each side."""
    start, end = answer_span(pair)
    sentences = split_sentences(pair.context) or ((start, end),)
    first = max(sentence_at(sentences, start) - before, 0)
    last = min(sentence_at(sentences, end - 1) + after, len(sentences) - 1)
    return min(sentences[first][0], start), max(sentences[last][1], end)


def origin(pair: Pair) -> dict[str, Any]:
    names = ("source", "document_id", "passage_id", "page", "metadata")
    return {name: getattr(pair, name) for name in names}


def citation(pair: Pair) -> str:
    """Where to look the answer up."""
    parts = [pair.source, pair.document_id, pair.page and f"page {pair.page}"]
    return one_line(", ".join(dict.fromkeys(str(part) for part in parts if part)))
