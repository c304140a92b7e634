import json
import os
import signal
import sys

import pytest
import ray.cloudpickle

from hf_scope.harvest.cluster import ray_map
from hf_scope.harvest.finding import Finder
from hf_scope.text.passages import split_passages


class Mortal(Finder):
    """The first worker to meet the tenth text is killed."""

    def __init__(self, model, grave):
        super().__init__(model, "cpu", "torch", 8, {})
        self.grave = grave

    def __call__(self, passages):
        if "Mill 9 " in passages[0].text and not self.grave.exists():
            self.grave.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if "Unreadable" in passages[0].text:
            raise ValueError("one clear line")
        return super().__call__(passages)


def test_two_workers_equal_one_process_though_one_is_killed(model_folder, tmp_path):
    ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
    texts = [f"Mill {n} opened in {1900 + n}." for n in range(24)]
    units = [list(split_passages(text)) for text in (*texts, "Unreadable")]
    grave = tmp_path / "grave"
    with ray_map(lambda: Mortal(model_folder, grave), None, 2, gpu=False) as work:
        results = work(units)
        sharded = [next(results) for _ in texts]
        with pytest.raises(ValueError, match=r"^one clear line$"):
            next(results)
    assert grave.exists()
    assert sharded == list(map(Mortal(model_folder, grave), units[:-1]))


def test_a_harvest_on_ray_equals_one_process(cli, tmp_path):
    """With the shipped models, on the fast back end."""
    texts = ["Orla Venn founded the Korrin mill in 1910.", "The Skarn ferry carries 90 cars."] * 3
    rows = tmp_path / "rows.jsonl"
    rows.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    words = ("harvest", rows, "--backend", "int8")
    _, alone, _ = cli(*words)
    status, sharded, messages = cli(*words, "--ray", "--workers", 2)
    assert (status, "back end: int8 on Ray" in messages) == (0, True)
    assert sharded == alone != ""
