import json
import os
import tempfile

# Before any library reads them. Models and the parser stay in the user's cache.
_scratch = tempfile.TemporaryDirectory(prefix="hf-scope-tests-")
os.environ["HF_DATASETS_CACHE"] = f"{_scratch.name}/datasets"
os.environ["HF_MODULES_CACHE"] = f"{_scratch.name}/modules"
os.environ["HF_SCOPE_BACKEND"] = "torch"  # Tests of the other back end ask for it by name.
os.environ["TOKENIZERS_PARALLELISM"] = "false"
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"

import hypothesis  # noqa: E402
import pytest  # noqa: E402
from transformers import pipeline  # noqa: E402

from hf_scope_cli.main import main  # noqa: E402
from support import tiny  # noqa: E402

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def backbones(tmp_path_factory):
    root = tmp_path_factory.mktemp("backbones")
    return {shape: tiny.save_backbone(shape, root / shape) for shape in tiny.SHAPES}


@pytest.fixture(scope="session")
def model_folder(backbones, tmp_path_factory):
    """An untrained extractor with a byte-level tokenizer, whose threshold lets every span pass."""
    folder = tmp_path_factory.mktemp("model")
    for part in tiny.extractor(backbones["roberta"], threshold=0.0):
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def extract(model_folder):
    return pipeline("answer-extraction", model=model_folder, device="cpu")


@pytest.fixture
def rows_file(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in tiny.labeled_rows(20)))
    return path


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and gives its status, output and messages."""

    def run(*words):
        capsys.readouterr()
        status = main(list(map(str, words)))
        return (status, *capsys.readouterr())

    return run
