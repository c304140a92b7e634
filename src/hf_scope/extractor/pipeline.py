"""The `answer-extraction` pipeline."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from transformers import Pipeline

from hf_scope.extractor.decoding import to_spans
from hf_scope.extractor.inference import BATCH_SIZE, Extractor, decode
from hf_scope.extractor.modeling import ScopeModel
from hf_scope.extractor.processing import ScopeProcessor
from hf_scope.text.records import Span

_OPTIONS = ("threshold", "top_k", "allow_overlap")


class AnswerExtractionPipeline(Pipeline):
    """Finds the spans worth asking about, in text of any length.

    A text gives a list of `{"text", "start", "end", "score"}` in order of place; a list of texts
    gives a list of those; a data set or generator gives an iterator. A text may also be a row
    with `text` or `context`.

    Options, here or in the call: `threshold` (default: the model's), `top_k` (of the spans above
    the threshold), `allow_overlap` (default: False) and `batch_size` (in windows).
    """

    _load_processor = None  # Optional, so that another kind of model gets the error below.
    _load_tokenizer = _load_image_processor = _load_video_processor = False
    _load_feature_extractor = False

    def __init__(self, model: ScopeModel, **kwargs: Any) -> None:
        if not isinstance(model, ScopeModel):
            raise ValueError(f"{model.name_or_path} is not a SCOPE model")
        if not isinstance(kwargs.get("processor"), ScopeProcessor):
            raise ValueError("no ScopeProcessor was saved with the model: pass one as processor=")
        super().__init__(model, **kwargs)
        self.extractor = Extractor(model, kwargs["processor"])

    def __call__(self, inputs: Any, *, batch_size: int | None = None, **options: Any) -> Any:
        if isinstance(inputs, str | bytes | Mapping) or not (
            isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")
        ):
            return self([inputs], batch_size=batch_size, **options)[0]
        options.pop("num_workers", None)  # Texts are parsed in this process.
        options = self._postprocess_params | self._sanitize_parameters(**options)[2]
        results = self.extractor.extract(
            map(_text, inputs),
            self.extractor.decoding(**options),
            batch_size or self._batch_size or BATCH_SIZE,
        )
        return list(results) if isinstance(inputs, Sequence) else results

    def save_pretrained(self, save_directory: Any, **kwargs: Any) -> None:
        """The stock method leaves out the processor, and saves a folder that needs remote code."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], ...]:
        if unknown := set(options) - set(_OPTIONS):
            raise TypeError(f"unknown option {min(unknown)}; there are {', '.join(_OPTIONS)}")
        return {}, {}, options

    # transformers' three steps, for one text. Calls go round them to batch across texts.

    def preprocess(self, input_: Any) -> dict[str, Any]:
        text = _text(input_)
        return {"text": text, "windows": self.processor.encode_texts([text])[0]}

    def _forward(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return inputs | {"logits": self.extractor.logits(inputs["windows"])}

    def postprocess(self, outputs: dict[str, Any], **options: Any) -> list[Span]:
        found = decode(outputs["windows"], outputs["logits"], self.extractor.decoding(**options))
        return to_spans(outputs["text"], found)


def _text(item: Any) -> str:
    text = item.get("text", item.get("context")) if isinstance(item, Mapping) else item
    if not isinstance(text, str):
        raise ValueError(f"expected a text, or a row with 'text' or 'context'; got {item!r:.80}")
    return text
