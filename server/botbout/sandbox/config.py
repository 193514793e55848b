"""What a back end is told about this machine and this run. Plain data, which workers are sent."""

from pathlib import Path

from msgspec import Struct

from botbout.model.records import Level
from botbout.sandbox.cgroups import CgroupHome


class SandboxConfig(Struct, frozen=True):
    """The level and the host's folders that a run's sandboxes share."""

    level: Level
    workspace: str
    private: tuple[str, ...]  # host paths that no bot may see
    system_paths: tuple[str, ...]
    cgroups: CgroupHome | None = None

    def filter_file(self, building: bool, sockets: bool = False) -> Path:
        use = "fetch" if sockets else "build" if building else "play"
        return Path(self.workspace, f"{self.level}-{use}.bpf")
