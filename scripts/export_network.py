"""Exports a feature network to ONNX for `segfair quality` and the page.

    pip install torch torchvision onnx pytorch-fid timm
    python scripts/export_network.py fairdiff resnet50.onnx

`fairdiff` is torchvision's ResNet-50 with its 1,000 outputs, `fid` is the FID Inception network, and `imagenet` is
a timm model's pooled features. Each downloads its weights from its own publisher. The file records which
preprocessing it needs, so segfair picks that by itself.
"""

import argparse

import onnx
import torch

SIDE_PX = {"fairdiff": 512, "fid": 299, "imagenet": 224}


class FidFeatures(torch.nn.Module):
    def __init__(self) -> None:
        from pytorch_fid.inception import InceptionV3

        super().__init__()
        self.inception = InceptionV3(resize_input=False, normalize_input=False)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.inception(image)[0].flatten(1)


def load(preset: str, timm_name: str | None) -> torch.nn.Module:
    if timm_name or preset == "imagenet":
        import timm

        # FairDiff compares class scores; everyone else compares the layer before them.
        head = {} if preset == "fairdiff" else {"num_classes": 0}
        return timm.create_model(timm_name or "resnet50.a1_in1k", pretrained=True, **head)
    if preset == "fid":
        return FidFeatures()
    from torchvision.models import resnet50

    return resnet50(weights="IMAGENET1K_V1")


def export(network: torch.nn.Module, preset: str, path: str) -> None:
    image = torch.zeros(1, 3, SIDE_PX[preset], SIDE_PX[preset])
    # This exporter keeps the weights inside the one file.
    torch.onnx.export(network.eval(), (image,), path, input_names=["image"], output_names=["features"], dynamo=False)
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"segfair.preprocessing": preset})
    onnx.save(model, path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("preset", choices=SIDE_PX)
    parser.add_argument("out", help="the .onnx file to write")
    parser.add_argument("--timm", metavar="NAME", help="use this timm model in place of the preset's own")
    arguments = parser.parse_args()
    export(load(arguments.preset, arguments.timm), arguments.preset, arguments.out)
