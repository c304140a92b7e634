"""What any of our Trainer runs needs in order to be stopped and taken up again."""

import json
import logging
import os
import sys
from pathlib import Path
from typing import Any

import torch
from transformers import PrinterCallback, ProgressCallback, Trainer, TrainerCallback

from hf_scope.backends.devices import has_fast_bfloat16, resolve_device

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_MAY_CHANGE = ("device", "save_steps", "transformers_version")
_UNLOGGED = ("_flos", "_per_second")


def claim_run(output: Path, settings: dict[str, Any], resume: bool) -> Path:
    """The folder for a run's checkpoints. Refuses to overwrite, and to resume on other settings."""
    work = output / "checkpoints"
    record = work / "run.json"
    wanted = json.loads(json.dumps({k: v for k, v in settings.items() if k not in _MAY_CHANGE}))
    if int(os.environ.get("RANK", 0)) > 0:  # The first process checks for all.
        work.mkdir(parents=True, exist_ok=True)
    elif _last_checkpoint(work):
        if not resume:
            raise FileExistsError(f"{output} holds an unfinished run: continue it with --resume")
        saved = json.loads(record.read_bytes())["settings"]
        if changed := sorted(key for key in saved | wanted if saved.get(key) != wanted.get(key)):
            raise ValueError(
                f"cannot resume {output}: changed since it began: {', '.join(changed)}"
            )
    elif output.exists() and any(path != work for path in output.iterdir()):
        raise FileExistsError(f"{output} is not empty: choose another output folder")
    else:
        work.mkdir(parents=True, exist_ok=True)
        state = {"format_version": FORMAT_VERSION, "settings": wanted}
        record.write_text(json.dumps(state, indent=2), encoding="utf-8")
    return work


def _last_checkpoint(work: Path) -> str | None:
    """The newest whole checkpoint: the Trainer writes trainer_state.json last."""
    whole = [
        path.parent for path in work.glob("checkpoint-*/trainer_state.json") if path.stat().st_size
    ]
    return str(max(whole, key=lambda path: int(path.name.split("-")[1]))) if whole else None


def hardware_arguments(device_name: str) -> dict[str, bool]:
    """For `TrainingArguments`."""
    device = resolve_device(device_name)
    if device.index:
        raise ValueError("to train on a certain GPU, set CUDA_VISIBLE_DEVICES")
    return {
        "use_cpu": device.type == "cpu",
        "bf16": has_fast_bfloat16(device),
        "dataloader_pin_memory": device.type == "cuda",
    }


class _Log(TrainerCallback):
    def on_log(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if state.is_world_process_zero:
            logs = {k: v for k, v in kwargs["logs"].items() if not k.endswith(_UNLOGGED)}
            figures = (f"{k} {v:.4g}" for k, v in logs.items() if isinstance(v, float))
            logger.info("step %d: %s", state.global_step, ", ".join(figures))


class _LogWithBars(_Log, ProgressCallback):
    pass


class _SeedEachEpoch(TrainerCallback):
    """The sampler that groups by length draws an epoch's order from torch's global state."""

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        torch.manual_seed(1000 * args.seed + int(state.epoch or 0))

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if state.epoch % 1 == 0:  # A checkpoint made here restores its state after the above.
            self.on_epoch_begin(args, state, control)


def train_or_resume(trainer: Trainer) -> None:
    """Train from the last checkpoint, if any, with the batches that an unbroken run would get."""
    # The Trainer's own callbacks print to standard output, which is for results.
    trainer.remove_callback(PrinterCallback)
    trainer.remove_callback(ProgressCallback)
    trainer.add_callback(_LogWithBars if sys.stderr.isatty() else _Log)
    trainer.add_callback(_SeedEachEpoch)
    trainer.train(resume_from_checkpoint=_last_checkpoint(Path(trainer.args.output_dir)))
