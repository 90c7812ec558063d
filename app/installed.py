"""The wheel's entry point: installed as `fewshot_lens/__init__.py`, beside `app/` and `models/`."""

import sys
from pathlib import Path


def main() -> None:
    """Run the command line from the installed tree, as `python -m app` does in a checkout."""
    sys.path.insert(0, str(Path(__file__).parent))
    from app.cli import main as run

    run()
