"""The library, as a program uses it."""

import gc
import io
import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import numpy as np
import plotly.graph_objects as go
import pytest
from PIL import Image

from app import Clip, InputError, InputWarning, Lens, show_progress
from app.analysis.episodes import accuracies
from app.collections.episodes import Episode
from benchmarks.recordings import join
from tests.support.media import moving_scene, read_all, write_clip
from tests.support.worked import ASSETS, action, leaf, source, zipped

LEAVES = ASSETS / "leaves" / "examples"


@pytest.fixture(scope="module")
def leaves():
    return Lens().fit(LEAVES)


def test_every_form_of_one_picture_gets_one_answer(leaves, tmp_path):
    path, image = tmp_path / "query.png", Image.open(ASSETS / "leaves" / "queries" / "hard.jpg")
    image.save(path)
    turned, exif = image.transpose(Image.Transpose.ROTATE_90), Image.Exif()
    exif[274] = 6
    turned.save(tmp_path / "turned.png", exif=exif)
    with path.open("rb") as file:
        forms = [path, str(path), file, io.BytesIO(path.read_bytes()), image, image.convert("RGBA"), np.asarray(image)]
        first, *others = leaves.predict(
            [*forms, Image.open(tmp_path / "turned.png"), np.asarray(image)[..., ::-1][..., ::-1]]
        )
    assert len(others) == 8 and all(
        answer.probabilities == pytest.approx(first.probabilities, abs=1e-5) for answer in others
    )
    assert (first.file, others[5].file) == (str(path), "query 7")


