"""`serve`: open the page."""

import argparse
import ipaddress
import os
import signal
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..bounds import HOSTED, LOCAL
from ..collections.given import collection_of
from ..errors import InputError
from ..loading import Settings
from ..networks import choose_device
from ..registry import ModelRegistry
from ..ui.server import running, warm_up
from ..ui.zero_gpu import is_zero_gpu, lender
from .common import add_model_options, options_of, warn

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
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    logins = [_login(text) for text in args.auth or os.environ.get(LOGINS_VARIABLE, "").split()]
    if args.port is not None and not 0 < args.port < 65536:
        raise InputError(f"the port must be from 1 to 65535, not {args.port}")
    hosted = args.hosted or is_hosted(args.host)
    lend_gpu = lender() if is_zero_gpu() else None
    collection = collection_of(args.support) if args.support else None
    usual = usual_settings(args, collection.settings if collection else {})
    registry = ModelRegistry(usual, hosted=hosted, on_device=lend_gpu)
    if lend_gpu:  # its calls run in a forked process, in which whatever is loaded would be lost
        for choice in registry.choices():
            registry.load(choice)
    support = registry.lens(usual).fit(collection, on_problem=warn) if collection else None

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the visitors' files are deleted
    with running(
        registry, HOSTED if hosted else LOCAL, host=args.host, port=args.port, logins=logins, support=support
    ) as (blocks, store):
        print(f"Few-Shot Lens is at {blocks.share_url or blocks.local_url}", file=sys.stderr, flush=True)
        if not lend_gpu:
            threading.Thread(target=warm_up, args=[store], daemon=True).start()
        blocks.block_thread()


def is_hosted(host: str | None) -> bool:
    """Whether anyone but this computer's own user can reach the page."""
    if os.environ.get("SPACE_ID") or os.environ.get("GRADIO_SHARE", "").lower() == "true":
        return True
    host = host or os.environ.get("GRADIO_SERVER_NAME", "localhost")
    try:
        return not ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host != "localhost"


def usual_settings(args: argparse.Namespace, saved: Mapping[str, Any]) -> Settings:
    """What a new visitor starts with: `best` on a Space that has a GPU."""
    on_gpu_space = bool(os.environ.get("SPACE_ID")) and not args.device and choose_device().type == "cuda"
    return Settings().changed(quality="best" if on_gpu_space else None).restoring(saved, warn, **options_of(args))


def _login(text: str) -> tuple[str, str]:
    user, _, password = text.partition(":")
    if not (user and password):
        raise InputError("a login has the form USER:PASSWORD")
    return user, password
