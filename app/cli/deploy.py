"""`deploy USER/SPACE`: upload just what a Hugging Face Space needs."""

import argparse
import shutil
import sys
import tempfile
from http import HTTPStatus
from importlib import metadata
from pathlib import Path

from huggingface_hub import HfApi, SpaceHardware
from huggingface_hub.errors import HfHubHTTPError

from ..errors import InputError
from ..tree import IS_INSTALLED, PACKAGE, ROOT

DISTRIBUTION = "fewshot-lens"
# Each folder, and what to leave out of it: an installed app holds the others, and assets/*.py only draw the examples.
FOLDERS = {"app": ("models", "checkpoints", "assets"), "models": (), "checkpoints": (), "assets": ("*.py",)}
FILES = ("app.py", "README.md", "requirements.txt", "LICENSE", "docs/screenshot.png")
LAUNCHER = "from app.cli import main\n\nmain()\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", nargs="?", metavar="USER/SPACE", help="created if it does not exist")
    parser.add_argument("--dry-run", type=Path, metavar="DIR", help="write the Space's files here, and upload nothing")
    parser.add_argument("--private", action="store_true", help="make a new Space private")
    parser.add_argument(
        "--hardware",
        choices=[kind.value for kind in SpaceHardware],
        metavar="KIND",
        help="of a new Space, such as zero-a10g (ZeroGPU) or cpu-basic (default: the Hub's own)",
    )


def run(args: argparse.Namespace) -> None:
    if args.dry_run:
        write_tree(args.dry_run)
        print(f"Wrote the Space's files to {args.dry_run}", file=sys.stderr)
    elif not args.space or args.space.count("/") != 1:
        raise InputError("name the Space as USER/SPACE, or give --dry-run DIR")
    else:
        with tempfile.TemporaryDirectory() as folder:
            write_tree(Path(folder))
            url = upload(Path(folder), args.space, private=args.private, hardware=args.hardware)
        print(f"The Space is building at {url}", file=sys.stderr)


def write_tree(target: Path) -> None:
    if target.exists() and any(target.iterdir()):
        raise InputError(f"{target}: the folder is not empty")
    origins = {name: PACKAGE if name == "app" else ROOT / name for name in FOLDERS}
    if any(target.resolve().is_relative_to(origin.resolve()) for origin in origins.values()):
        raise InputError(f"{target}: this is inside a folder that would be copied")
    for name, unwanted in FOLDERS.items():
        shutil.copytree(origins[name], target / name, ignore=shutil.ignore_patterns(".*", "__pycache__", *unwanted))
    for name, content in _top_files().items():
        (target / name).parent.mkdir(exist_ok=True)
        (target / name).write_bytes(content)


def _top_files() -> dict[str, bytes]:
    """A checkout has them. An installed package has its README and its requirements in its metadata."""
    if not IS_INSTALLED:
        return {name: (ROOT / name).read_bytes() for name in FILES if (ROOT / name).exists()}
    required = "".join(f"{line}\n" for line in metadata.requires(DISTRIBUTION) or () if "extra ==" not in line)
    texts = {
        "app.py": LAUNCHER,
        "README.md": metadata.metadata(DISTRIBUTION)["Description"],
        "requirements.txt": required,
    }
    return {name: text.encode() for name, text in texts.items()}


def upload(folder: Path, space: str, *, private: bool, hardware: str | None) -> str:
    """One commit, which also deletes what an earlier version left in the app's folders. Returns the Space's URL."""
    hub, kind = HfApi(), SpaceHardware(hardware) if hardware else None
    try:
        url = hub.create_repo(
            space, repo_type="space", space_sdk="gradio", space_hardware=kind, private=private or None, exist_ok=True
        )
        hub.upload_folder(
            repo_id=space,
            repo_type="space",
            folder_path=folder,
            delete_patterns=[f"{name}/*" for name in FOLDERS],
            commit_message="Deploy Few-Shot Lens",
        )
    except Exception as error:  # a network error's type depends on the version of huggingface_hub
        if isinstance(error, HfHubHTTPError) and error.response.status_code == HTTPStatus.PAYMENT_REQUIRED:
            advice = "a free account can create one with --hardware zero-a10g"
            raise InputError(f"{space}: a Space on that hardware needs a paid plan; {advice}") from error
        cause = " ".join(str(error).split())
        raise InputError(f"{space}: could not be uploaded; check the name, and `hf auth login` ({cause})") from error
    return str(url)
