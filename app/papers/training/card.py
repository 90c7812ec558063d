"""What a finished run reports of itself, and the model card made from that."""

from dataclasses import dataclass
from typing import Any

from huggingface_hub import ModelCardData

from ..folder import TITLES
from .scoring import Accuracy

PAPERS = {
    "manta": "Manta (Huang et al., AAAI 2025): Matryoshka Mamba over a backbone's features of each frame",
    "saml": "SAML (Hao et al., ICCV 2019): a relation matrix of two pictures' regions, scored by an MLP",
    "motion": "The default method's motion model: a small CNN and Manta's Matryoshka Mamba over optical flow",
}


@dataclass(frozen=True)
class About:
    kind: str
    trained_on: str  # a few words
    command: str  # names the data without saying where it lay
    notes: str = ""  # credits, and whatever else the card should say
    license: str | None = None


@dataclass(frozen=True)
class Results:
    about: About
    settings: dict[str, Any]
    classes: dict[str, list[str]]  # by split; empty for generated motion
    chosen_episode: int
    test: list[Accuracy]
    untrained_prototypes: list[Accuracy]  # on the same episodes; empty unless the backbone is frozen


def model_card(results: Results) -> str:
    about = results.about
    header = ModelCardData(license=about.license, tags=["few-shot-learning", "fewshot-lens", about.kind])
    sizes = ", ".join(f"{len(classes)} for {name}" for name, classes in results.classes.items())
    sections = [
        f"---\n{header.to_yaml()}\n---",
        f"# {TITLES[about.kind]}",
        f"{PAPERS[about.kind]}. Trained with Few-Shot Lens on {about.trained_on}.",
        about.notes,
        "## Accuracy",
        "On test classes, which neither training nor the choice of checkpoint saw, with 95% intervals over episodes.",
        _table(results),
        "## Recipe",
        f"```\n{about.command}\n```",
        f"These are the weights after episode {results.chosen_episode}, which did best on validation."
        + (f" Classes: {sizes}." if sizes else "")
        + " `results.json` holds every setting, and `curves.csv` the curves.",
        "## Use",
        "```\nfewshot-lens predict --model FOLDER_OR_HUB_ID --support EXAMPLES QUERY\n```",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _table(results: Results) -> str:
    rows = [["", *(f"{score.task}, {score.episodes} episodes" for score in results.test)]]
    rows.append(["---"] * len(rows[0]))
    rows.append(["This model", *map(str, results.test)])
    if results.untrained_prototypes:
        rows.append(["Untrained prototypes on the same features", *map(str, results.untrained_prototypes)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
