"""Try it in a page that is served to this machine alone (the demo extra)."""

import argparse
import os
import signal
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from hf_scope_cli import options, streams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: the first free one from 7860")
    options.add_extractor(parser)
    options.add_parts(parser, precision="auto")


def run(args: argparse.Namespace) -> int:
    if args.port is not None and not 0 < args.port < 2**16:
        raise ValueError(f"--port must be from 1 to 65535, got {args.port}")
    with TemporaryDirectory(prefix="hf-scope-demo-") as scratch:
        # Gradio would keep uploads in a folder that all users share, and that outlives the run.
        os.environ |= {"GRADIO_TEMP_DIR": scratch, "GRADIO_ANALYTICS_ENABLED": "False"}
        from hf_scope import Harvester
        from hf_scope.report.demo import launch

        harvester = Harvester(
            **options.given(args, ("model", "threshold", "backend", *options.PARTS))
        )
        app, url = launch(harvester, args.port, Path(scratch))
        usual = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
        try:
            streams.tell(f"Open {url} in a browser. Ctrl+C stops the demo.")
            while True:
                time.sleep(60)
        except KeyboardInterrupt:
            return 0
        finally:
            signal.signal(signal.SIGTERM, usual)
            app.close(verbose=False)
