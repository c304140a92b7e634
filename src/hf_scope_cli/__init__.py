"""The `hf-scope` command. Apart from `hf_scope`, so that `--help` does not import torch."""
