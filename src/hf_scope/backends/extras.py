"""Optional packages, imported on use."""

import importlib
from types import ModuleType


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs {module.partition('.')[0]}, from the '{extra}' extra; "
            f'in the hf-scope folder run: pip install ".[{extra}]"'
        ) from error
