"""The ridge for one kind of query: an image has no use for the examples' motion."""

import random
from collections.abc import Sequence
from itertools import chain, islice

import torch
from torch import Tensor

from ..features.describer import batched
from ..features.features import Features
from ..networks import confidence, ridge
from .alignment import EITHER_WAY
from .constants import Profile
from .cues import CUES, MIRRORED, MOVEMENT, Pooling
from .method import Verdicts
from .similarities import Columns, Similarities

SAMPLE, SAMPLE_SHOTS = 400, 5  # the examples, and the fewest of a class, by which a large set's cues are weighed
MANY = 200  # examples: from here no one of them sways the cues' weights
ROWS_AT_ONCE = 256


class Fusion:
    def __init__(
        self,
        profile: Profile,
        files: Sequence[Features],
        targets: Tensor,
        similarities: Similarities,
        names: Tensor | None,
        pooling: Pooling | None,
    ) -> None:
        """`names` is (labels, width) SigLIP 2's vectors. Without `pooling`, all pairs are matched."""
        self.profile, self.targets, self._names = profile, targets, names
        self.cues = [pooling.cue(CUES[cue], files) if pooling else CUES[cue] for cue in profile.cues]
        self.examples, self.sizes = Columns(similarities, self.cues, files), targets.bincount()
        self._support: ridge.Support = (
            ridge.Vectors(list(self.examples.vectors.values()), _sample(targets))
            if pooling
            else ridge.AllPairs(self.examples.table(files))
        )
        y = self._one_hot()
        self.fit = ridge.fit(self._support, self.name_cosines(files), y, profile.recipe)
        sample = self._support.sample
        checks = sample[self.sizes[targets[sample]] > 1]
        left_out = confidence.LeftOut(self.fit.left_out_scores(y, checks), self._nearest_other(checks), targets[checks])
        _, between = ridge.mean_distances(self.distances(self._support.kernels), y[sample])
        self.confidence = confidence.Confidence.of(left_out, between, self.sizes, profile.calibration)

    @property
    def mirror_share(self) -> float:
        """The two movement cues, as weighted here, are one similarity in which the mirror image has this share."""
        plain, mirrored = (
            self.fit.blend.scales[self.profile.cues.index(CUES.index(cue))] for cue in (MOVEMENT, MIRRORED)
        )
        return float(EITHER_WAY * mirrored / (plain + mirrored))

    def name_cosines(self, files: Sequence[Features]) -> Tensor:
        """(files, labels)"""
        if self._names is None:
            return torch.zeros(()).expand(len(files), len(self.sizes))
        return torch.stack([file.siglip for file in files if file.siglip is not None]) @ self._names.T

    def distances(self, table: Tensor) -> Tensor:
        return ridge.distances(table, self.fit.blend.scales)

    def judge(self, queries: Sequence[Features]) -> Verdicts:
        table = self.examples.table(queries)
        return self._verdicts(self.fit.scores(table, self.name_cosines(queries)), _least(self.distances(table)))

    def judge_left_out(self, rows: Tensor) -> Verdicts:
        """Of the examples at these places."""
        y = self._one_hot()
        if len(y) > MANY:
            scores = self.fit.left_out_scores(y, rows)
        else:
            names = self.name_cosines(self.examples.files)
            scores = ridge.left_out_scores(self._support, names, y, self.profile.recipe)[rows]
        logits, familiarity = self._verdicts(scores, self._nearest_other(rows))
        return Verdicts(logits.masked_fill(y[rows] == self.sizes, -torch.inf), familiarity)

    def _verdicts(self, scores: Tensor, nearest: Tensor) -> Verdicts:
        return Verdicts(self.confidence.gain * scores, self.confidence.familiarity(scores, nearest))

    def _nearest_other(self, rows: Tensor) -> Tensor:
        """(rows,) the distance from each of these examples."""
        nearest = torch.empty(len(rows))
        for some in batched(range(len(rows)), ROWS_AT_ONCE):
            distances = self.distances(self.examples.table([self.examples.files[row] for row in rows[some].tolist()]))
            nearest[some] = _least(distances.scatter_(1, rows[some, None], torch.nan))
        return nearest

    def _one_hot(self) -> Tensor:
        return torch.zeros(len(self.targets), len(self.sizes)).scatter_(1, self.targets[:, None], 1)


def _least(distances: Tensor) -> Tensor:
    """Of each row. Files that share no cue are as far apart as unrelated ones."""
    return distances.nan_to_num(1).amin(-1)


def _sample(targets: Tensor) -> Tensor:
    """The places of SAMPLE examples, which come several to a class so that they show what varies within one."""
    rng, members = (
        random.Random(0),
        [part.tolist() for part in targets.argsort(stable=True).split(targets.bincount().tolist())],
    )
    for places in members:
        rng.shuffle(places)
    rng.shuffle(members)
    rounds = range(0, max(map(len, members)), SAMPLE_SHOTS)
    shots = (places[start : start + SAMPLE_SHOTS] for start in rounds for places in members)
    return torch.tensor(sorted(islice(chain.from_iterable(shots), SAMPLE)))
