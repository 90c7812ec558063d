"""`serve`: open the page."""

import argparse
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..bounds import HOSTED, LOCAL, Bounds
from ..collections.given import sources_of
from ..errors import InputError
from ..lens import Lens
from ..loading import Settings
from ..media.scratch import process_folder
from ..networks import choose_device
from ..project.projects import default_home
from ..registry import ModelRegistry
from ..ui.guard import is_loopback
from ..ui.server import running, warm_up
from ..ui.store import Keeping
from ..ui.visitor import OfferedFolder
from ..ui.zero_gpu import is_zero_gpu, lender
from .common import add_model_options, options_of, warn
from .reading import add_reading_options, given_collection

LOGINS_VARIABLE = "FEWSHOT_LENS_AUTH"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", help="the address to listen on (default: GRADIO_SERVER_NAME, or 127.0.0.1)")
    parser.add_argument("--port", type=int, help="default: GRADIO_SERVER_PORT, or the first free one from 7860")
    parser.add_argument(
        "--auth",
        action="append",
        metavar="USER:PASSWORD",
        help=f"ask for a login; repeat it for more people (default: {LOGINS_VARIABLE}, separated by spaces)",
    )
    parser.add_argument(
        "--hosted",
        action="store_true",
        help="keep visitors apart and within bounds, as on any address but loopback: for use behind a proxy",
    )
    parser.add_argument(
        "--support", type=Path, metavar="SET", help="the examples that /api answers from, and that the page starts with"
    )
    parser.add_argument(
        "--project",
        type=Path,
        metavar="DIR",
        help="the project to open or create; with --auth, where each login's are kept",
    )
    add_reading_options(parser)
    parser.add_argument("--folder", type=Path, metavar="DIR", help="files to sort on the page, read where they lie")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    logins = [_login(text) for text in args.auth or os.environ.get(LOGINS_VARIABLE, "").split()]
    if args.port is not None and not 0 < args.port < 65536:
        raise InputError(f"the port must be from 1 to 65535, not {args.port}")
    hosted = args.hosted or is_hosted(args.host)
    bounds = HOSTED if hosted else LOCAL
    if args.folder and hosted and not logins:
        raise InputError("--folder: every visitor of a hosted server would see those files; add --auth")
    offered = offered_folder(args.folder, bounds) if args.folder else OfferedFolder()
    lend_gpu = lender() if is_zero_gpu() else None
    collection = given_collection(args, args.support) if args.support else None
    usual = usual_settings(args, collection.settings if collection else {})
    registry = ModelRegistry(usual, hosted=hosted, on_device=lend_gpu)
    if lend_gpu:  # its calls run in a forked process, in which whatever is loaded would be lost
        for choice in registry.choices():
            registry.load(choice)
    support = registry.lens(usual).fit(collection, on_problem=warn) if collection else None

    keeping = where_to_keep(args.project, support, hosted=hosted, has_logins=bool(logins))
    keeping = replace(keeping, offered=offered)
    server = running(registry, bounds, host=args.host, port=args.port, logins=logins, keeping=keeping, support=support)
    with suppress(KeyboardInterrupt), server as (blocks, store):
        print(f"Few-Shot Lens is at {blocks.share_url or blocks.local_url}", file=sys.stderr, flush=True)
        threading.Thread(target=warm_up, args=[store], daemon=True).start()
        while True:
            time.sleep(0.1)
    process_folder().delete()
    for worker in multiprocessing.active_children():
        worker.terminate()
    os._exit(0)  # Python would wait for the threads that are inside a network or a decoder


def offered_folder(folder: Path, bounds: Bounds) -> OfferedFolder:
    """Its files are named from the folder down, so that the page shows none of the server's paths."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    sources = list(sources_of(folder, "file", warn))
    if not sources:
        raise InputError(f"{folder}: there is nothing to sort")
    bounds.check_folder(len(sources))
    named = (replace(source, name=Path(source.name).relative_to(folder).as_posix()) for source in sources)
    return OfferedFolder(folder.resolve().name, tuple(named))


def where_to_keep(project: Path | None, support: Lens | None, *, hosted: bool, has_logins: bool) -> Keeping:
    if project and hosted and not has_logins:
        raise InputError(
            "--project: a hosted server forgets its visitors; add --auth, and each login has projects there"
        )
    if project:
        return Keeping(project, has_logins=True) if has_logins else Keeping(default_home(), project)
    if support is None:
        return Keeping(default_home() if has_logins or not hosted else None, has_logins=has_logins)
    collection = support.collection
    try:
        (HOSTED if hosted else LOCAL).check_size(len(collection.classes), len(collection.items))
    except InputError:
        warn("--support is more than the page takes, so only /api answers from it")
        return Keeping(has_logins=has_logins)
    return Keeping(has_logins=has_logins, first_examples=collection)


def is_hosted(host: str | None) -> bool:
    """Whether anyone but this computer's own user can reach the page."""
    if os.environ.get("SPACE_ID") or os.environ.get("GRADIO_SHARE", "").lower() == "true":
        return True
    return not is_loopback(host or os.environ.get("GRADIO_SERVER_NAME", "localhost"))


def usual_settings(args: argparse.Namespace, saved: Mapping[str, Any]) -> Settings:
    """What a new visitor starts with: `best` on a Space that has a GPU."""
    on_gpu_space = bool(os.environ.get("SPACE_ID")) and not args.device and choose_device().type == "cuda"
    return Settings().changed(quality="best" if on_gpu_space else None).restoring(saved, warn, **options_of(args))


def _login(text: str) -> tuple[str, str]:
    user, _, password = text.partition(":")
    if not (user and password):
        raise InputError("a login has the form USER:PASSWORD")
    return user, password
