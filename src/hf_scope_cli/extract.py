"""Find the spans worth asking about."""

import argparse
from itertools import tee

from hf_scope_cli import options, streams, terminal
from hf_scope_cli.inputs import Inputs, add_inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    options.add_output(parser, formats=True)
    options.add_extractor(parser)
    options.add_decoding(parser)


def run(args: argparse.Namespace) -> int:
    streams.check_output(args.output, args)
    inputs = Inputs(args)
    from hf_scope.pretrained.loading import load_extractor

    extractor = load_extractor(args.model, args.device)
    decoding = extractor.decoding(**options.given(args, options.DECODING))
    documents, ahead = tee(inputs)
    results = extractor.extract((document.text for document in ahead), decoding, args.batch_size)
    done = found = 0
    with streams.open_output(args.output) as output:
        for document, spans in zip(documents, results, strict=True):
            if streams.wants_text(args, output):
                terminal.show_spans(document, spans, output)
            else:
                row = {"id": document.id, "source": document.source, "text": document.text}
                output.write(
                    streams.json_line(row | {"spans": spans, "metadata": document.metadata})
                )
            done, found = done + 1, found + len(spans)
    return inputs.finish(f"{streams.count(found, 'span')} in {streams.count(done, 'document')}")
