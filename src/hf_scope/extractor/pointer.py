"""The unified pointer (section 4.3), over a band of span widths."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from hf_scope.text.features import SPAN_FLAGS

_FLAG_VALUES = [2**bit for bit in range(SPAN_FLAGS)]  # ONNX cannot shift signed numbers.


class UnifiedPointer(nn.Module):
    """Eq. 5 and 6, as `out(act(A·h[i] + B·h[j] + width[j - i] + flags[i, j]))`.

    Eq. 6 as printed is linear, so it would score starts and ends apart; the hidden layer pairs
    them. Splitting that layer into A and B means no tensor of all pairs is ever built.
    """

    def __init__(self, *, input_size: int, size: int, width: int, parse_features: bool) -> None:
        super().__init__()
        self.start = nn.Linear(input_size, size)
        self.end = nn.Linear(input_size, size, bias=False)
        self.width = nn.Embedding(width, size)
        self.flags = nn.Linear(SPAN_FLAGS, size, bias=False) if parse_features else None
        self.output = nn.Linear(size, 1)

    def forward(self, words: Tensor, span_features: Tensor) -> Tensor:
        """[batch, words, input_size] and [batch, words, width] to logits [batch, words, width]."""
        starts = self.start(words)
        ends = band(self.end(words), self.width.num_embeddings)
        hidden = starts[:, :, None] + ends + self.width.weight.to(starts.dtype)
        if self.flags is not None:
            bits = span_features[..., None] // span_features.new_tensor(_FLAG_VALUES) % 2
            hidden = hidden + self.flags(bits.to(hidden.dtype))
        # The bias is far from zero, where half precision is too coarse to rank close spans.
        logits = F.linear(F.gelu(hidden), self.output.weight).float() + self.output.bias.float()
        return logits.squeeze(-1)


def band(words: Tensor, width: int) -> Tensor:
    """[batch, words, size] to [batch, words, width, size]: entry `i, k` is word `i + k`, or 0."""
    padded = F.pad(words, (0, 0, 0, width - 1))
    return torch.stack([padded[:, k : k + words.shape[1]] for k in range(width)], dim=2)
