"""Long runs: the folder beside the output, resuming, and where the work is done."""

import argparse
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO

from filelock import FileLock, Timeout

from hf_scope_cli import streams

SUFFIX = ".run"
_FINISHED = "finished"
_MAY_CHANGE = ("run", "output", "overwrite", "resume", "ray", "ray_address", "workers", "inputs")
_MODELS = ("model", "generator", "reader", "salience")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("long runs").add_argument
    add("--resume", action="store_true", help="go on with the run that was writing the output")
    add("--ray", action="store_true", help="work in several processes, on a local Ray instance")
    add("--ray-address", metavar="ADDRESS", help="work on this Ray cluster")
    add("--workers", type=int, metavar="N", help="on Ray (default: one for each core, or GPU)")


def run_folder(output: Path) -> Path:
    return Path(os.path.abspath(output) + SUFFIX)  # noqa: PTH100, since links must not be followed.


class Run(ExitStack):
    """One command's run. Making it checks the outputs; nothing is written before `start`."""

    def __init__(self, args: argparse.Namespace, *other_outputs: Path | None) -> None:
        super().__init__()
        self._args, output = args, args.output
        on_disk = output and (output.is_file() or output.is_dir() or not output.exists())
        self.folder = run_folder(output) if on_disk else None
        self._journal: Any = None
        self._engines = ""
        if args.workers is not None and (args.workers < 1 or not (args.ray or args.ray_address)):
            raise ValueError("--workers takes 1 or more, and needs --ray or --ray-address")
        if args.resume and (args.overwrite or not self.folder):
            raise ValueError("--resume needs -o with the run's output, and no --overwrite")
        begun = self.folder is not None and any(self.folder.glob("*.jsonl"))
        self.resumes = args.resume and begun
        if self.resumes:
            return
        if self.folder and begun and not (args.overwrite or (self.folder / _FINISHED).exists()):
            raise FileExistsError(
                f"{output} is an unfinished run's: go on with --resume, or pass --overwrite"
            )
        for path in (output, *other_outputs):
            streams.check_output(path, args)

    def start(
        self, load: Callable[[], Any], key: Callable[[Any], str]
    ) -> Callable[[Iterable[Any]], Iterable[Any]]:
        """An ordered, resumable `map` of the worker that `load` makes, here or on Ray."""
        from hf_scope.harvest.journal import Journal

        if not self.folder:
            return self._workers(load)
        self._journal = Journal(self.folder, _settings(self._args), self.resumes)
        work = self._workers(load)
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self.enter_context(FileLock(self.folder / "lock", timeout=0))
        except Timeout:
            raise OSError(f"{self._args.output}: another run is writing it") from None
        for stale in () if self.resumes else self.folder.glob("*.jsonl"):
            stale.unlink()
        (self.folder / _FINISHED).unlink(missing_ok=True)
        self.push(self._end)
        return partial(self._journal.map, work, key)

    def open(self, path: Path | None) -> TextIO:
        """For what is written as the run goes."""
        return self.enter_context(streams.open_output(path, continued=self.resumes))

    def summary(self) -> str:
        resumed = "resumed; " if self._journal and self._journal.reused else ""
        return f"{resumed}back end: {self._engines}"

    def _workers(self, load: Callable[[], Any]) -> Callable[[Iterable[Any]], Iterator[Any]]:
        args = self._args
        if not (args.ray or args.ray_address):
            worker = load()
            self._engines = worker.engines()
            return partial(map, worker)
        from hf_scope.harvest.cluster import ray_map

        self._engines = f"{_backend(args)} on Ray"
        gpu = args.device.startswith("cuda")
        return self.enter_context(ray_map(load, args.ray_address, args.workers, gpu))

    def _end(self, _: Any, error: BaseException | None, __: Any) -> None:
        if error is None and self.folder:
            (self.folder / _FINISHED).touch()
        elif isinstance(error, OSError | KeyboardInterrupt):
            streams.tell("hf-scope: stopped; the same command with --resume goes on from here")


def _backend(args: argparse.Namespace) -> str:
    from hf_scope.backends.engines import choose_hardware

    device, dtype = choose_hardware(args.device, getattr(args, "precision", "auto"), args.backend)
    return "int8" if str(dtype) == "torch.int8" else f"torch on {device.type}"


def _settings(args: argparse.Namespace) -> dict[str, Any]:
    """All that decides a result, but for the inputs, which the journal compares unit by unit."""
    from hf_scope.backends.conversions import fingerprint

    settings = {name: value for name, value in vars(args).items() if name not in _MAY_CHANGE}
    for role in _MODELS:
        if Path(settings.get(role) or "", "config.json").is_file() and settings.get(role):
            settings[f"{role} files"] = fingerprint(settings[role])
    return settings | {"backend": _backend(args), "hf-scope": version("hf-scope")}
