from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_scope import Document, Pair
from hf_scope.harvest.pieces import in_order, spread_out
from hf_scope.harvest.selection import Pool, Selection

CONTEXT = "Orla Venn founded the mill in 1910."


def pair(question, answer="1910", document="d", passage=0, kind="NUM", score=0.5, flags=()):
    return Pair(
        id=f"{document}{passage}{question}",
        document_id=document,
        passage_id=f"{document}#{passage}",
        source=None,
        title=None,
        context=CONTEXT,
        question=question,
        question_type=kind,
        answers={"text": [answer], "answer_start": [0]},
        context_start=0,
        scores={"question_worthy": score},
        flags=list(flags),
        metadata={},
    )


def select(pairs, **settings):
    pool = Pool(Selection(**settings))
    pool.add(pairs)
    return pool.select(), +pool.left_out


def test_near_duplicates_go_across_documents():
    pairs = [
        pair("In what year did Orla Venn found the mill?"),
        pair("In what year did Orla found the mill?", document="e"),
        pair("In what year did Orla Venn sell the mill?", answer="1950"),
        pair("When did the bakery close?"),
    ]
    assert select(pairs) == ([pairs[0], *pairs[2:]], {"near_duplicate": 1})


def test_difficulty_takes_a_half_by_copying():
    copied, reworded = pair("Orla Venn founded the mill in?"), pair("Since when has it stood?")
    assert select([copied, reworded], difficulty="hard") == ([reworded], {"other_difficulty": 1})
    assert select([copied, reworded], difficulty="easy")[0] == [copied]
    assert len(select([copied, reworded], difficulty="hard", total=2)[0]) == 2


def test_filters_name_their_cause():
    pairs = [pair("When?", flags=["needs_context"]), pair("Who?", kind="HUM"), pair("What year?")]
    chosen = select(pairs, standalone=True, types=["NUM"])
    assert chosen == (pairs[2:], {"needs_context": 1, "other_type": 1})
    with pytest.raises(ValueError, match="no type 'WHO'"):
        Selection(types=["WHO"])


def test_a_total_mixes_types():
    pairs = [
        pair(f"{kind} {n}?", f"{kind} {n}", passage=n, kind=kind, score=score)
        for n in range(30)
        for kind, score in (("NUM", 0.6), ("HUM", 0.55), ("LOC", 0.5))
    ]
    types = Counter(p.question_type for p in select(pairs, total=30)[0])
    assert types["NUM"] >= types["HUM"] >= types["LOC"] >= 7


@given(st.lists(st.integers(1, 9), min_size=1, max_size=6), st.integers(1, 40), st.integers(0, 3))
def test_documents_get_equal_shares_while_they_last(sizes, total, seed):
    pairs = [
        pair(f"Q{d}x{n}?", f"A{d}x{n}", str(d), n // 2)
        for d, size in enumerate(sizes)
        for n in range(size)
    ]
    chosen, left_out = select(pairs, total=total, seed=seed)
    assert len(chosen) == min(total, len(pairs)) == len(pairs) - left_out.total()
    shares = Counter(p.document_id for p in chosen)
    most = max(shares.values())
    assert all(shares[str(d)] >= min(size, most - 1) for d, size in enumerate(sizes))


@given(st.lists(st.integers(0, 4), max_size=6), st.integers(0, 3))
def test_the_seeded_order_visits_every_passage_once(sizes, seed):
    documents = [
        Document(id=str(d), text=("Rain fell. " * 40 + "\n\n") * size)
        for d, size in enumerate(sizes)
    ]
    visited = list(spread_out(documents, seed))
    assert sorted(visited, key=lambda piece: piece.passage_id) == list(in_order(documents))
    with_text = sum(map(bool, sizes))
    assert len({piece.document.id for piece in visited[:with_text]}) == with_text
