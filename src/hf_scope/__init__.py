from transformers import AutoConfig, AutoModel, AutoProcessor
from hf_scope.extractor.configuration import ScopeConfig
from hf_scope.extractor.modeling import ScopeModel
from hf_scope.extractor.processing import ScopeProcessor
AutoConfig.register("scope", ScopeConfig)
AutoModel.register(ScopeConfig, ScopeModel)
