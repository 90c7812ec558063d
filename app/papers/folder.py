"""A trained model's folder, on this computer or on the Hub."""

import json
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..media.failures import reading
from ..networks import WEIGHTS_FILE, FrameManta, HubModel, MotionManta, Pretrained, Saml

CONFIG_FILE, RESULTS_FILE = "config.json", "results.json"
KINDS: dict[str, type[Pretrained]] = {"manta": FrameManta, "saml": Saml, "motion": MotionManta}
TITLES = {"manta": "Manta", "saml": "SAML", "motion": "Motion Manta"}
NOT_A_MODEL = "not a model that `train` made, or a damaged one"


@dataclass(frozen=True)
class ModelFolder:
    name: str  # what the person called it
    path: Path
    kind: str  # one of KINDS

    @property
    def title(self) -> str:
        """Without the folders above it, which a page's visitors have no business knowing."""
        return f"{TITLES[self.kind]}: {Path(self.name).resolve().name}"

    def load(self) -> Pretrained:
        with reading(self.name, NOT_A_MODEL):
            return KINDS[self.kind].from_pretrained(self.path)


def find_model(name: str) -> ModelFolder:
    """A folder, or a Hub id with an optional `@revision`. Only its config and its safetensors are ever read."""
    path = Path(name) if Path(name).is_dir() else _download(name)
    if not all((path / file).is_file() for file in (CONFIG_FILE, WEIGHTS_FILE)):
        raise InputError(f"{name}: a model's folder must hold {CONFIG_FILE} and {WEIGHTS_FILE}")
    return ModelFolder(name, path, _kind(name, path / CONFIG_FILE))


def _kind(name: str, config: Path) -> str:
    with reading(name, NOT_A_MODEL):
        kind = json.loads(config.read_bytes())["kind"]
        if kind not in KINDS:
            raise InputError(f"{name}: {NOT_A_MODEL}")
    return kind


def _download(name: str) -> Path:
    repo, _, revision = name.partition("@")
    missing = f"{name}: no such model; give default, manta, saml, a folder, or a Hub id that can be reached"
    if repo.count("/") != 1:
        raise InputError(missing)
    try:
        config = HubModel(repo, revision or "main").file(CONFIG_FILE)
        _kind(name, config)  # before the weights, which may be a stranger's many gigabytes
        return HubModel(repo, config.parent.name).file(WEIGHTS_FILE).parent  # the cache names a folder by its commit
    except (OSError, ValueError) as error:
        raise InputError(missing) from error
