"""`train manta|saml|motion [COLLECTION...] -o DIR`: train a model, or resume the run that DIR holds."""

import argparse
import math
import shlex
import sys
from collections.abc import Callable
from dataclasses import Field, asdict, fields, replace
from pathlib import Path
from typing import Any

from accelerate import Accelerator

from ..collections.reading import read_collection
from ..errors import InputError
from ..media.source import Item
from ..networks import choose_device
from ..papers.training.card import PAPERS, About
from ..papers.training.data import Data
from ..papers.training.inputs import input_cache
from ..papers.training.jobs import manta_plan, motion_plan, saml_plan
from ..papers.training.loop import make_accelerator
from ..papers.training.options import MantaOptions, MotionOptions, SamlOptions
from ..papers.training.progress import Progress
from ..papers.training.recipe import RECIPES, Recipe
from ..papers.training.run import TrainingPlan, check_folder, is_finished, train
from ..papers.training.splits import random_split, read_split, stated_split
from .common import scratch_folder, warn
from .reading import add_reading_options, announced, reading_options

OPTIONS = {"manta": MantaOptions(), "saml": SamlOptions(), "motion": MotionOptions()}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True, metavar="MODEL")
    for kind, options in OPTIONS.items():
        command = kinds.add_parser(kind, help=PAPERS[kind], description=PAPERS[kind])
        count = "*" if kind == "motion" else "+"
        command.add_argument("collections", nargs=count, type=Path, metavar="COLLECTION", help="a folder, zip or table")
        command.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the model's folder")
        split = command.add_mutually_exclusive_group()
        split.add_argument("--split", type=Path, metavar="CSV", help="a table of class and split: train, val or test")
        split.add_argument(
            "--held-out", nargs=2, type=_bounded(int, 2), metavar=("VAL", "TEST"), help="classes (default: 16%%, 20%%)"
        )
        command.add_argument("--device", default="auto", help="cpu, cuda or cuda:N (default: the fastest present)")
        command.add_argument("--cache-gb", type=_bounded(float, 0), default=20, help="for cached inputs (default: 20)")
        command.add_argument("--trained-on", help="the data in a few words, for the card (default: the collections)")
        command.add_argument("--notes", default="", help="text for the model card, such as the data's credits")
        command.add_argument("--license", help="the model card's licence, as the Hub names it")
        add_reading_options(command)
        for title, defaults in (("the model", options), ("the schedule", RECIPES[kind])):
            group = command.add_argument_group(title)
            for field in fields(defaults):  # type: ignore[arg-type]
                group.add_argument(_flag(field.name), **_flag_settings(field, getattr(defaults, field.name)))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _flag_settings(field: Field[Any], default: Any) -> dict[str, Any]:
    limits = dict(field.metadata)
    settings = {"default": default, "help": limits.pop("help") + (" (default: %(default)s)" if default != "" else "")}
    if isinstance(default, bool):
        return settings | {"action": argparse.BooleanOptionalAction}
    if isinstance(default, tuple):
        return settings | {"nargs": "+", "type": _bounded(int, **limits), "metavar": "N"}
    if isinstance(default, str):
        return settings | limits
    return settings | {"type": _bounded(type(default), **limits), "metavar": "N"}


def _bounded(kind: type, least: float, most: float = math.inf) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        value = kind(text)
        if not (least <= value <= most and value != math.inf):
            allowed = f"at least {least}" if most == math.inf else f"from {least} to {most}"
            raise argparse.ArgumentTypeError(f"must be {allowed}, not {text}")
        return value

    return number


def _chosen(defaults: Any, args: argparse.Namespace) -> Any:
    values = {name: getattr(args, name) for name in asdict(defaults)}
    return replace(defaults, **{name: tuple(v) if isinstance(v, list) else v for name, v in values.items()})


