import io
import stat
import sys
import zipfile

import huggingface_hub.constants
import pytest

from hf_scope.text import parser_model
from support.servers import serve

INNER = "en_core_web_sm/en_core_web_sm-3.8.0"


@pytest.fixture(autouse=True)
def fresh_machine(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", tmp_path / "assets")
    monkeypatch.setattr("spacy.util.is_package", lambda name: False)
    monkeypatch.setenv("PATH", str(tmp_path))


def locate(monkeypatch, status, content=b""):
    with serve(lambda *request: (status, content, {})) as url:
        monkeypatch.setattr(parser_model, "RELEASES", url)
        return parser_model.locate_parser("en_core_web_sm")


def test_the_release_is_fetched_once(monkeypatch):
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(f"{INNER}/config.cfg", "from the release")
    folder = locate(monkeypatch, 200, wheel.getvalue())
    assert (folder / "config.cfg").read_text() == "from the release"
    assert locate(monkeypatch, 404) == folder


def test_conda_is_next(monkeypatch, tmp_path):
    client = tmp_path / "micromamba"
    client.write_text(
        f"#!{sys.executable}\nimport pathlib, sys\n"
        f"folder = pathlib.Path(sys.argv[sys.argv.index('--prefix') + 1], '{INNER}')\n"
        "folder.mkdir(parents=True)\n(folder / 'config.cfg').write_text(sys.argv[-1])\n"
    )
    client.chmod(stat.S_IRWXU)
    assert (
        locate(monkeypatch, 404) / "config.cfg"
    ).read_text() == "spacy-model-en_core_web_sm=3.8.0"


def test_failing_all_the_error_gives_the_command(monkeypatch):
    with pytest.raises(OSError, match="python -m spacy download en_core_web_sm"):
        locate(monkeypatch, 404)


def test_an_installed_package_comes_first(monkeypatch):
    monkeypatch.setattr("spacy.util.is_package", lambda name: True)
    assert locate(monkeypatch, 404) == "en_core_web_sm"


def test_no_other_parser_is_fetched():
    with pytest.raises(OSError, match="spacy download de_core_news_sm"):
        parser_model.locate_parser("de_core_news_sm")
