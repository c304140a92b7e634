"""Extraction as units of work, so that it resumes and runs on Ray as a harvest does."""

from typing import Any

from hf_scope.backends.engines import engine_name
from hf_scope.extractor.decoding import Candidate
from hf_scope.harvest.pieces import digest
from hf_scope.pretrained.loading import load_extractor
from hf_scope.text.passages import Passage


class Finder:
    """Maps a block of passages to the spans of each."""

    def __init__(
        self, model: str, device: str, backend: str, batch_size: int, decoding: dict[str, Any]
    ) -> None:
        self._extractor = load_extractor(model, device, backend)
        self._decoding, self._batch_size = self._extractor.decoding(**decoding), batch_size

    def engines(self) -> str:
        return engine_name(self._extractor.model)

    def __call__(self, passages: list[Passage]) -> list[list[Candidate]]:
        return self._extractor.find(passages, self._decoding, self._batch_size)


def block_key(passages: list[Passage]) -> str:
    return digest([(p.text, p.start, p.end, int(p.starts.sum())) for p in passages])
