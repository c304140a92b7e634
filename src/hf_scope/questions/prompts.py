"""The input of a sequence-to-sequence generator: a marked answer in its surroundings."""

import re
from dataclasses import dataclass
from functools import lru_cache
from string import Formatter
from typing import Any

from anyascii import anyascii

from hf_scope.questions.protocols import Answer
from hf_scope.text.cleaning import one_line
from hf_scope.text.sentences import sentence_at, split_sentences

_REFERS_BACK = re.compile(r"\b(he|she|it|they|his|her|its|their|them|him|this|these)\b", re.I)
_CHARS_PER_TOKEN = 12  # Generous: only saves tokenizing text that could never fit.


@dataclass(frozen=True)
class PromptFormat:
    """`template` may use {answer}, {title}, {before} and {after}; the last two are windowed.

    With `whole_context` they hold as much of the context as fits `max_tokens`. Without it they
    hold the answer's sentence and the one before, or two where a pronoun may point back.
    """

    template: str
    whole_context: bool
    max_tokens: int


# The format of the paper's generator, and of most others on the Hub.
HIGHLIGHT = PromptFormat("generate question: {before} <hl> {answer} <hl> {after}", True, 512)


def surroundings(answer: Answer, whole_context: bool = False) -> tuple[str, str]:
    """The text before and after the answer that a generator is shown."""
    context = answer.context
    start, end = 0, len(context)
    if not whole_context and (sentences := split_sentences(context)):
        first = sentence_at(sentences, answer.start)
        end = max(sentences[sentence_at(sentences, answer.end - 1)][1], answer.end)
        back = 2 if _REFERS_BACK.search(context, sentences[first][0], end) else 1
        start = min(sentences[max(first - back, 0)][0], answer.start)
    return context[start : answer.start], context[answer.end : end]


class PromptEncoder:
    """Tokenizes the template and the user's text apart, so that text can never be a marker."""

    def __init__(self, tokenizer: Any, prompt: PromptFormat) -> None:
        self.tokenizer, self.prompt = tokenizer, prompt
        self._parts = [
            (tokenizer.encode(literal.strip(), add_special_tokens=False), field)
            for literal, field, _, _ in Formatter().parse(prompt.template)
        ]
        self._reserved = set(tokenizer.all_special_ids) | set(tokenizer.added_tokens_decoder)
        self._spell = lru_cache(maxsize=4096)(self._spell_character)

    def encode(self, answer: Answer) -> list[int]:
        limit = self.prompt.max_tokens
        before, after = surroundings(answer, self.prompt.whole_context)
        reach = limit * _CHARS_PER_TOKEN
        marked = self.text_ids(answer.text)
        if len(marked) > limit // 3:  # The question depends on where an answer starts and ends.
            marked = marked[: limit // 6] + marked[-(limit // 6) :]
        fields = {"answer": marked, "title": self.text_ids(answer.title or "")[: limit // 8]}
        frame = self.tokenizer.num_special_tokens_to_add()
        room = (
            limit - frame - sum(len(ids) + len(fields.get(f or "", ())) for ids, f in self._parts)
        )
        left, right = self.text_ids(before[-reach:]), self.text_ids(after[:reach])
        fields["after"] = right[: max(room // 3, room - len(left))]
        fields["before"] = left[max(len(left) - (room - len(fields["after"])), 0) :]
        ids = [id for literal, field in self._parts for id in literal + fields.get(field or "", [])]
        empty: list[int] = self.tokenizer.encode("")
        return empty[:-1] + ids + empty[-1:]

    def text_ids(self, text: str) -> list[int]:
        ids = self.tokenizer.encode(
            self.spell(one_line(text)),
            add_special_tokens=False,
            split_special_tokens=True,
            verbose=False,
        )
        return [self.tokenizer.unk_token_id if id in self._reserved else id for id in ids]

    def spell(self, text: str) -> str:
        """Characters that the tokenizer lacks, in ASCII: T5 could not copy "Łąka", but "Laka"."""
        return text if text.isascii() else "".join(map(self._spell, text))

    def restore_spelling(self, question: str, answer: Answer) -> str:
        """Give words copied from the text the letters that `spell` took from them."""
        source = one_line(" ".join((*surroundings(answer), answer.title or "")))
        words = set(re.findall(r"\w+", source))
        originals = {self.spell(word): word for word in sorted(words)}
        return re.sub(
            r"\w+", lambda m: m[0] if m[0] in words else originals.get(m[0], m[0]), question
        )

    def _spell_character(self, character: str) -> str:
        ids = self.tokenizer.encode(character, add_special_tokens=False)
        return anyascii(character) if self.tokenizer.unk_token_id in ids else character
