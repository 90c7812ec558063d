"""The command line. Each command is a module with `add_arguments(parser)` and `run(args)`, imported only when used."""

import argparse
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType

from ..errors import InputError
from ..media.scratch import process_folder
from ..progress import show_progress

COMMANDS = {
    "serve": "open the page (the default)",
    "predict": "recognise files from a few examples",
    "learn": "save examples as one .lens file",
    "suggest": "list the files of a folder that are most worth labelling",
    "scan": "find the classes in a long recording",
    "evaluate": "measure accuracy on a labelled collection",
    "report": "find and explain the failures of a set of examples",
    "replay": "answer a file of episodes",
    "train": "train Manta, SAML or the motion weights",
    "deploy": "upload the app to a Hugging Face Space",
}


def _import_for_good(command: str) -> ModuleType:
    """Searching PyTorch's modules for garbage, as they load and again at exit, takes a sixth of a short run."""
    gc.disable()
    try:
        return importlib.import_module(f".{command}", __package__)
    finally:
        gc.freeze()
        gc.enable()


def parse(words: list[str]) -> argparse.Namespace:
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words = ["serve", *words]
    if words[0] == "serve":  # PyTorch reads this as it loads: its idle threads would spin while another visitor waits
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    parser = argparse.ArgumentParser("fewshot-lens", description="Recognise clips and images from a few examples.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == words[0]:
            module = _import_for_good(name)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(words)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Being terminated, or losing the terminal, clears up as Ctrl-C does. A signal that `nohup` ignores stays so."""
    ends = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    ends = [end for end in ends if signal.getsignal(end) == signal.SIG_DFL]
    for end in ends:
        signal.signal(end, signal.default_int_handler)
    try:
        yield
    finally:
        for end in ends:
            signal.signal(end, signal.SIG_DFL)


def main(argv: Sequence[str] | None = None) -> None:
    """Run one command. Bad input exits with status 2 and one line on stderr."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console may have no letters for a name
            stream.reconfigure(errors="backslashreplace")
    try:
        args = parse(list(sys.argv[1:] if argv is None else argv))
        process_folder()  # this clears up after any run that was killed
        with _interruptible(), show_progress(only_in_terminal=True):
            args.run(args)
    except BrokenPipeError:  # the reader has all it wants, as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
