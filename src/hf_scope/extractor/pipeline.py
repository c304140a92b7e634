"""The `answer-extraction` pipeline."""

from collections.abc import Iterator
from typing import Any

import torch
from transformers import Pipeline

from hf_scope.extractor.decoding import Decoding
from hf_scope.extractor.inference import Extractor
from hf_scope.extractor.modeling import ScopeModel
from hf_scope.extractor.processing import ScopeProcessor

class AnswerExtractionPipeline(Pipeline):
    pass
