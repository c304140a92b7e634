"""Turn text into question-answer data. Importing this registers the model, pipeline and metrics.

The names in `__all__` are public, and docs/reference.md describes them. All else is private.
"""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from hf_scope.audit.run import audit_dataset
from hf_scope.audit.transforms import qa_transform
from hf_scope.extractor.collator import ScopeCollator
from hf_scope.extractor.configuration import ScopeConfig
from hf_scope.extractor.losses import nnpu_loss
from hf_scope.extractor.modeling import ScopeModel
from hf_scope.extractor.pipeline import AnswerExtractionPipeline
from hf_scope.extractor.processing import ScopeProcessor
from hf_scope.formats.documents import read_documents
from hf_scope.harvest.harvester import Harvester
from hf_scope.pretrained.checkpoints import checkpoint
from hf_scope.questions.protocols import QuestionGenerator, QuestionReader, SalienceScorer
from hf_scope.registration import register
from hf_scope.text.records import Document, Pair
from hf_scope.training.metrics import span_metrics
from hf_scope.training.prior import estimate_prior

if TYPE_CHECKING:
    from datasets import DatasetDict

__version__ = version("hf-scope")
__all__ = [
    "AnswerExtractionPipeline",
    "Document",
    "Harvester",
    "Pair",
    "QuestionGenerator",
    "QuestionReader",
    "SalienceScorer",
    "ScopeCollator",
    "ScopeConfig",
    "ScopeModel",
    "ScopeProcessor",
    "audit_dataset",
    "checkpoint",
    "estimate_prior",
    "load_dataset",
    "nnpu_loss",
    "qa_transform",
    "read_documents",
    "span_metrics",
]


def load_dataset(name: str | Path, data_dir: str | Path | None = None) -> "DatasetDict":
    """Paragraphs with their answers: rows of `id`, `title`, `context` and `spans`.

    Args:
        name: "squad", "drop", an exported Parquet folder, or a file of your own, which becomes
            the split "train".
        data_dir: A folder with the official files, plain or gzipped, instead of a download.
    """
    from hf_scope import dataset_scripts  # Importing `datasets` takes a second.

    return dataset_scripts.load_dataset(name, data_dir)


register()
