"""The generator, reader and salience model: loaded by name, and held to their protocols."""

import re
from collections.abc import Sequence
from os import PathLike
from typing import Any

from hf_scope.backends.engines import choose_hardware
from hf_scope.pretrained.checkpoints import full_name
from hf_scope.questions.generator import Seq2SeqGenerator
from hf_scope.questions.protocols import (
    Answer,
    QuestionGenerator,
    QuestionReader,
    Reading,
    SalienceScorer,
)
from hf_scope.questions.reader import ExtractiveReader
from hf_scope.questions.salience import SalienceModel
from hf_scope.questions.server_generator import ServerGenerator
from hf_scope.text.sentences import sentence_at, split_sentences

DEFAULT_READER = "deepset/roberta-base-squad2"
PAPER_GENERATOR = "valhalla/t5-base-qg-hl"
PAPER_READER, PAPER_READER_TEMPERATURE = "deepset/roberta-large-squad2", 1.5
_SERVER = re.compile(r"openai:(?P<model>.+?)(?:@(?P<url>https?://.+))?")

Name = str | PathLike[str]


class Parts:
    """Each part is None (the default), "paper", a Hub id, a folder, or the user's own object."""

    def __init__(
        self,
        generator: Name | QuestionGenerator | None = None,
        reader: Name | QuestionReader | None = None,
        salience: Name | SalienceScorer | None = None,
        *,
        device: str = "auto",
        precision: str = "auto",
        backend: str = "auto",
        temperature: float = 0.0,
        seed: int = 0,
    ) -> None:
        hardware = choose_hardware(device, precision, backend)

        def load_generator(name: str) -> QuestionGenerator:
            if server := _SERVER.fullmatch(name):
                return ServerGenerator(*server.groups(), temperature=temperature, seed=seed)
            name = PAPER_GENERATOR if name == "paper" else name
            return Seq2SeqGenerator(name, *hardware, temperature)

        self.generator: QuestionGenerator = _part(
            generator or "generator", load_generator, QuestionGenerator, "generate"
        )
        self.reader = load_reader(reader, device=device, precision=precision, backend=backend)
        self.salience: SalienceScorer = _part(
            salience or "salience", lambda n: SalienceModel(n, *hardware), SalienceScorer, "score"
        )

    def names(self) -> dict[str, str]:
        parts = {"generator": self.generator, "reader": self.reader, "salience": self.salience}
        return {
            role: full_name(str(getattr(p, "name", type(p).__name__))) for role, p in parts.items()
        }

    def ask(self, answers: Sequence[Answer], count: int) -> list[list[str]]:
        """Up to `count` distinct questions for each answer."""
        replies = self.generator.generate(answers, count) if answers else []
        if len(replies) != len(answers) or any(isinstance(reply, str) for reply in replies):
            raise ValueError("the generator must return a list of questions for each answer")
        return [list(dict.fromkeys(filter(str.strip, reply)))[:count] for reply in replies]

    def read(self, questions: Sequence[str], context: str) -> dict[str, Reading]:
        """The reading of each distinct question."""
        distinct = list(dict.fromkeys(questions))
        readings = self.reader.read(distinct, [context] * len(distinct)) if distinct else []
        if len(readings) != len(distinct) or not all(_is_reading(r, context) for r in readings):
            raise ValueError(
                "the reader must return for each question 'answer' (offsets or None), and "
                "'start_probs' and 'end_probs' with an entry for each character of the context"
            )
        return dict(zip(distinct, readings, strict=True))

    def worthiness(self, context: str, offsets: Sequence[int]) -> list[float]:
        """Eq. 12: the salience of the sentence that holds each offset."""
        if not offsets:
            return []
        sentences = split_sentences(context) or ((0, len(context)),)
        replies = self.salience.score([[context[start:end] for start, end in sentences]])
        if [len(reply) for reply in replies] != [len(sentences)]:
            raise ValueError("the salience model must return a probability for each sentence")
        return [float(replies[0][sentence_at(sentences, offset)]) for offset in offsets]


def load_reader(
    reader: Name | QuestionReader | None = None,
    *,
    device: str = "auto",
    precision: str = "auto",
    backend: str = "auto",
) -> QuestionReader:
    hardware = choose_hardware(device, precision, backend)

    def load(name: str) -> QuestionReader:
        if name == "paper":
            return ExtractiveReader(PAPER_READER, *hardware, PAPER_READER_TEMPERATURE)
        return ExtractiveReader(name, *hardware)

    loaded: QuestionReader = _part(reader or DEFAULT_READER, load, QuestionReader, "read")
    return loaded


def _part(given: Any, load: Any, protocol: Any, method: str) -> Any:
    if isinstance(given, str | PathLike):
        return load(str(given))
    if not isinstance(given, protocol):
        raise ValueError(
            f"a {protocol.__name__} is a model's name or an object with the method '{method}', "
            f"not {type(given).__name__}"
        )
    return given


def _is_reading(reading: Any, context: str) -> bool:
    if not isinstance(reading, dict) or not reading.keys() >= Reading.__required_keys__:
        return False
    answer = reading["answer"]
    in_context = answer is None or 0 <= answer[0] < answer[1] <= len(context)
    return in_context and len(reading["start_probs"]) == len(reading["end_probs"]) == len(context)
