"""Sentences, for the parts that need no parse."""

from bisect import bisect_right
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from hf_scope.text.cleaning import PARAGRAPH_BREAK
from hf_scope.text.parser_model import DEFAULT_PARSER, locate_parser
from hf_scope.text.passages import split_passages

if TYPE_CHECKING:
    from spacy.language import Language

Sentences = tuple[tuple[int, int], ...]


@cache
def _splitter() -> "Language":
    import spacy

    unused = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer", "ner"]
    nlp = spacy.load(locate_parser(DEFAULT_PARSER), exclude=unused)
    nlp.enable_pipe("senter")
    return nlp


@lru_cache(maxsize=64)
def split_sentences(text: str) -> Sentences:
    """The `(start, end)` of each sentence. A blank line ends one; a wrapped line does not."""
    found = []
    for passage in split_passages(text):
        at = 0
        for paragraph in _splitter().pipe(passage.text.split(PARAGRAPH_BREAK)):
            # The splitter sometimes cuts inside a run of characters, as in "Anti|-inflammatory".
            firsts = [s.start for s in paragraph.sents if not s.start or s[0].nbor(-1).whitespace_]
            for first, stop in pairwise([*firsts, len(paragraph)]):
                sentence = paragraph[first:stop]
                start, end = at + sentence.start_char, at + sentence.end_char
                found.append((int(passage.starts[start]), int(passage.ends[end - 1])))
            at += len(paragraph.text) + 1
    return tuple(found)


def sentence_at(sentences: Sentences, offset: int) -> int:
    """The index of the sentence that holds `offset`, or of the last one before it."""
    return max(bisect_right(sentences, offset, key=lambda sentence: sentence[0]) - 1, 0)
