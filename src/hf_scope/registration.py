"""Make the model, the pipeline and the metrics known to transformers and evaluate."""

import hashlib
import logging
import os
from importlib.resources import files
from pathlib import Path

from transformers import AutoConfig, AutoModel, AutoProcessor
from transformers.pipelines import PIPELINE_REGISTRY
from transformers.utils import HF_MODULES_CACHE

from hf_scope.extractor.configuration import ScopeConfig
from hf_scope.extractor.modeling import ScopeModel
from hf_scope.extractor.pipeline import AnswerExtractionPipeline
from hf_scope.extractor.processing import ScopeProcessor

logger = logging.getLogger(__name__)

METRICS = ("answer_span", "question_worthy")


def register() -> None:
    AutoConfig.register(ScopeConfig.model_type, ScopeConfig, exist_ok=True)
    AutoModel.register(ScopeConfig, ScopeModel, exist_ok=True)
    AutoProcessor.register(ScopeConfig, ScopeProcessor, exist_ok=True)
    PIPELINE_REGISTRY.register_pipeline(
        "answer-extraction", AnswerExtractionPipeline, pt_model=AutoModel, type="text"
    )
    try:
        for name in METRICS:
            _register_metric(name)
    except OSError as error:
        logger.warning("evaluate.load will find hf-scope's metrics only by path: %s", error)


def _register_metric(name: str) -> None:
    """evaluate has no registry. For a bare name it takes the newest script in this cache."""
    script = (files("hf_scope.metrics") / name / f"{name}.py").read_bytes()
    versions = Path(HF_MODULES_CACHE, "evaluate_modules", "metrics", f"evaluate-metric--{name}")
    target = versions / hashlib.sha256(script).hexdigest() / f"{name}.py"
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_suffix(f".{os.getpid()}")
        partial.write_bytes(script)
        partial.replace(target)
    elif target != max(versions.glob(f"*/{name}.py"), key=lambda path: path.stat().st_mtime):
        target.touch()
