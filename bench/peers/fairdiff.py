"""FairDiff's denoiser and filling, written from their description, with random weights.

    fairdiff.py FOLDER [--cuda CLOUDS]

Writes a checkpoint and a stats file in FairDiff's layout and the denoiser as ONNX, then prints its own timings.
Needs torch, onnx and opencv-python-headless.
"""

import argparse
import itertools
import json
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

LATENT = 256
POINTS = 512
STEPS = 100
WIDTHS = [3, 128, 256, 512, 256, 128, 3]
BETAS = torch.cat([torch.zeros(1), torch.linspace(1e-4, 0.02, STEPS)])


class Layer(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self._layer = nn.Linear(inputs, outputs)
        self._hyper_bias = nn.Linear(LATENT + 3, outputs, bias=False)
        self._hyper_gate = nn.Linear(LATENT + 3, outputs)

    def forward(self, points: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        return self._layer(points) * torch.sigmoid(self._hyper_gate(context)) + self._hyper_bias(context)


class Denoiser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(*pair) for pair in itertools.pairwise(WIDTHS))

    def forward(self, points: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        values = points
        for layer in self.layers[:-1]:
            values = nn.functional.leaky_relu(layer(values, context))
        return points + self.layers[-1](values, context)


def other_tensors() -> dict[str, torch.Tensor]:
    """The encoder and the flow prior, which are not timed."""
    parts: dict[str, nn.Module] = {}
    for at, pair in enumerate([(3, 128), (128, 128), (128, 256), (256, 512)], 1):
        parts |= {f"encoder.conv{at}": nn.Conv1d(*pair, 1), f"encoder.bn{at}": nn.BatchNorm1d(pair[1])}
    for head in "mv":
        for at, pair in enumerate([(512, 256), (256, 128), (128, LATENT)], 1):
            parts |= {f"encoder.fc{at}_{head}": nn.Linear(*pair), f"encoder.fc_bn{at}_{head}": nn.BatchNorm1d(pair[1])}
    for coupling in range(14):
        for at, pair in [(0, (LATENT // 2, 256)), (2, (256, 256)), (4, (256, LATENT))]:
            parts[f"flow.chain.{coupling}.net_s_t.{at}"] = nn.Linear(*pair)
    return {f"{name}.{key}": value for name, part in parts.items() for key, value in part.state_dict().items()}


def save(denoiser: Denoiser, folder: Path) -> None:
    state = denoiser.state_dict(prefix="diffusion.net.") | other_tensors() | {"diffusion.var_sched.betas": BETAS}
    torch.save({"args": argparse.Namespace(residual=True), "state_dict": state}, folder / "checkpoint.pt")
    torch.save({"mean": torch.tensor([332.0, 400.0, 0.0]), "std": torch.tensor(60.0)}, folder / "stats.pt")
    example = (torch.zeros(1, POINTS, 3), torch.zeros(1, 1, LATENT + 3))
    names = {"input_names": ["points", "context"], "output_names": ["noise"]}
    torch.onnx.export(denoiser, example, folder / "denoiser.onnx", dynamo=False, **names)


@torch.inference_mode()
def chain_ms(denoiser: Denoiser, clouds: int, device: str) -> float:
    signal = torch.cumprod(1 - BETAS, 0).tolist()
    times = torch.stack([BETAS, BETAS.sin(), BETAS.cos()], 1).to(device)
    started = time.perf_counter()
    latent = torch.randn(clouds, 1, LATENT, device=device)
    points = torch.randn(clouds, POINTS, 3, device=device)
    for step in range(STEPS, 0, -1):
        beta = float(BETAS[step])
        noise = denoiser(points, torch.cat([times[step].expand(clouds, 1, 3), latent], 2))
        points = (points - beta / (1 - signal[step]) ** 0.5 * noise) / (1 - beta) ** 0.5
        points += (beta * (1 - signal[step - 1]) / (1 - signal[step])) ** 0.5 * torch.randn_like(points)
    points.cpu()
    return 1000 * (time.perf_counter() - started)


def fill_ms() -> float:
    """Closes each outline with twenty rounds of a 15-pixel ellipse, and fills its contours."""
    angles = np.linspace(0, 2 * np.pi, POINTS // 2)
    element = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (15, 15))
    started = time.perf_counter()
    for radius in (120, 60):
        image = np.zeros((664, 798), np.uint8)
        image[(332 + radius * np.cos(angles)).astype(int), (400 + radius * np.sin(angles)).astype(int)] = 255
        closed = cv2.morphologyEx(image, cv2.MORPH_CLOSE, element, iterations=20)
        contours, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(closed, contours, -1, 255, cv2.FILLED)
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cuda", type=int, default=0, help="also time batches of this many clouds on a CUDA device")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    denoiser = Denoiser().eval()
    save(denoiser, arguments.folder)
    timings = {
        "chain_ms": min(chain_ms(denoiser, 1, "cpu") for _ in range(3)),
        "fill_ms": min(fill_ms() for _ in range(3)),
    }
    if arguments.cuda and torch.cuda.is_available():
        timings["cuda_ms"] = min(chain_ms(denoiser.cuda(), arguments.cuda, "cuda") for _ in range(4))
    print(json.dumps(timings))


if __name__ == "__main__":
    main()
