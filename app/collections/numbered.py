"""Numbered pictures: the frames of a clip where each continues the last, and otherwise photos."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..media.failures import reading
from ..media.frames import FRAMES_FILE, pack_frames
from ..media.limits import MAX_ZIP_ENTRIES, check_limit
from ..media.names import listed, natural_order
from ..media.source import Item, Source
from .continuity import MIN_FRAMES, Continuity, are_clips
from .entries import PICTURE_SUFFIXES, base_of, folder_of
from .options import ReadingOptions
from .unpacking import Workspace

LAST_NUMBER = re.compile(r"(.*?)[0-9]+([^0-9]*\.\w+)")


@dataclass(frozen=True)
class Run:
    """The pictures of one folder whose names differ only in their last number."""

    folder: str
    prefix: str
    frames: tuple[Source, ...]


class Clips:
    """The clips among a list of files. Each is an ordinary Source, whose file exists once `pack` has been called."""

    def __init__(self, options: ReadingOptions, workspace: Workspace) -> None:
        self._options, self._workspace = options, workspace
        self._continuity: dict[Run, Continuity] = {}
        self._paths: dict[Run, Path] = {}
        self._runs: dict[Path, Run] = {}  # by the clip's path

    def joined(self, files: list[Source], top: str = "") -> list[Source]:
        """The files, with each clip in place of its frames. A folder's only clip has the folder's name, or `top`."""
        runs = [] if self._options.numbered == "photos" else _runs(files)
        runs = runs if self._options.numbered else self._continuous(runs)
        in_folder, clips = Counter(run.folder for run in runs), []
        for run in runs:
            own_name = run.folder + (run.prefix.rstrip(" ._-(") or "frames")
            name = (run.folder[:-1] or top) if in_folder[run.folder] == 1 else ""
            if run not in self._paths:
                self._paths[run] = self._workspace.new_file(FRAMES_FILE)
                self._runs[self._paths[run]] = run
            clips.append(Source(self._paths[run], name or own_name))
        frames = {frame for run in runs for frame in run.frames}
        return sorted([*clips, *(f for f in files if f not in frames)], key=lambda source: natural_order(source.name))

    def _continuous(self, runs: list[Run]) -> list[Run]:
        by_depth = defaultdict(list)
        for run in runs:
            by_depth[run.folder.count("/")].append(run)
            if run not in self._continuity:
                self._continuity[run] = Continuity(run.frames)
        kept = []
        for peers in by_depth.values():
            verdicts = are_clips([self._continuity[run] for run in peers])
            kept += [run for run, is_clip in zip(peers, verdicts, strict=True) if is_clip]
        return kept

    def is_clip(self, source: Source) -> bool:
        return source.path in self._runs

    def fills_its_folder(self, source: Source) -> bool:
        return self.is_clip(source) and self._runs[source.path].folder == source.name + "/"

    def files_of(self, source: Source) -> tuple[Source, ...]:
        return self._runs[source.path].frames if self.is_clip(source) else (source,)

    def pack(self, sources: list[Source]) -> None:
        """Write the files of any clips among these, all of which are first held to the limits."""
        waiting = {s.path: s for s in sources if self.is_clip(s) and not s.path.exists()}
        sizes = []
        for clip in waiting.values():
            check_limit(clip.name, len(self.files_of(clip)), MAX_ZIP_ENTRIES, "frames")
            with reading(clip.name, "a frame could not be read"):
                sizes.append(sum(frame.path.stat().st_size for frame in self.files_of(clip)))
        if waiting:
            self._workspace.reserve(sizes, (frame.path for clip in waiting.values() for frame in self.files_of(clip)))
        for clip in waiting.values():
            pack_frames(self.files_of(clip), self._options.fps, clip.path)

    def remarks(self, items: list[Item]) -> list[str]:
        """What became of the numbered pictures among these, where they lie as a clip's frames would."""
        remarks = [frames_remark(self._options.fps)] * any(self.is_clip(item.source) for item in items)
        deep = {item.source.path for item in items if "/" in item.source.name.partition(f"{item.label}/")[2]}
        photos = [run for run in self._continuity if run.frames[0].path in deep and len(run.frames) >= MIN_FRAMES]
        if folders := list(dict.fromkeys(run.folder for run in photos)):
            remarks.append(f"the numbered pictures in {listed(folders, 2)} are photos, being not continuous")
        return remarks


def frames_remark(fps: float) -> str:
    return f"numbered pictures are the frames of a clip, at {fps:g} a second"


def _runs(files: list[Source]) -> list[Run]:
    """From files in natural order."""
    alike = defaultdict(list)
    for source in files:
        if source.name.lower().endswith(PICTURE_SUFFIXES) and (match := LAST_NUMBER.fullmatch(base_of(source.name))):
            alike[folder_of(source.name), match[1], match[2].lower()].append(source)
    return [Run(folder, prefix, tuple(frames)) for (folder, prefix, _), frames in alike.items() if len(frames) > 1]
