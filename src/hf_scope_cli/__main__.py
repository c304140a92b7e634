"""For `python -m hf_scope_cli` and `torchrun -m hf_scope_cli`."""

import sys

from hf_scope_cli.main import main

sys.exit(main())
