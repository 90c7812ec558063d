"""The default method: SAML's regions and Manta's motion, fused by ridge regression."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from ..features.cache import Cache
from ..features.describer import batched
from ..features.extractor import DefaultExtractor
from ..features.features import Features
from ..features.patches import PatchExtractor
from ..media.names import listed
from ..progress import tracked
from .alignment import motion_evidence
from .constants import CLIPS, STILLS, profile
from .cues import CUES, PICTURE_REGIONS, SUBJECT_REGIONS, Pooling
from .evidence import Evidence
from .fusion import ROWS_AT_ONCE, Fusion
from .likeness import likeness
from .margin import NAMES, SIZES, Margin, Term
from .method import Classifier, Example, Method, Task, Verdicts
from .names import NameReader
from .regions import region_evidence
from .similarities import Columns, Similarities

ALL_PAIRS_UP_TO = 500  # examples: more are compared by pooled vectors, in time and memory that are linear in them
GUESSING = 0.7  # of a Confidence's `telling`


class DefaultMethod(Method):
    title = "Few-Shot Lens"
    extractor: DefaultExtractor

    def __init__(self, extractor: DefaultExtractor) -> None:
        self.extractor = self.step_extractor = extractor
        self.patch_extractor = PatchExtractor(extractor)

    def reader(self, cache: Cache[Features]) -> NameReader | None:
        return NameReader(self.extractor.siglip_text, cache) if self.extractor.uses_siglip else None

    def likeness(self, files: Sequence[Features], similarities: Similarities) -> Tensor:
        return likeness(files, "best" if self.extractor.uses_siglip else "fast", similarities)

    def compare_ahead(self, tasks: Sequence[Task], similarities: Similarities) -> None:
        partners: dict[Features, dict[Features, None]] = defaultdict(dict)
        for support, queries in tasks:
            if len(support) <= ALL_PAIRS_UP_TO:
                examples = dict.fromkeys(support)
                for file in (*support, *queries):
                    partners[file] |= examples
        for file, others in tracked(partners.items(), len(partners), "Comparing"):
            for cue in profile("fast", CLIPS if file.motion else STILLS).cues:
                if CUES[cue].match:
                    similarities.matched(CUES[cue], [file], list(others))

    def fit(
        self,
        examples: Sequence[Example],
        similarities: Similarities,
        cache: Cache[Features],
        class_descriptions: Mapping[str, str],
    ) -> Classifier:
        pooling = Pooling([example.features for example in examples]) if len(examples) > ALL_PAIRS_UP_TO else None
        return RidgeClassifier(examples, similarities, self.reader(cache), class_descriptions, pooling)


class RidgeClassifier(Classifier):
    def __init__(
        self,
        examples: Sequence[Example],
        similarities: Similarities,
        reader: NameReader | None,
        class_descriptions: Mapping[str, str],
        pooling: Pooling | None,
    ) -> None:
        super().__init__(examples)
        self.similarities, self.reader, self.class_descriptions = similarities, reader, dict(class_descriptions)
        self.pooling = pooling
        self._moving_classes = len({example.label for example in examples if example.features.motion})
        self._has_frozen = any(file.is_clip and not file.motion for file in self.support)
        self._has_blank = any(file.blank for file in self.support)
        self._fusions: dict[tuple[bool, bool], Fusion] = {}
        self._by_fusion(self.support)  # so that a query like the examples does not wait for its ridge

    def refit(self, examples: Sequence[Example]) -> Classifier:
        return RidgeClassifier(examples, self.similarities, self.reader, self.class_descriptions, self.pooling)

    def judge(self, queries: Sequence[Features]) -> Verdicts:
        logits, familiarity = torch.empty(len(queries), len(self.labels)), torch.empty(len(queries))
        for fusion, rows in self._by_fusion(queries):
            for some in batched(rows, ROWS_AT_ONCE):
                logits[some], familiarity[some] = fusion.judge([queries[row] for row in some])
        seen = torch.tensor([not self._is_empty(query) for query in queries])
        return Verdicts(logits * seen[:, None], familiarity * seen)

    def judge_left_out(self) -> Verdicts:
        logits, familiarity = torch.empty(len(self.support), len(self.labels)), torch.empty(len(self.support))
        for fusion, rows in self._by_fusion(self.support):
            logits[rows], familiarity[rows] = fusion.judge_left_out(torch.tensor(rows))
        return Verdicts(logits, familiarity)

    def similarity(self, rows: Sequence[Features], columns: Sequence[Features]) -> Tensor:
        result = torch.empty(len(rows), len(columns))
        for fusion, chosen in self._by_fusion(rows):
            ready = fusion.examples if columns is self.support else Columns(self.similarities, fusion.cues, columns)
            result[chosen] = 1 - fusion.distances(ready.table([rows[row] for row in chosen]))
        return result

    def explain(self, query: Features, label: str, rival: str | None) -> Margin:
        if rival is None or self._is_empty(query):
            return Margin(label, rival, [], self._notes(query))
        ((fusion, _),) = self._by_fusion([query])
        fit, names, table = fusion.fit, fusion.name_cosines([query]), fusion.examples.table([query])
        gain = float(fusion.confidence.gain)

        def margin(by_label: Tensor) -> Tensor:
            return gain * (by_label[..., self.labels.index(label)] - by_label[..., self.labels.index(rival)])

        terms = [Term(SIZES, SIZES, None, float(margin(fit.bias)))] if fit.bias.abs().max() > 1e-6 else []
        if self.reader:
            terms.append(Term(NAMES, NAMES, None, float(margin(fit.name_scores(names)))))
        # Each similarity is measured from the example's usual one, which folds the constant into the terms.
        for cue, weights, row in zip(fusion.cues, fit.weights(margin(fit.dual)), table[:, 0] - fit.means, strict=True):
            has = (~row.isnan()).nonzero()[:, 0]
            parts = zip(has.tolist(), weights[has].tolist(), row[has].tolist(), strict=True)
            terms += [Term(cue.kind, cue.name, *part) for part in parts]
        return Margin(label, rival, terms, self._notes(query))

    def evidence(self, query: Features, example: Features) -> Evidence:
        words = self.pooling.vocabularies if self.pooling else {}
        if self._uses_motion(query) and query.subject and example.subject and query.motion and example.motion:
            share = self._fusion(True, False).mirror_share
            motion = motion_evidence(query.motion, example.motion, mirror_share=share, pooled=bool(self.pooling))
            return Evidence(region_evidence(query.subject, example.subject, words.get(SUBJECT_REGIONS)), motion)
        assert query.picture and example.picture  # this method describes every file's picture
        still, who = (query, "query") if query.motion is None else (example, "example")
        cause = "Too few classes have a moving example" if still.motion else _why_still(still, who)
        why = f"{cause}, so there is no motion to line up in time: appearance alone was compared."
        return Evidence(region_evidence(query.picture, example.picture, words.get(PICTURE_REGIONS)), None, why)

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
        names = self.reader.vectors(self.labels, self.class_descriptions, moving=moving) if self.reader else None
        return Fusion(
            chosen.for_pooling() if self.pooling else chosen,
            self.support,
            self.targets,
            self.similarities,
            names,
            self.pooling,
        )

    def _notes(self, query: Features) -> list[str]:
        if self._is_empty(query):
            return ["The query is one flat colour, so there is nothing to recognise."]
        pooled = "With so many examples, regions are compared by their kinds and movements as wholes, not pair by pair."
        guessing = "The examples cannot tell their own classes apart, so this is little more than a guess."
        ((fusion, _),) = self._by_fusion([query])
        is_guessing = float(fusion.confidence.telling) < GUESSING
        return [guessing] * is_guessing + self._notes_on_motion(query) + [pooled] * bool(self.pooling)

    def _notes_on_motion(self, query: Features) -> list[str]:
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


def _why_still(file: Features, who: str) -> str:
    return f"Nothing moves in the {who}" if file.is_clip else f"The {who} is a still image"
