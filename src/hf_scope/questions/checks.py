"""Judge a question by its words alone."""

import re
import string
from collections import Counter

_PUNCTUATION = str.maketrans("", "", string.punctuation + "“”‘’")
_ARTICLES = frozenset(("a", "an", "the"))
_PRONOUN = re.compile(r"\b(he|she|him|his|her|they|them|their|its?|we|our)\b", re.I)
_DUMMY_IT = re.compile(r"\bit (take|took|cost|mean|called|possible|necessary|important)\b", re.I)
_POINTER = re.compile(
    r"\b(this|these|those|here)\b|\bthat (year|day|time|period)\b|\bthe (latter|former)\W*$"
    r"|\b(the|given) (passage|text|paragraph|article|author|speaker|above)\b|\bmentioned\b",
    re.I,
)
_POSSESSIVE = ("his", "her", "its", "their")
_NO_OWNER = re.compile(
    r"\b((what|which|how many|how) (?!d[oi])\w+|wh\w+|how|is|are|was|were|do|does|did|ha[sd]|have"
    r"|the|an?|of|in|on|at|to|for|by|with|from)\b",
    re.I,
)
_NAME = re.compile(r"(?<=[\s\"“(])[A-Z]\w*")
_DEFINITE = re.compile(r"\bthe\b", re.I)


def answer_words(text: str) -> list[str]:
    """As SQuAD's scorer has them: lower case, without punctuation and articles."""
    return [word for word in text.lower().translate(_PUNCTUATION).split() if word not in _ARTICLES]


def token_f1(first: str, second: str) -> float:
    """SQuAD's F1 between two answers."""
    ours, theirs = Counter(answer_words(first)), Counter(answer_words(second))
    if not ours or not theirs:
        return float(ours == theirs)
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def contains_answer(question: str, answer: str) -> bool:
    asked, wanted = (
        " ".join(word for word in re.findall(r"\w+", text.lower()) if word not in _ARTICLES)
        for text in (question, answer)
    )
    return bool(wanted) and f" {wanted} " in f" {asked} "


def needs_context(question: str) -> bool:
    """Whether the question points at something that only its passage names.

    It does with "this" or "the passage", with a pronoun that has nothing to stand for, and with a
    "the ..." when it is short and names nothing at all.
    """
    name = _NAME.search(question)
    pronoun = _PRONOUN.search(_DUMMY_IT.sub(lambda match: " " * len(match[0]), question))
    if _POINTER.search(question) or (pronoun and not _has_antecedent(pronoun, question)):
        return True
    return not name and len(question.split()) <= 8 and bool(_DEFINITE.search(question))


def _has_antecedent(pronoun: re.Match[str], question: str) -> bool:
    """A name; or, for a possessive, two words that may be its owner and a verb."""
    before = question[: pronoun.start()]
    is_owned = pronoun[0].lower() in _POSSESSIVE and len(_NO_OWNER.sub("", before).split()) >= 2
    return is_owned or bool(_NAME.search(before))
