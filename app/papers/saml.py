"""SAML as published, with its MLP's score split exactly over the pairs of regions."""

from collections.abc import Sequence
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor

from ..features.features import Features, Regions
from ..features.regions import unit_mean
from ..features.subject import WHOLE
from ..networks import Saml, norm_attention
from ..recognition.evidence import Evidence, RegionEvidence, RegionPair, place_of, region_map
from ..recognition.regions import PAIRS_SHOWN
from .folder import ModelFolder
from .inputs import PictureReader, SampledFrames
from .method import TrainedModel

NO_MOTION = "SAML compares single pictures, so it has nothing to line up in time."
MIDDLE_FRAME = "SAML reads images: of a clip it sees only the middle frame, and none of the motion."


class TrainedSaml(TrainedModel[Saml]):
    def __init__(self, folder: ModelFolder, device: torch.device) -> None:
        model = cast(Saml, folder.load())
        super().__init__(folder, model, PictureReader(model.backbone, model.side, device), device)

    def describe(self, sampled: SampledFrames, inputs: Tensor) -> Features:
        regions, grid = self.model(inputs)[0].cpu(), self.model.grid
        attention = norm_attention(regions) + 1e-12 if self.model.attention else torch.ones(len(regions))
        picture = Regions(
            features=regions,
            attention=attention / attention.sum(),
            owner=torch.arange(len(regions)).view(1, grid, grid),
            seconds=torch.from_numpy(sampled.seconds),
            windows=torch.tensor([WHOLE]),
            pooled=unit_mean(regions),
        )
        return Features(sampled.duration_seconds, picture.pooled, sampled.blank, picture=picture)

    def embedding(self, features: Features) -> Tensor:
        return cast(Regions, features.picture).features

    def logit_parts(self, query: Tensor, class_mean: Tensor) -> dict[str, float]:
        return {"relation matrix": float(self.compare(query, class_mean[None]))}

    def notes(self, files: Sequence[Features]) -> list[str]:
        return [MIDDLE_FRAME] if any(file.is_clip for file in files) else []

    def evidence(self, query: Features, example: Features) -> Evidence:
        own, theirs = cast(Regions, query.picture), cast(Regions, example.picture)
        relation = self.model.relations(own.features[None].to(self.device), theirs.features[None].to(self.device))[0, 0]
        parts = self._parts(relation).cpu()
        regions = RegionEvidence(
            query=region_map(own, parts.sum(1) / 2),
            example=region_map(theirs, parts.sum(0) / 2),
            relation=relation.cpu().numpy(),
            pairs=_strongest_pairs(own, theirs, parts),
            similarity=float(parts.sum()),
        )
        return Evidence(regions, None, NO_MOTION)

    def _parts(self, relation: Tensor) -> Tensor:
        """Each pair's part of the score.

        Around any input, an MLP of ReLUs is a weighted sum plus a constant. The weights are its gradient; the constant
        belongs to no pair, and is spread evenly.
        """
        weights, score = torch.func.grad_and_value(self.model.score)(relation)
        parts = weights * relation
        return parts + (score - parts.sum()) / parts.numel()


def _strongest_pairs(query: Regions, example: Regions, parts: Tensor) -> list[RegionPair]:
    """The pairs that raised the score most, no two ending in one of the example's regions."""
    values, regions = parts.max(0)
    partners = values.argsort(descending=True)[:PAIRS_SHOWN]
    cosines = F.cosine_similarity(query.features[regions[partners]], example.features[partners]).tolist()
    return [
        RegionPair(place_of(query, int(regions[partner])), place_of(example, partner), cosine)
        for partner, cosine in zip(partners.tolist(), cosines, strict=True)
    ]
