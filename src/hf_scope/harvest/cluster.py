"""Run units of work on Ray Data: each actor holds its own models."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from hf_scope.backends.extras import import_extra
from hf_scope.text.batching import batched

_UNITS_A_BLOCK = 4  # What a lost worker has to do again.


class _Actor:
    """Units and results travel pickled, as Ray's own arguments do: Arrow has no type for them."""

    def __init__(self, start: Callable[[], Any]) -> None:
        self._start, self._work = start, None

    def __call__(self, block: pa.Table) -> pa.Table:
        from ray import cloudpickle

        try:
            self._work = self._work or self._start()
            results = [self._work(cloudpickle.loads(unit)) for unit in block["unit"].to_pylist()]
        except (OSError, ValueError, ImportError) as error:
            results = [error]  # Raised here, it would reach the user inside Ray's tracebacks.
        return pa.table({"result": list(map(cloudpickle.dumps, results))})


@contextmanager
def ray_map(
    start: Callable[[], Any], address: str | None, workers: int | None, gpu: bool
) -> Iterator[Callable[[Iterable[Any]], Iterator[Any]]]:
    """An ordered `map` of the function that `start` makes in each worker.

    Without an `address` it starts a local instance. A dead worker is replaced, and its units
    are done again.
    """
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray = import_extra("ray", "ray")
    data = import_extra("ray.data", "ray")
    local = {} if address else {"include_dashboard": False, "num_cpus": workers}
    ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **local)
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    context = data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False

    def map_units(units: Iterable[Any]) -> Iterator[Any]:
        blocks = [
            ray.put(pa.table({"unit": list(map(ray.cloudpickle.dumps, block))}))
            for block in batched(units, _UNITS_A_BLOCK)
        ]
        if not blocks:
            return
        size = workers or int(ray.cluster_resources().get("GPU" if gpu else "CPU", 1))
        results = data.from_arrow_refs(blocks).map_batches(
            _Actor,
            fn_constructor_args=(start,),
            batch_format="pyarrow",
            batch_size=None,
            compute=data.ActorPoolStrategy(size=min(size, len(blocks))),
            num_cpus=1,
            num_gpus=int(gpu),
        )
        for block in results.iter_batches(batch_size=None, batch_format="pyarrow"):
            for result in map(ray.cloudpickle.loads, block["result"].to_pylist()):
                if isinstance(result, Exception):
                    raise result
                yield result

    try:
        yield map_units
    finally:
        ray.shutdown()
