"""Trains a small network to tell videos apart, on clips that framelane decodes, crops and normalises.

python video_into_pytorch.py first.mp4 second.mp4 ...
"""

import random
import sys

import torch

import framelane as fl

STEPS = "resize short=128 | crop 112x112 | tensor mean=0.485,0.456,0.406 std=0.229,0.224,0.225"
FRAMES = 8
STRIDE = 2


def sample_clip(path: str, length: int, device: str) -> torch.Tensor:
    """Frames from a random place, as 3xFRAMESx112x112. On a GPU they never come back to the host."""
    start = random.randrange(max(1, length - FRAMES * STRIDE))
    indices = [min(start + i * STRIDE, length - 1) for i in range(FRAMES)]
    clip = fl.read(path, STEPS, indices=indices, device=device).stack()
    return torch.from_dlpack(clip).transpose(0, 1)


def main(paths: list[str]) -> None:
    random.seed(0)
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    lengths = [fl.probe(path).frames or FRAMES for path in paths]
    labels = torch.arange(len(paths), device=device)
    model = torch.nn.Sequential(
        torch.nn.Conv3d(3, 16, kernel_size=3, stride=(1, 4, 4)),
        torch.nn.ReLU(),
        torch.nn.AdaptiveAvgPool3d(1),
        torch.nn.Flatten(),
        torch.nn.Linear(16, len(paths)),
    ).to(device)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.02)

    for step in range(20):
        clips = torch.stack([sample_clip(path, length, device) for path, length in zip(paths, lengths, strict=True)])
        loss = torch.nn.functional.cross_entropy(model(clips), labels)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        print(f"step {step}: loss {loss.item():.4f}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
