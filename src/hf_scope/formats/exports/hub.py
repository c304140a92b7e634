"""Push an exported folder to the Hub as a data set."""

from pathlib import Path

from huggingface_hub import HfApi, get_token
from huggingface_hub.utils import validate_repo_id

from hf_scope.formats.exports.output import exported_files


def check_push(repo: str) -> None:
    validate_repo_id(repo)
    if not get_token():
        raise ValueError("--push-to-hub needs a token: run 'hf auth login', or set HF_TOKEN")


def push(folder: Path, repo: str, public: bool) -> str:
    """Only the export's own files leave the machine. Gives the data set's address."""
    api = HfApi()
    try:
        url = api.create_repo(repo, repo_type="dataset", private=not public, exist_ok=True)
        api.upload_folder(
            repo_id=url.repo_id,
            repo_type="dataset",
            folder_path=folder,
            allow_patterns=exported_files(folder),
            commit_message="Export pairs from hf-scope",
        )
    except Exception as error:  # The errors of its HTTP client share no base class with its own.
        raise OSError(f"{folder} is written, but the push to {repo} failed: {error}") from error
    return str(url)
