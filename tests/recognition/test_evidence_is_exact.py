import gc
import itertools
import math

import pytest
import torch

from app.features.cache import Cache, default_folder
from app.features.features import Features
from app.loading import ModelChoice, load_method
from app.recognition.cues import CUES, MIRRORED, MOVEMENT, PICTURE_REGIONS, SUBJECT_REGIONS
from app.recognition.margin import NAMES
from app.recognition.names import words_of
from app.recognition.recogniser import Recogniser
from app.recognition.similarities import Cue, Similarities
from tests.support.teaching import ask, describe, teach
from tests.support.worked import action, leaf

MIXED = {"wave": [action("wave"), action("wave", 2), leaf("oak")], "squat": [action("squat")], "leaf": [leaf("maple")]}


@pytest.fixture(params=["all pairs", "pooled"])
def either_way(request, monkeypatch):
    """As a small set is compared, then as a large one is."""
    if request.param == "pooled":
        monkeypatch.setattr("app.recognition.default.ALL_PAIRS_UP_TO", 1)


def assert_margins_add_up(classifier, query):
    probabilities = classifier.predict([query])[0].probabilities
    for label, rival in itertools.permutations(classifier.classes, 2):
        margin = math.log(probabilities[label] / probabilities[rival])
        assert classifier.explain(query, label, rival).margin == pytest.approx(margin, abs=1e-3)


@pytest.mark.parametrize("query", [action("wave", 3), leaf("maple", 2)])
def test_the_terms_add_up_to_the_margin_between_any_two_classes(recogniser, query, either_way):
    assert_margins_add_up(teach(recogniser, MIXED), describe(recogniser, query))


def test_the_maps_and_the_scales_add_up_to_the_similarities_that_were_scored(recogniser, either_way):
    classifier, query = teach(recogniser, MIXED), describe(recogniser, action("wave", 3))
    example = classifier.support[0]
    used = [classifier.pooling.cue(cue, []) for cue in CUES] if classifier.pooling else CUES
    scored = dict(zip(CUES, recogniser.similarities.table(used, [query], [example]).flatten().tolist(), strict=True))
    evidence = classifier.evidence(query, example)
    regions, motion = evidence.regions, evidence.motion
    painted = regions.query.contribution.sum() + regions.example.contribution.sum()
    assert painted == pytest.approx(scored[SUBJECT_REGIONS], abs=1e-4)
    assert [scale.scale for scale in motion.scales] == [1, 2, 4]
    weights = {term.cue: term.weight for term in classifier.explain(query, "wave", "squat").terms if term.example == 0}
    cues = (MOVEMENT, MIRRORED)
    movement = sum(weights[cue.name] * scored[cue] for cue in cues) / sum(weights[cue.name] for cue in cues)
    assert sum(scale.value for scale in motion.scales) == pytest.approx(movement, abs=1e-4)
    assert sum(motion.parts.values()) == pytest.approx(movement, abs=1e-4)
    by_scale = sum(match.value for scale in motion.scales for match in scale.matches)
    assert by_scale == pytest.approx(motion.parts["matched moments"], abs=1e-4)


def test_a_query_is_answered_the_same_alone_and_among_others(recogniser, either_way):
    classifier = teach(recogniser, MIXED)
    queries = [describe(recogniser, path) for path in (action("wave", 3), leaf("maple", 2), action("squat", 2))]
    for query, among in zip(queries, classifier.predict(queries), strict=True):
        assert classifier.predict([query])[0].probabilities == pytest.approx(among.probabilities, abs=1e-5)


def test_each_pair_is_compared_once_and_a_query_leaves_nothing_behind():
    pairs = []

    def product(own, others):
        pairs.extend(others)
        return torch.stack(others) @ own

    similarities = Similarities()
    cue = Cue("product", "appearance", lambda file: file.pooled, match=product)
    files = [Features(0, torch.tensor([float(value)])) for value in range(1, 6)]
    similarities.table([cue], files[:4], files[:4])
    table = similarities.table([cue], files[::-1], files[::-1])
    assert len(pairs) == 5 * 6 // 2
    assert table[0].equal(torch.outer(*[torch.arange(5.0, 0, -1)] * 2))
    similarities.table([cue], [Features(0, torch.ones(1))], files)
    gc.collect()
    assert len(similarities._matches[cue]) == 5


def test_moving_clips_are_not_compared_by_their_pictures_regions(recogniser):
    fresh = Recogniser(recogniser.method, recogniser.describer.cache)
    ask(fresh, teach(fresh, {"wave": [action("wave")], "squat": [action("squat")]}), action("wave", 2))
    assert SUBJECT_REGIONS in fresh.similarities._matches and PICTURE_REGIONS not in fresh.similarities._matches


def test_the_best_quality_reads_names_and_stays_exact():
    best = Recogniser(load_method(ModelChoice(quality="best")), Cache(Features, default_folder()))
    files = {"a ginkgo leaf": [leaf("ginkgo")], "a maple leaf": [leaf("maple")], "a cartoon person": [action("wave")]}
    named, query = teach(best, files), describe(best, leaf("maple", 2))
    swapped = teach(best, dict(zip(list(files)[1:] + list(files)[:1], files.values(), strict=True)))
    assert_margins_add_up(named, query)
    helped = named.explain(query, "a maple leaf", "a ginkgo leaf").by_kind()[NAMES]
    assert helped > 0.1
    assert abs(swapped.explain(query, "a maple leaf", "a ginkgo leaf").by_kind()[NAMES]) < helped / 3
    assert ask(best, swapped, leaf("maple", 2)).label == "a cartoon person"

    later = Recogniser(load_method(ModelChoice(quality="best")), Cache(Features, default_folder()))
    later.method.extractor.siglip_text = lambda: pytest.fail("the names were read a second time")
    assert teach(later, files).predict([query]) == named.predict([query])


@pytest.mark.parametrize(
    ("name", "words"), [("011.Rusty_Blackbird", "Rusty Blackbird"), ("BabyCrawling", "Baby Crawling"), ("7", "7")]
)
def test_folder_names_are_read_as_words(name, words):
    assert words_of(name) == words


@pytest.mark.skipif(not (torch.cuda.is_available() or torch.backends.mps.is_available()), reason="needs a GPU")
def test_a_gpu_gives_the_cpus_answers():
    answers = []
    for device in ("cpu", "auto"):
        recogniser = Recogniser(load_method(ModelChoice(device=device)), Cache(Features, None))
        answers.append(ask(recogniser, teach(recogniser, MIXED), action("wave", 3)).probabilities)
    assert answers[1] == pytest.approx(answers[0], abs=0.03)
