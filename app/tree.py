"""Where the project's other folders are: beside `app` in a checkout, and inside `fewshot_lens` once installed."""

from pathlib import Path

PACKAGE = Path(__file__).parent
IS_INSTALLED = (PACKAGE / "models").is_dir()
ROOT = PACKAGE if IS_INSTALLED else PACKAGE.parent
ASSETS, CHECKPOINTS = ROOT / "assets", ROOT / "checkpoints"
