"""Rows from Parquet files, from the Hub, and from `datasets` objects."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import pyarrow as pa
import pyarrow.parquet as pq

from hf_scope.formats.files import check_unpacked, read_bytes
from hf_scope.formats.readers.rows import Row, require_text_field

_BATCH = 256
_ADDRESS = re.compile(
    r"hf://datasets/(?P<name>\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(?P<revision>[^/?]+))?"
    r"(?:/(?P<files>[^?]*))?(?:\?(?P<query>.*))?"
)


def parquet_rows(
    source: str, text_field: str | None = None, needs_text: bool = True
) -> Iterator[Row]:
    size = Path(source).stat().st_size
    if not size:
        return
    try:
        with pq.ParquetFile(_seekable(source), buffer_size=1 << 20, pre_buffer=False) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_unpacked(sum(group.total_byte_size for group in groups), size, source)
            batches = file.iter_batches(_BATCH, use_threads=False)
            yield from _rows(batches, source, text_field, needs_text)
    except (pa.ArrowException, OSError, OverflowError, UnicodeError) as error:
        raise ValueError(f"{source}: not readable as Parquet ({error})") from None


def _seekable(source: str) -> Any:
    gzipped = source.lower().endswith(".gz")
    return pa.BufferReader(read_bytes(source)) if gzipped else pa.OSFile(source)


def dataset_rows(dataset: Any, where: str, text_field: str | None) -> Iterator[Row]:
    """As Arrow, so that no picture or sound is decoded."""
    return _rows(dataset.with_format("arrow").iter(_BATCH), where, text_field)


def hub_rows(address: str, text_field: str | None) -> Iterator[Row]:
    """Streams `hf://datasets/NAME[@REVISION][/FILES][?config=CONFIG&split=SPLIT]`."""
    import datasets

    match = _ADDRESS.fullmatch(address)
    options = dict(parse_qsl(match["query"] or "", keep_blank_values=True)) if match else {}
    if not match or not options.keys() <= {"config", "split"}:
        raise ValueError(
            f"{address}: expected hf://datasets/NAME, with ?split=SPLIT&config=CONFIG if needed"
        )
    try:
        splits = datasets.load_dataset(
            match["name"],
            options.get("config"),
            revision=match["revision"],
            data_files=match["files"] or None,
            streaming=True,
        )
        split = options.get("split") or (next(iter(splits)) if len(splits) == 1 else "train")
        if split not in splits:
            raise ValueError(f"no split {split} among {', '.join(splits)}; add ?split=NAME")
        yield from dataset_rows(splits[split], address, text_field)
    except Exception as error:  # datasets lets through those of every format and HTTP library.
        raise ValueError(f"{address}: {str(error).removeprefix(f'{address}: ')}") from error


def _rows(
    batches: Iterable[Any], where: str, text_field: str | None, needs_text: bool = True
) -> Iterator[Row]:
    done = 0
    for batch in batches:
        if needs_text:
            require_text_field(batch.schema.names, text_field, where)
        for number, fields in enumerate(batch.to_pylist(), start=done + 1):
            yield Row(number, f"{where}, row {number}", fields)
        done += batch.num_rows