def choices(args: argparse.Namespace) -> tuple[Any, Recipe]:
    """The model's options and the recipe."""
    return _chosen(OPTIONS[args.kind], args), _chosen(RECIPES[args.kind], args)


def _changes(defaults: Any, chosen: Any) -> list[str]:
    """The words of the command line that turn the defaults into what was chosen."""
    words = []
    for name, value in asdict(chosen).items():
        if value == getattr(defaults, name):
            continue
        if isinstance(value, bool):
            words.append(_flag(name if value else f"no_{name}"))
        else:
            words += [_flag(name), *map(str, value if isinstance(value, tuple) else [value])]
    return words


def _about(args: argparse.Namespace, options: Any, recipe: Recipe) -> About:
    names = [path.resolve().name for path in args.collections]
    if isinstance(options, MotionOptions) and options.start and Path(options.start).is_dir():
        options = replace(options, start=Path(options.start).resolve().name)
    words = ["fewshot-lens", "train", args.kind, *names, "-o", "DIR"]
    words += ["--split", args.split.name] if args.split else []
    words += ["--held-out", *map(str, args.held_out)] if args.held_out else []
    words += _changes(OPTIONS[args.kind], options) + _changes(RECIPES[args.kind], recipe)
    sources = ["generated motion", *names] if args.kind == "motion" else names
    return About(args.kind, args.trained_on or ", ".join(sources), shlex.join(words), args.notes, args.license)


def read_data(args: argparse.Namespace, accelerator: Accelerator, scratch: Path) -> Data:
    report = accelerator.on_main_process(warn)
    items: list[Item] = []
    stated: dict[str, list[str]] = {"val": [], "test": []}
    for number, path in enumerate(args.collections):
        collection = read_collection(path, scratch, options=reading_options(args))
        accelerator.on_main_process(announced)(collection, path)
        held_out = collection.disjoint_splits
        for name, part in held_out.items():
            stated[name] += part.classes
        for part in (collection, *held_out.values()):
            for problem in part.problems:
                report(problem)
            # Two collections may use one name for different groups.
            items += [replace(item, group=item.group and f"{number} {item.group}") for item in part.items]
    labels = [item.label for item in items]
    if args.split:
        classes = read_split(args.split, labels)
    elif any(stated.values()) and not args.held_out:
        classes = stated_split(labels, args.seed, stated["val"], stated["test"])
    else:
        classes = random_split(labels, args.seed, args.held_out)
    cache = input_cache(round(args.cache_gb * 1e9))
    return Data(items, classes, cache, accelerator, report)


def _plan(options: Any, recipe: Recipe, data: Data | None, accelerator: Accelerator) -> TrainingPlan:
    if isinstance(options, MotionOptions):
        return motion_plan(options, recipe, data, accelerator.device)
    assert data
    return manta_plan(options, recipe, data) if isinstance(options, MantaOptions) else saml_plan(options, recipe, data)


def run(args: argparse.Namespace) -> None:
    (options, recipe), folder = choices(args), args.output
    check_folder(folder)
    try:
        accelerator = make_accelerator(choose_device(args.device))
    except ValueError as error:
        raise InputError(str(error)) from error
    with scratch_folder() as scratch:
        data = read_data(args, accelerator, scratch) if args.collections else None
        settings = {name: list(v) if isinstance(v, tuple) else v for name, v in asdict(options).items()}
        settings |= asdict(recipe) | {"processes": accelerator.num_processes, "data": data and data.fingerprint()}
        if not is_finished(folder, settings):
            progress = Progress.resume(folder, settings)
            if progress.episodes and accelerator.is_main_process:
                print(f"resuming after episode {progress.episodes}", file=sys.stderr)
            plan = _plan(options, recipe, data, accelerator)
            train(plan, recipe, _about(args, options, recipe), progress, accelerator, folder)
    if accelerator.is_main_process:
        print(f"{folder} holds the trained model; its README.md is the model card", file=sys.stderr)
    accelerator.end_training()
