import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from hf_scope.backends.cache import cached_folder
from hf_scope.pretrained import checkpoints
from hf_scope.pretrained.packing import pack, unpack
from support.processes import python


@pytest.mark.parametrize("rank", [None, 2])
def test_packed_weights_come_back_within_rounding(rank):
    torch.manual_seed(0)
    backbone = {name: torch.randn(32, 48) for name in ("frozen", "tuned")}
    change = 0.01 * torch.randn(32, 2) @ torch.randn(2, 48)
    trained = backbone | {
        "tuned": backbone["tuned"] + change,
        "head": change,
        "bias": torch.randn(5),
    }
    packed = pack(trained, backbone, rank)
    assert not any(key.startswith("frozen") for key in packed)
    assert ("tuned.left" in packed) == bool(rank)
    restored = unpack(packed, backbone, list(trained))
    torch.testing.assert_close(restored, trained, atol=0.02 * change.abs().max().item(), rtol=0)


def test_a_change_of_higher_rank_is_refused():
    with pytest.raises(ValueError, match="rank above 2"):
        pack({"tuned": torch.eye(16)}, {"tuned": torch.zeros(16, 16)}, rank=2)


def test_another_backbone_is_refused(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"other weights")
    manifest = json.loads((checkpoints.WEIGHTS / "small" / "manifest.json").read_text())
    with pytest.raises(OSError, match=r"is not the .* that these weights were trained on"):
        checkpoints.backbone_weights(tmp_path, manifest)


def test_a_cached_folder_is_built_once_and_whole(monkeypatch, tmp_path):
    monkeypatch.setattr("hf_scope.backends.cache.cached_assets_path", lambda *a, **k: tmp_path)
    builds = []

    def build(folder):
        builds.append(folder)
        (folder / f"part{len(builds)}").touch()
        if len(builds) == 1:
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        cached_folder("models", "key", build)
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(lambda _: cached_folder("models", "key", build), range(4)))
    assert (len(builds), [path.name for path in folder.iterdir()]) == (2, ["part2"])


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(ValueError, match=r"there are .*small"):
        checkpoints.checkpoint("large")


def test_a_first_run_without_a_network_is_one_line(tmp_path):
    env = {"HF_HUB_CACHE": tmp_path, "HF_ASSETS_CACHE": tmp_path, "HF_HUB_OFFLINE": 1}
    done = python("-m", "hf_scope_cli", "extract", env=env, input="A text.", status=2)
    assert "Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].endswith("a model's first use needs a network")
