"""Select among a harvest's pairs, and write them in the format that was asked for."""

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

from hf_scope_cli import export_options, exporting, selecting, streams, terminal

if TYPE_CHECKING:
    from hf_scope import Pair
    from hf_scope.harvest.selection import Pool
    from hf_scope.text.records import Chunk

FORMATS = ("jsonl", "text", *export_options.FORMATS)


def write_pair(pair: "Pair", output: TextIO, args: argparse.Namespace) -> None:
    if streams.wants_text(args, output):
        terminal.show_pair(pair, output)
    else:
        output.write(streams.json_line(pair.to_dict()))


def deliver(pool: "Pool", corpus: Iterable["Chunk"] | None, args: argparse.Namespace) -> None:
    pairs = pool.select()
    if args.total:  # They may have been found in a random order.
        pairs.sort(key=lambda pair: (pair.source or "", pair.document_id, pair.context_start))
    for remark in selecting.remarks(len(pairs), pool.left_out, args):
        streams.tell(remark)
    if args.format in export_options.FORMATS:
        streams.tell(exporting.write(pairs, corpus, args, pool.left_out))
        return
    with streams.open_output(args.output) as output:
        for pair in pairs:
            write_pair(pair, output, args)
    written = f"{streams.count(len(pairs), 'pair')} written to {args.output or 'standard output'}"
    streams.tell(f"{written}; left out: {streams.causes(pool.left_out)}")
