"""DyCo3D's bottleneck transformer."""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, scaled_dot_product_attention

from octoseg.ops.cells import Cells
from octoseg.ops.morton import decode

HEADS = 4
DROPOUT = 0.1
WINDOW_LEVELS = 3  # cells attend within cubes of 8x8x8, so the cost is linear in the scan's size


class Norm(nn.Module):
    """Like layer norm, but by the unbiased deviation, as in DyCo3D."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width))
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, tokens: Tensor) -> Tensor:
        deviation, mean = torch.std_mean(tokens, dim=1, keepdim=True)
        return (tokens - mean) / (deviation + 1e-6) * self.weight + self.bias


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_norm = Norm(width)
        self.feed_norm = Norm(width)
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.Linear(width, width // 2),
            nn.ReLU(),
            nn.Dropout(DROPOUT),
            nn.Linear(width // 2, width),
        )

    def forward(self, tokens: Tensor, slots: Tensor, is_taken: Tensor) -> Tensor:
        """`is_taken` is (windows, longest), and `slots` gives each token's flat index into it."""
        width = tokens.shape[1]
        padded = tokens.new_zeros(is_taken.numel(), 3 * width).index_copy(
            0, slots, self.project(self.attention_norm(tokens))
        )
        query, key, value = padded.view(*is_taken.shape, 3, HEADS, width // HEADS).permute(
            2, 0, 3, 1, 4
        )
        attended = scaled_dot_product_attention(
            query, key, value, is_taken[:, None, None], DROPOUT * self.training
        )
        merged = self.merge(attended.transpose(1, 2).reshape(-1, width).index_select(0, slots))
        tokens = tokens + dropout(merged, DROPOUT, self.training)
        return tokens + dropout(self.feed(self.feed_norm(tokens)), DROPOUT, self.training)


class Transformer(nn.Module):
    """Its output is added to its input and starts at zero, so a trained U-Net can take it in."""

    def __init__(self, outer_width: int, width: int) -> None:
        super().__init__()
        self.embed = nn.Linear(outer_width, width)
        self.place = nn.Linear(3, width)
        self.layers = nn.ModuleList([Layer(width), Layer(width)])
        self.norm = Norm(width)
        self.leave = nn.Linear(width, outer_width)
        nn.init.zeros_(self.leave.weight)
        nn.init.zeros_(self.leave.bias)

    def forward(self, features: Tensor, keys: Tensor) -> Tensor:
        if len(keys) == 0:
            return features
        windows = Cells.of_keys(keys >> 3 * WINDOW_LEVELS)
        cells = decode(keys).float()
        window = windows.cell_of_item.long()
        longest = int(windows.sizes.max())
        slots = window * longest + windows.order.argsort() - windows.starts[window]
        is_taken = torch.arange(longest, device=keys.device) < windows.sizes[:, None]
        tokens = self.embed(features.float()) + self.place(cells - windows.means(cells)[window])
        for layer in self.layers:
            tokens = layer(tokens, slots, is_taken)
        return features + self.leave(self.norm(tokens)).to(features.dtype)
