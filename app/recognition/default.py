"""The default method: SAML's regions and Manta's motion, fused by ridge regression."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import torch
import torch.nn.functional as F
from torch import Tensor

from ..features.extractor import DefaultExtractor
from ..features.features import Features
from ..media.names import listed
from ..networks import confidence, ridge
from .alignment import EITHER_WAY, motion_evidence
from .constants import CLIPS, STILLS, Profile, profile
from .cues import CUES, MIRRORED, MOVEMENT, PICTURE_REGIONS, SUBJECT_REGIONS
from .evidence import Evidence
from .margin import NAMES, SIZES, Margin, Term
from .method import Classifier, Example, Method, Verdicts
from .names import NameReader
from .regions import region_evidence
from .similarities import Similarities


class DefaultMethod(Method):
    title = "Few-Shot Lens"
    extractor: DefaultExtractor

    def __init__(self, extractor: DefaultExtractor) -> None:
        self.extractor = extractor
        self._readers: WeakKeyDictionary[Similarities, NameReader] = WeakKeyDictionary()

    def reader(self, similarities: Similarities) -> NameReader | None:
        """Each person has their own, so that the names they gave go with them."""
        if not self.extractor.uses_siglip:
            return None
        return self._readers.setdefault(similarities, NameReader(self.extractor.siglip_text))

    def similarities(self) -> Similarities:
        return Similarities(CUES)

    def fit(
        self, examples: Sequence[Example], similarities: Similarities, class_descriptions: Mapping[str, str]
    ) -> Classifier:
        return RidgeClassifier(examples, similarities, self.reader(similarities), class_descriptions)


@dataclass(frozen=True)
class Fusion:
    """The ridge for one kind of query: an image has no use for the examples' motion."""

    profile: Profile
    kernels: Tensor  # (the profile's cues, examples, examples)
    names_of: Callable[[Sequence[Features]], Tensor]  # files to (files, labels) cosines with the class names
    names: Tensor  # (examples, labels) those of the examples
    y: Tensor  # (examples, labels) one-hot

    @cached_property
    def fit(self) -> ridge.Fit:
        return ridge.fit(self.kernels, self.names, self.y, self.profile.recipe)

    @property
    def mirror_share(self) -> float:
        """The two movement cues, as weighted here, are one similarity in which the mirror image has this share."""
        plain, mirrored = (
            self.fit.blend.scales[self.profile.cues.index(CUES.index(cue))] for cue in (MOVEMENT, MIRRORED)
        )
        return float(EITHER_WAY * mirrored / (plain + mirrored))

    def calibrate(self, scores: Tensor, similarities: Tensor) -> tuple[Tensor, Tensor]:
        """Each query's gain, from scores to logits, and its familiarity."""
        blend, calibration = self.fit.blend, self.profile.calibration
        signs = confidence.signs(scores, ridge.distances(similarities, blend.scales), self.kernels, self.y, blend)
        familiarity = confidence.familiarity_logit(signs, self.y.shape[1], calibration).sigmoid()
        return confidence.gain(signs, calibration), familiarity


