import json
import runpy
from dataclasses import asdict

import pytest
from beir.datasets.data_loader import GenericDataLoader

from hf_scope import Document
from hf_scope.formats.corpus import SavedCorpus, chunks_of
from support.processes import ROOT
from test_exports import MILL, export, files, pair, rows

# BEIR's loader leaves its files open.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")
DAM = "The dam at Korrin holds 90 million litres."


def index(texts, source="index.jsonl", **fields):
    documents = (
        Document(id=id, text=text, source=source, is_chunk=True, **fields)
        for id, text in texts.items()
    )
    return [chunk for document in documents for chunk in chunks_of(document)]


def test_beir_loads_every_chunk_and_every_place_of_the_sentence(tmp_path):
    long = "Rain fell all day. " * 200 + MILL
    texts = {
        "c1": MILL,
        'odd\t"id"': "A weir came first. Orla Brindle  founded the\r\nVelmouth mill in 1910.",
        "long": long,
        "same year": "A rival shut his bakery in 1910.",
        "empty": "",
    }
    chunks = index(texts, metadata={"team": "a"})
    chunks += chunks_of(
        Document(id="dam.txt", source="dam.txt", text=f"{'Snow lay. ' * 50}\n\n{DAM}")
    )
    (tmp_path / "saved").write_text("".join(json.dumps(asdict(c)) + "\n" for c in chunks))
    pairs = [
        pair(document_id="c1", source="index.jsonl", metadata={"team": "a"}),
        pair(DAM, "Korrin", "Which Velmouth dam is largest?", document_id="dam.txt"),
        pair(answer="barley", question="What did it grind?", flags=["needs_context"]),
    ]
    summary = export(pairs, tmp_path / "set", "beir", corpus=SavedCorpus(tmp_path / "saved"))
    corpus, queries, qrels = GenericDataLoader(tmp_path / "set").load("test")
    assert {id: chunk["text"] for id, chunk in corpus.items()} == {c.id: c.text for c in chunks}
    assert queries == {p.id: p.question for p in pairs[:2]}
    assert qrels == {
        pairs[0].id: {"c1": 1, 'odd\t"id"': 1, "long": 1},
        pairs[1].id: {"dam.txt#1": 1},
    }
    assert "2 questions and 7 chunks" in summary and "left out: 1 needs_context" in summary
    for name in ("corpus.jsonl", "queries.jsonl"):
        first = rows(tmp_path / "set" / name)[0]
        assert (first["source"], first["metadata"]) == ("index.jsonl", {"team": "a"})
        assert first["format_version"] == 1


def test_a_chunk_that_starts_inside_a_word_or_a_sentence(tmp_path):
    texts = {"whole": MILL, "cut": MILL[2:], "scrap": MILL[39:], "other": "It shut in 1910."}
    pairs = [pair(MILL[2:]), pair(MILL[39:], question="When did Orla start?")]
    export(pairs, tmp_path, "beir", corpus=index(texts))
    qrels = GenericDataLoader(tmp_path).load("test")[2]
    assert [list(qrels[p.id]) for p in pairs] == [["whole", "cut"], ["whole", "cut", "scrap"]]


def test_ids_that_repeat_are_told_apart(tmp_path):
    chunks = index({"1": DAM, "2": "Rain."}, "north") + index({"1": MILL}, "south")
    chunks += index({"1": "Snow."}, "south")
    summary = export([pair(document_id="1", source="south")], tmp_path, "beir", corpus=chunks)
    corpus, _, qrels = GenericDataLoader(tmp_path).load("test")
    assert list(corpus) == ["north:1", "2", "south:1", "south:1~2"]
    assert list(qrels.values()) == [{"south:1": 1}] and "3 chunks that shared an id" in summary


def test_one_question_in_two_places(tmp_path):
    texts = {
        "a": MILL,
        "b": "The Velmouth mill dates from 1910.",
        "c": DAM,
        "d": "It holds 5 tons.",
    }
    pairs = [pair(MILL), pair(texts["b"])]
    pairs += [pair(DAM, "90", "How much fits in?"), pair(texts["d"], "5", "How much fits in?")]
    pairs += [pair("This text was since edited in 1999.", "1999", "When was Orla edited?")]
    summary = export(pairs, tmp_path, "beir", corpus=index(texts))
    assert GenericDataLoader(tmp_path).load("test")[2] == {pairs[0].id: {"a": 1, "b": 1}}
    assert all(cause in summary for cause in ("2 ambiguous", "1 repeated_q", "1 not_in_corpus"))


def test_without_its_corpus_nothing_is_written(tmp_path):
    with pytest.raises(ValueError, match="--corpus INPUT"):
        export([pair()], tmp_path / "set", "beir")
    with pytest.raises(ValueError, match="1 not_in_corpus"):
        export([pair()], tmp_path / "set", "beir", corpus=index({"a": DAM}))
    assert not files(tmp_path)


def test_the_example_scores_two_retrievers(tmp_path, backbones, capsys):
    things = ["weir", "lock", "ferry", "quarry", "kiln", "bridge"]
    texts = {thing: f"Orla built a {thing} of {thing} stone in 1910." for thing in things}
    pairs = [pair(t, "1910", f"When came Orla's {id}?", document_id=id) for id, t in texts.items()]
    export(pairs, tmp_path, "beir", "--split", "25,25,50", corpus=index(texts))
    assert sorted(p.name for p in (tmp_path / "qrels").iterdir()) == [
        "dev.tsv",
        "test.tsv",
        "train.tsv",
    ]
    example = runpy.run_path(str(ROOT / "examples/score_retrieval.py"))
    example["main"]([str(tmp_path), "--model", backbones["bert"]])
    bm25, dense = map(json.loads, capsys.readouterr().out.splitlines())
    assert bm25 == {"retriever": "BM25", "NDCG@10": 1, "Recall@1": 1, "Recall@10": 1}
    assert dense["Recall@10"] == 1 and 0 < dense["NDCG@10"] <= 1
