"""Score BM25 and a sentence-transformers model on a folder from `--format beir`.

pip install beir bm25s sentence-transformers
python examples/score_retrieval.py FOLDER [--model NAME] [--split test]
"""

import argparse
import json

import bm25s
from beir.datasets.data_loader import GenericDataLoader
from beir.retrieval.evaluation import EvaluateRetrieval
from sentence_transformers import SentenceTransformer, util

DEPTH = 10

# For each question, the best chunks by their place in the corpus, with their scores.
Ranking = list[dict[int, float]]


def rank_by_words(questions: list[str], chunks: list[str]) -> Ranking:
    index = bm25s.BM25()
    index.index(bm25s.tokenize(chunks, show_progress=False), show_progress=False)
    words = bm25s.tokenize(questions, return_ids=False, show_progress=False)
    places, scores = index.retrieve(words, k=min(DEPTH, len(chunks)), show_progress=False)
    rows = zip(places.tolist(), scores.tolist(), strict=True)
    return [dict(zip(*row, strict=True)) for row in rows]


def rank_by_meaning(questions: list[str], chunks: list[str], name: str) -> Ranking:
    model = SentenceTransformer(name)
    vectors = model.encode_query(questions), model.encode_document(chunks)
    hits = util.semantic_search(*vectors, top_k=DEPTH)
    return [{int(hit["corpus_id"]): hit["score"] for hit in row} for row in hits]


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--split", default="test", choices=["train", "dev", "test"])
    args = parser.parse_args(argv)

    corpus, queries, qrels = GenericDataLoader(args.folder).load(args.split)
    ids, questions = list(corpus), list(queries.values())
    chunks = [f"{chunk['title']} {chunk['text']}".strip() for chunk in corpus.values()]
    rankings = {
        "BM25": rank_by_words(questions, chunks),
        args.model: rank_by_meaning(questions, chunks, args.model),
    }
    for name, ranking in rankings.items():
        run = {
            query: {ids[place]: score for place, score in hits.items()}
            for query, hits in zip(queries, ranking, strict=True)
        }
        ndcg, _, recall, _ = EvaluateRetrieval.evaluate(qrels, run, [1, DEPTH])
        print(json.dumps({"retriever": name, f"NDCG@{DEPTH}": ndcg[f"NDCG@{DEPTH}"], **recall}))


if __name__ == "__main__":
    main()
