import json
from pathlib import Path

from support.processes import python
from support.servers import Hub, serve

TEXT = "The mill was built in 1910."

WITHOUT_IMPORT = f"""
import json, sys
from transformers import AutoConfig, AutoModel, AutoProcessor, pipeline
folder, copy = sys.argv[1:]
assert "hf_scope" not in sys.modules
classes = AutoProcessor, AutoConfig, AutoModel
parts = [auto.from_pretrained(folder, trust_remote_code=True) for auto in classes]
for part in parts:
    part.save_pretrained(copy)
print(json.dumps([type(part).__name__ for part in parts]))
print(json.dumps(pipeline("answer-extraction", model=copy)({TEXT!r})))
"""

PUSH = f"""
import json, sys
import hf_scope
from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments, pipeline
folder, output = sys.argv[1:]
model, processor = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
processor.push_to_hub("team/parts")
model.push_to_hub("team/parts", tags=["mine"])
arguments = TrainingArguments(output, hub_model_id="team/trainer", use_cpu=True)
Trainer(model=model, args=arguments, processing_class=processor).push_to_hub()
pipelines = [pipeline("answer-extraction", model=name) for name in ("team/parts", "team/trainer")]
print(json.dumps([extract({TEXT!r}) for extract in pipelines]))
"""


def texts(spans):
    return [(span["text"], round(span["score"], 5)) for span in spans]


def test_a_fresh_process_loads_and_saves_with_remote_code(model_folder, extract, tmp_path):
    names, spans = python("-c", WITHOUT_IMPORT, model_folder, tmp_path).stdout.splitlines()
    assert json.loads(names) == ["ScopeProcessor", "ScopeConfig", "ScopeModel"]
    assert texts(json.loads(spans)) == texts(extract(TEXT))
    assert [path.name for path in tmp_path.glob("*.py")] == ["modeling_scope.py"]
    for name in ("config.json", "processor_config.json"):
        assert "modeling_scope.Scope" in json.dumps(
            json.loads((tmp_path / name).read_text())["auto_map"]
        )


def test_push_and_load_again(model_folder, extract, tmp_path):
    hub = Hub()
    with serve(hub) as url:
        env = {"HF_ENDPOINT": url, "HF_HUB_CACHE": tmp_path / "hub", "HF_TOKEN": "hf_test"}
        done = python(
            "-c", PUSH, model_folder, tmp_path / "run", env=env | {"HF_HUB_DISABLE_XET": 1}
        )
    assert list(map(texts, json.loads(done.stdout))) == [texts(extract(TEXT))] * 2
    for files in (hub.repos["team/parts"], hub.repos["team/trainer"]):
        assert {"model.safetensors", "modeling_scope.py", "processor_config.json"} <= set(files)
        assert b"- answer-extraction" in files["README.md"]
    card = hub.repos["team/parts"]["README.md"].decode()
    assert "# SCOPE answer extractor" in card and "- mine" in card


def test_a_download_is_announced_once(model_folder, tmp_path):
    hub = Hub()
    hub.repos["team/model"] = {
        path.name: path.read_bytes() for path in Path(model_folder).iterdir()
    }
    with serve(hub) as url:
        env = {"HF_ENDPOINT": url, "HF_HUB_CACHE": tmp_path, "HF_HUB_DISABLE_XET": 1}
        command = "-m", "hf_scope_cli", "extract", "--model", "team/model"
        messages = [python(*command, env=env, input=TEXT).stderr for _ in range(2)]
    assert [text.count("Downloading team/model") for text in messages] == [1, 0]