class RidgeClassifier(Classifier):
    def __init__(
        self,
        examples: Sequence[Example],
        similarities: Similarities,
        reader: NameReader | None,
        class_descriptions: Mapping[str, str],
    ) -> None:
        super().__init__(examples)
        self.similarities, self.reader, self.class_descriptions = similarities, reader, dict(class_descriptions)
        self.kernels = similarities.table(self.support, self.support)
        self._moving_classes = len({example.label for example in examples if example.features.motion})
        self._has_frozen = any(file.is_clip and not file.motion for file in self.support)
        self._has_blank = any(file.blank for file in self.support)
        self._fusions: dict[tuple[bool, bool], Fusion] = {}

    def judge(self, queries: Sequence[Features]) -> Verdicts:
        table = self.similarities.table(queries, self.support)
        logits, familiarity = torch.empty(len(queries), len(self.labels)), torch.empty(len(queries))
        for fusion, rows in self._by_fusion(queries):
            similarities = table[fusion.profile.cues][:, rows]
            scores = fusion.fit.scores(similarities, fusion.names_of([queries[row] for row in rows]))
            gain, familiarity[rows] = fusion.calibrate(scores, similarities)
            logits[rows] = gain[:, None] * scores
        seen = torch.tensor([not self._is_empty(query) for query in queries])
        return Verdicts(logits * seen[:, None], familiarity * seen)

    def judge_left_out(self) -> Verdicts:
        count = len(self.support)
        logits, familiarity = torch.empty(count, len(self.labels)), torch.empty(count)
        for fusion, rows in self._by_fusion(self.support):
            scores = ridge.left_out_scores(fusion.kernels, fusion.names, fusion.y, fusion.profile.recipe)[rows]
            others = fusion.kernels.masked_fill(torch.eye(count, dtype=torch.bool), torch.nan)[:, rows]
            gain, familiarity[rows] = fusion.calibrate(scores, others)
            logits[rows] = (gain[:, None] * scores).masked_fill((fusion.y.sum(0) == fusion.y)[rows], -torch.inf)
        return Verdicts(logits, familiarity)

    def similarity(self, rows: Sequence[Features], columns: Sequence[Features]) -> Tensor:
        table, result = self.similarities.table(rows, columns), torch.empty(len(rows), len(columns))
        for fusion, chosen in self._by_fusion(rows):
            result[chosen] = 1 - ridge.distances(table[fusion.profile.cues][:, chosen], fusion.fit.blend.scales)
        return result

    def explain(self, query: Features, label: str, rival: str | None) -> Margin:
        if rival is None or self._is_empty(query):
            return Margin(label, rival, [], self._notes(query))
        ((fusion, _),) = self._by_fusion([query])
        fit, names = fusion.fit, fusion.names_of([query])
        table = self.similarities.table([query], self.support)[fusion.profile.cues]
        gain, _ = fusion.calibrate(fit.scores(table, names), table)

        def margin(by_label: Tensor) -> Tensor:
            return gain[0] * (by_label[..., self.labels.index(label)] - by_label[..., self.labels.index(rival)])

        terms = [Term(SIZES, SIZES, None, float(margin(fit.bias)))] if fit.bias.abs().max() > 1e-6 else []
        if self.reader:
            terms.append(Term(NAMES, NAMES, None, float(margin(fit.name_scores(names)))))
        for index, weights, row, means in zip(
            fusion.profile.cues, margin(fit.weights), table[:, 0], fit.means, strict=True
        ):
            cue, has = CUES[index], (~row.isnan()).nonzero()[:, 0]
            # Each similarity is measured from the example's usual one, which folds the constant into the terms.
            above_usual = (row - means)[has].tolist()
            terms += [
                Term(cue.kind, cue.name, *term)
                for term in zip(has.tolist(), weights[has].tolist(), above_usual, strict=True)
            ]
        return Margin(label, rival, terms, self._notes(query))

    def evidence(self, query: Features, example: Features) -> Evidence:
        if self._uses_motion(query) and query.subject and example.subject and query.motion and example.motion:
            motion = motion_evidence(query.motion, example.motion, mirror_share=self._fusion(True, False).mirror_share)
            return Evidence(region_evidence(query.subject, example.subject), motion)
        assert query.picture and example.picture  # this method describes every file's picture
        still, who = (query, "query") if query.motion is None else (example, "example")
        cause = "Too few classes have a moving example" if still.motion else _why_still(still, who)
        why = f"{cause}, so there is no motion to line up in time: appearance alone was compared."
        return Evidence(region_evidence(query.picture, example.picture), None, why)

    def _is_empty(self, query: Features) -> bool:
        """A blank query is "none of these", unless blank pictures are among the examples."""
        return query.blank and not self._has_blank

    def _uses_motion(self, query: Features) -> bool:
        return query.motion is not None and self._moving_classes >= min(2, len(self.labels))

    def _by_fusion(self, queries: Sequence[Features]) -> list[tuple[Fusion, list[int]]]:
        kinds: dict[tuple[bool, bool], list[int]] = {}
        for row, query in enumerate(queries):
            kinds.setdefault((self._uses_motion(query), query.is_clip and self._has_frozen), []).append(row)
        return [(self._fusion(*kind), rows) for kind, rows in kinds.items()]

    def _fusion(self, moving: bool, stillness_counts: bool) -> Fusion:
        if (kind := (moving, stillness_counts and not moving)) not in self._fusions:
            self._fusions[kind] = self._fuse(*kind)
        return self._fusions[kind]

    def _fuse(self, moving: bool, stillness_counts: bool) -> Fusion:
        chosen = profile("best" if self.reader else "fast", CLIPS if moving else STILLS)
        if moving and not all(file.motion for file in self.support):  # the still examples need regions of their own
            chosen = chosen.with_cue(CUES.index(PICTURE_REGIONS), trusted_as=CUES.index(SUBJECT_REGIONS))
        elif stillness_counts:
            chosen = chosen.with_pace()

        # It must not refer to `self`: a cycle would keep these tables until a full garbage collection.
        names_of = partial(_name_cosines, self.reader, self.labels, self.class_descriptions, moving)
        y = F.one_hot(self.targets).float()
        return Fusion(chosen, self.kernels[chosen.cues], names_of, names_of(self.support), y)

    def _notes(self, query: Features) -> list[str]:
        if self._is_empty(query):
            return ["The query is one flat colour, so there is nothing to recognise."]
        stills = [example.name for example in self.examples if example.features.motion is None]
        if self._uses_motion(query):
            note = f"No movement was found in {listed(stills, 3)}, so there appearance alone was compared."
            return [note] if stills else []
        if query.motion:
            return ["Too few classes have a moving example, so the clip's middle frame was compared by appearance."]
        if len(stills) < len(self.support) or query.is_clip:
            return [
                f"{_why_still(query, 'query')}, so it was compared by appearance, with the middle frame of any clip."
            ]
        return []


def _name_cosines(
    reader: NameReader | None, labels: list[str], texts: Mapping[str, str], moving: bool, files: Sequence[Features]
) -> Tensor:
    return reader.cosines(files, labels, texts, moving=moving) if reader else torch.zeros(len(files), len(labels))


def _why_still(file: Features, who: str) -> str:
    return f"Nothing moves in the {who}" if file.is_clip else f"The {who} is a still image"
