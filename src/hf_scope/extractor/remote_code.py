"""Let a saved folder load with `trust_remote_code=True` in a process that has not imported us.

transformers would copy our source files into the folder, which fails for a package with
sub-packages. The folder gets one line that imports the installed package instead.
"""

from pathlib import Path
from typing import Any

_MODULE = "modeling_scope"
_SHIM = '''"""Loads SCOPE from the installed hf-scope package."""

from hf_scope import AnswerExtractionPipeline, ScopeConfig, ScopeModel, ScopeProcessor  # noqa: F401
'''


class RemoteCodeShim:
    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Do nothing: transformers calls this on remote code so as to copy its files on saving."""


def model_auto_map() -> dict[str, str]:
    return {"AutoConfig": f"{_MODULE}.ScopeConfig", "AutoModel": f"{_MODULE}.ScopeModel"}


def processor_auto_map() -> dict[str, str]:
    return {"AutoProcessor": f"{_MODULE}.ScopeProcessor"}


def write_shim(folder: str | Path) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, f"{_MODULE}.py").write_text(_SHIM, encoding="utf-8")
