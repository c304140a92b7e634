"""Conversations in JSON Lines, as chat templates take them."""

from collections.abc import Iterator

from hf_scope.formats.exports import FORMAT_VERSION
from hf_scope.formats.exports.output import json_lines
from hf_scope.formats.exports.passages import origin
from hf_scope.text.records import Pair

NO_ANSWER = "The passage does not say."


def chat_text(pairs: list[Pair]) -> Iterator[str]:
    return json_lines(
        {"messages": _messages(pair), "format_version": FORMAT_VERSION, "id": pair.id}
        | origin(pair)
        for pair in pairs
    )


def _messages(pair: Pair) -> list[dict[str, str]]:
    prompt = f"Answer from the passage.\n\nPassage: {pair.context}\n\nQuestion: {pair.question}"
    answer = next(iter(pair.answers["text"]), NO_ANSWER)
    return [{"role": "user", "content": prompt}, {"role": "assistant", "content": answer}]
