"""How much of a question is worded as its context is. Words are compared in lower case."""

import math
import re
import sys
from collections import Counter
from functools import lru_cache

_ORDERS = (1, 2, 3)
_Grams = tuple[Counter[tuple[str, ...]], ...]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def bleu_overlap(question: str, context: str) -> float:
    """BLEU-3 of the question against its context, as NLTK's unsmoothed `sentence_bleu` has it.

    The brevity penalty is exp(1 - context / question), in words, so values are tiny and follow
    the two lengths. They serve only to rank.
    """
    asked, given = _grams(question), _grams(context)
    matches = _matches(asked, given)
    if not matches[0]:
        return 0.0
    # NLTK counts an order without a match as the least float, so such questions still rank.
    precisions = [
        match / own.total() if match else sys.float_info.min
        for match, own in zip(matches, asked, strict=True)
    ]
    penalty = math.exp(min(1 - given[0].total() / asked[0].total(), 0))
    return penalty * math.exp(math.fsum(map(math.log, precisions)) / len(_ORDERS))


def copied_share(question: str, context: str) -> float:
    """The share, 0 to 1, of the question's runs of one to three words that the context holds."""
    asked = _grams(question)
    total = sum(own.total() for own in asked)
    return sum(_matches(asked, _grams(context))) / total if total else 0.0


def _matches(asked: _Grams, given: _Grams) -> list[int]:
    return [(ours & theirs).total() for ours, theirs in zip(asked, given, strict=True)]


@lru_cache(maxsize=16)  # A context's questions come together.
def _grams(text: str) -> _Grams:
    own = words(text)
    return tuple(Counter(zip(*(own[i:] for i in range(n)), strict=False)) for n in _ORDERS)
