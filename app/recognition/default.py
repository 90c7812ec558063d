"""The default method: SAML's regions and Manta's motion, fused by ridge regression."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import torch
from torch import Tensor

from app.features.description import Description
from app.features.extractor import DefaultExtractor
from app.recognition.alignment import motion_evidence
from app.recognition.cues import CUES
from app.recognition.evidence import Evidence
from app.recognition.explanation import SIZES, Explanation, Term
from app.recognition.method import Classifier, Example, Method, Verdicts
from app.recognition.regions import region_evidence
from app.recognition.similarities import Similarities
from models import ridge


class DefaultMethod(Method):
    title = "Few-Shot Lens"

    def __init__(self, extractor: DefaultExtractor) -> None:
        self.extractor = extractor

    def similarities(self) -> Similarities:
        return Similarities(CUES)

    def fit(
        self, examples: Sequence[Example], similarities: Similarities, class_descriptions: Mapping[str, str]
    ) -> Classifier:
        return RidgeClassifier(examples, similarities)


class RidgeClassifier(Classifier):
    def __init__(self, examples: Sequence[Example], similarities: Similarities) -> None:
        super().__init__(examples)
        self.similarities = similarities
        self.kernels = similarities.table(self.support, self.support).double()
        moving = any(d.motion for d in self.support)
        self.trust = torch.tensor([cue.for_clips if moving else cue.for_stills for cue in CUES]).double()
        self.used = self.trust > 0

    @cached_property
    def fit(self) -> ridge.Fit:
        return ridge.fit(self.kernels[self.used], self.targets, self.trust[self.used])

    def judge(self, queries: Sequence[Description]) -> Verdicts:
        scores = self.fit.scores(self.similarities.table(queries, self.support).double()[self.used])
        return Verdicts(10 * scores, (20 * (scores.amax(1) - 0.2)).sigmoid())

    def judge_left_out(self) -> Verdicts:
        scores = ridge.left_out_scores(self.kernels[self.used], self.targets, self.trust[self.used])
        return Verdicts(10 * scores, (20 * (scores.amax(1) - 0.2)).sigmoid())

    def similarity(self, rows: Sequence[Description], columns: Sequence[Description]) -> Tensor:
        table = self.similarities.table(rows, columns)[self.used]
        scales = self.fit.scales.float()[:, None, None]
        return (scales * table).nansum(0) / (scales * ~table.isnan()).sum(0)

    def explain(self, query: Description, label: str, rival: str | None) -> Explanation:
        if rival is None:
            return Explanation(label, None, [], [])
        ours, theirs = self.labels.index(label), self.labels.index(rival)
        table = self.similarities.table([query], self.support).double()[self.used, 0]
        weights = 10 * (self.fit.weights[..., ours] - self.fit.weights[..., theirs])
        terms = [Term(SIZES, "prior", None, 10 * float(self.fit.bias[ours] - self.fit.bias[theirs]))]
        cues = [cue for cue, used in zip(CUES, self.used, strict=True) if used]
        for cue, weight, row, mean in zip(cues, weights, table, self.fit.means, strict=True):
            (has,) = (~row.isnan()).nonzero(as_tuple=True)
            terms.append(Term(cue.kind, cue.name, None, -float(weight[has] @ mean[has])))
            terms += [Term(cue.kind, cue.name, i, float(weight[i]), float(row[i])) for i in has.tolist()]
        return Explanation(label, rival, terms, [])

    def evidence(self, query: Description, example: Description) -> Evidence:
        if query.subject and example.subject and query.motion and example.motion:
            regions = region_evidence(query.subject, example.subject)
            return Evidence(regions, motion_evidence(query.motion, example.motion))
        assert query.picture and example.picture
        return Evidence(region_evidence(query.picture, example.picture), None, _why_still(query, example))


def _why_still(query: Description, example: Description) -> str:
    who, still = ("query", query) if query.motion is None else ("example", example)
    cause = f"Nothing moves in the {who}" if still.is_clip else f"The {who} is a still image"
    return f"{cause}, so there is no motion to line up in time. The two were compared by appearance alone."
