"""Who handed in each folder of Gradescope's export, as its file of metadata says."""

from collections.abc import Sequence

import msgspec

from botbout.errors import InputError
from botbout.grading.directory import Listed
from botbout.grading.downloads.items import Item

METADATA = "submission_metadata.yml"
_LARGEST_MIB = 64  # it holds each run of an autograder too


class _Submitter(msgspec.Struct, rename=lambda name: f":{name}"):
    name: str = ""
    sid: str = ""
    email: str = ""

    def listed(self) -> Listed:
        ids = tuple(filter(None, (self.sid.strip(), self.email.strip())))
        return Listed(ids[0] if ids else self.name, self.name, ids)


class _Submission(msgspec.Struct, rename=lambda name: f":{name}"):
    submitters: list[_Submitter] = []


def submitters_by_folder(items: Sequence[Item]) -> dict[str, tuple[Listed, ...]]:
    """Empty if these are not Gradescope's."""
    metadata = next((item for item in items if item.name == METADATA), None)
    if metadata is None:
        return {}
    import yaml  # every command that names a bot imports this module

    try:
        # The base loader leaves each value as text, so an ID keeps its leading zeros.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        loaded = yaml.load(metadata.text(_LARGEST_MIB << 20), loader)
        submissions = msgspec.convert(loaded, dict[str, _Submission])
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError):
        raise InputError(
            f"{METADATA} is damaged or over {_LARGEST_MIB} MiB, so it is not known whose the "
            "submissions are. Export them from Gradescope again."
        ) from None
    return {
        folder: tuple(person for e in each.submitters if (person := e.listed()).id)
        for folder, each in submissions.items()
    }