def test_a_clip_in_memory_is_answered_as_its_file_is():
    lens = Lens().fit({label: action(label) for label in ("walk left", "walk right", "wave")})
    query = action("walk left", 2)
    frames, seconds = read_all(query), lens.explain(query).footage.duration_seconds
    from_file, from_memory = lens.predict([query, Clip(np.stack(frames), len(frames) / seconds)])
    assert from_memory.label == "walk left"
    assert from_memory.probabilities == pytest.approx(from_file.probabilities, abs=0.03)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (np.zeros((8, 8, 3), np.float32), "RGB uint8 .* not float32"),
        (np.zeros((8, 8), np.uint8), r"not uint8 of \(8, 8\)"),
        (np.zeros((4, 8, 8, 3), np.uint8), r"Clip\(frames, fps\)"),
        (Clip([], 25), "no frames"),
        (Clip(moving_scene(3), 0), "fps must be"),
        (Clip([np.zeros((8, 8, 3), np.uint8), np.zeros((9, 8, 3), np.uint8)], 25), "of one size"),
        (b"\xff\xd8", "give a path, .* not bytes"),
        (io.StringIO("text"), "opened as binary"),
        ([None], "not NoneType"),
        ("missing.jpg", "missing.jpg: no such file"),
    ],
)
def test_other_inputs_are_told_what_is_wanted(leaves, given, words):
    with pytest.raises(InputError, match=words):
        leaves.predict(given)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Lens().predict(leaf("oak")), "no examples"),
        (lambda: Lens().fit([leaf("oak")]), "must be a dict"),
        (lambda: Lens().fit({"oak": []}), "has no examples"),
        (lambda: Lens().fit({1: leaf("oak")}), "must be text"),
        (lambda: Lens().fit({"oak": [leaf("oak"), "missing.jpg"]}), "missing.jpg"),
        (lambda: Lens().fit({"oak": leaf("oak")}, descriptions={"elm": "a tree"}), "no class “elm”"),
        (lambda: Lens(quality="good"), "fast or best, not 'good'"),
        (lambda: Lens(sensitivity=2), "from 0 to 1, not 2"),
    ],
)
def test_misuse_gets_one_clear_line(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_what_a_collection_leaves_out_is_a_warning_and_a_failed_fit_changes_nothing(tmp_path):
    shutil.copytree(LEAVES / "oak", tmp_path / "oak")
    (tmp_path / "oak" / "broken.jpg").write_text("no picture")
    with pytest.warns(InputWarning, match=r"broken\.jpg"):
        lens = Lens().fit(tmp_path)
    with pytest.raises(InputError):
        lens.fit({"elm": tmp_path / "oak" / "broken.jpg"})
    problems = []
    assert [answer.label for answer in lens.predict(tmp_path, on_problem=problems.append)] == ["oak"] * 3
    assert len(problems) == 1


def test_an_explanation_is_of_the_answer_that_was_given(leaves, monkeypatch):
    (answer,) = leaves.predict(ASSETS / "leaves" / "queries" / "hard.jpg")
    monkeypatch.setattr(leaves.classifier, "judge", pytest.fail)
    monkeypatch.setattr(leaves.recogniser.method.extractor, "encode", pytest.fail)
    why = leaves.explain(answer, rival="ginkgo")
    assert why.answer == answer and (why.label, why.rival, why.example.label) == (answer.label, "ginkgo", "ginkgo")
    assert why.margin.margin == pytest.approx(np.log(answer.probability / answer.probabilities["ginkgo"]), abs=1e-3)
    assert why.maps["attention"].ndim == 3 and why.maps["attention"].sum() == pytest.approx(1, abs=1e-4)
    assert isinstance(why.plots["Relation matrix"], go.Figure) and "<script" not in why._repr_html_()


def test_a_saved_set_keeps_examples_from_memory_and_its_settings(tmp_path):
    array = np.array(Image.open(leaf("oak")))
    lens = Lens(model="saml", sensitivity=0.2).fit({"oak": array, "maple": Image.open(leaf("maple"))})
    array[:] = 0
    lens.save(tmp_path / "set.lens")
    again = Lens.load(tmp_path / "set.lens")
    assert again.settings == lens.settings and again.predict(leaf("oak")) == lens.predict(leaf("oak"))
    assert Lens.load(tmp_path / "set.lens", model="default").settings == Lens(sensitivity=0.2).settings


def test_a_strangers_set_cannot_choose_a_download(leaves, tmp_path):
    leaves.save(tmp_path / "set.lens")
    with ZipFile(tmp_path / "set.lens") as honest, ZipFile(tmp_path / "other.lens", "w") as other:
        manifest = json.loads(honest.read("fewshot-lens.json"))
        manifest["settings"] = {"model": "some/one", "backbone": "any/thing", "quality": [], "sensitivity": 7}
        for name in honest.namelist():
            other.writestr(name, json.dumps(manifest) if name.endswith(".json") else honest.read(name))
    problems = []
    assert Lens.load(tmp_path / "other.lens", on_problem=problems.append).settings == leaves.settings
    assert len(problems) == 4


def test_a_pickle_needs_neither_the_files_nor_the_cache(tmp_path, monkeypatch):
    lens = Lens(sensitivity=0.3).fit(zipped(tmp_path / "set.zip", leaf("oak"), leaf("maple")))
    (before,), pickled, unpacked = (
        lens.predict(leaf("oak", 2)),
        pickle.dumps(lens),
        lens.collection.items[0].source.path,
    )
    del lens
    gc.collect()
    assert not unpacked.exists()
    monkeypatch.setenv("FEWSHOT_LENS_CACHE", str(tmp_path / "empty"))
    again = pickle.loads(pickled)
    why = again.explain(leaf("oak", 2))
    assert why.answer.probabilities == pytest.approx(before.probabilities, abs=0.01) and "Example of oak" in why.html
    assert again.settings.sensitivity == 0.3 and pickle.loads(pickle.dumps(before)) == before


def test_threads_share_a_lens(leaves):
    picture = np.asarray(Image.open(leaf("oak")))
    queries = [np.roll(picture, 7 * number, 1) for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        together = [answers[0].probabilities for answers in pool.map(leaves.predict, queries)]
    assert together == [pytest.approx(answer.probabilities, abs=1e-5) for answer in leaves.predict(queries)]


def test_examples_are_found_after_a_change_of_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(ASSETS)
    lens = Lens().fit("leaves/examples")
    monkeypatch.chdir(tmp_path)
    assert "Example of oak" in lens.explain(leaf("oak")).html


def test_progress_is_shown_only_when_asked(leaves, capsys):
    leaves.evaluate(episodes=3)
    assert capsys.readouterr() == ("", "")
    with show_progress():
        leaves.evaluate(episodes=3)
    assert "Episodes" in capsys.readouterr().err


def test_measurements_judge_a_long_clip_as_predict_does(tmp_path):
    other = source(write_clip(tmp_path / "ball.mp4", moving_scene(110)))
    join([other, source(action("wave", 3))], padded := tmp_path / "padded.mp4")
    examples = {label: [action(label, 1), action(label, 2)] for label in ("wave", "squat", "walk left")}
    lens = Lens().fit(examples)
    (answer,) = lens.predict(padded)
    assert answer.stretch and answer.label == "wave"

    (tested,) = lens.report({"wave": padded}).findings.study.outcomes
    with_it = Lens().fit(examples | {"wave": [*examples["wave"], padded]})
    (left_out,) = (o for o in with_it.report().findings.study.outcomes if o.item.name == str(padded))
    for outcome in (tested, left_out):
        assert outcome.answer.stretch == answer.stretch
        assert outcome.answer.probabilities == pytest.approx(answer.probabilities, abs=1e-4)
    episode = Episode(lens.classifier.examples, [tested.item])
    assert accuracies(episode, lens.recogniser.fit, lens.study().answerer)[0] == 1
