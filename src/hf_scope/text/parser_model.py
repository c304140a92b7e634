"""Find spaCy's model, and fetch it on first use, since it cannot be a package requirement."""

import logging
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from urllib.request import urlopen

from hf_scope.backends.cache import cached_folder

logger = logging.getLogger(__name__)

DEFAULT_PARSER = "en_core_web_sm"
VERSION = "3.8.0"
RELEASES = "https://github.com/explosion/spacy-models/releases/download"


def locate_parser(name: str) -> str | Path:
    """What to hand to `spacy.load`: a folder, an installed package, or our cached copy.

    Only the default model is ever fetched, so a model's config cannot cause other downloads.
    """
    from spacy.util import is_package

    if is_package(name) or Path(name, "config.cfg").is_file():
        return name
    if name != DEFAULT_PARSER:
        raise OSError(f"the spaCy model {name} is missing; run: python -m spacy download {name}")
    return cached_folder("parsers", f"{name}-{VERSION}", _fetch)


def _fetch(target: Path) -> None:
    logger.info("Fetching the parser %s (13 MB, once)", DEFAULT_PARSER)
    sources: dict[str, Callable[[Path], None]] = {
        "its makers' release": _from_release,
        "conda-forge": _from_conda,
    }
    failures = []
    for source, download in sources.items():
        with tempfile.TemporaryDirectory() as scratch:
            try:
                download(Path(scratch))
                config = next(Path(scratch).rglob(f"{DEFAULT_PARSER}-{VERSION}/config.cfg"), None)
                if config is None:
                    raise OSError("the download holds no model")
            except (OSError, zipfile.BadZipFile, subprocess.SubprocessError) as error:
                failures.append(f"{source}: {error}")
                continue
            shutil.copytree(config.parent, target, dirs_exist_ok=True)
            return
    raise OSError(
        f"could not fetch the parser ({'; '.join(failures)}). "
        f"With a network, run: python -m spacy download {DEFAULT_PARSER}"
    )


def _from_release(scratch: Path) -> None:
    release = f"{DEFAULT_PARSER}-{VERSION}"
    wheel = scratch / "model.whl"
    with urlopen(f"{RELEASES}/{release}/{release}-py3-none-any.whl", timeout=30) as reply:
        wheel.write_bytes(reply.read())
    shutil.unpack_archive(wheel, scratch, "zip")


def _from_conda(scratch: Path) -> None:
    client = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if client is None:
        raise OSError("no micromamba, mamba or conda on PATH")
    command = [client, "create", "--yes", "--prefix", str(scratch / "env"), "--no-deps"]
    command += ["--override-channels", "--channel", "conda-forge"]
    command += [f"spacy-model-{DEFAULT_PARSER}={VERSION}"]
    if subprocess.run(command, capture_output=True, timeout=600).returncode:
        raise OSError(f"{Path(client).name} could not install it")
