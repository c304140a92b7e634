"""ROUGE of the three most salient sentences of held-out articles, and how much is position."""

import random
from statistics import fmean

import numpy as np
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import spearmanr

from benchmarks.common import arguments, record
from benchmarks.news import Article, read_articles
from hf_scope.backends.devices import resolve_device, resolve_dtype
from hf_scope.questions.salience import SalienceModel


def rouge(articles: list[Article], picks: list[list[int]]) -> dict[str, float]:
    scorer = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True)
    scores = [
        scorer.score(article.highlights, "\n".join(article.sentences[i] for i in sorted(own)))
        for article, own in zip(articles, picks, strict=True)
    ]
    return {name: 100 * fmean(score[name].fmeasure for score in scores) for name in scores[0]}


def main() -> None:
    args = arguments(__doc__).parse_args()
    articles = read_articles(args.data, "test")
    device = resolve_device()
    model = SalienceModel("salience", device, resolve_dtype("auto", device))
    chance = random.Random(0)
    places = [range(len(article.sentences)) for article in articles]
    scores = model.score([article.sentences for article in articles])
    best = [np.argsort(own)[::-1][:3].tolist() for own in scores]

    flat, position = np.concatenate(scores), np.concatenate(places)
    by_position = np.bincount(position, flat) / np.bincount(position)
    result = {
        "articles": len(articles),
        "model": rouge(articles, best),
        "first three": rouge(articles, [list(own[:3]) for own in places]),
        "random three": rouge(articles, [chance.sample(own, min(3, len(own))) for own in places]),
        "picks among the first three": fmean(index < 3 for own in best for index in own),
        "variance explained by position": float(by_position[position].var() / flat.var()),
        "spearman with position": float(spearmanr(flat, position).statistic),
    }
    record("salience", result)


if __name__ == "__main__":
    main()
