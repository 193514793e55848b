"""Tells in which dialect a file is written."""

from botbout.bots.detection.sources import Sources
from botbout.bots.dialects import dialects_of


def shown_dialect(path: str, sources: Sources, game: str, *, imported: bool = True) -> str | None:
    """The one that the file clearly shows, or if `imported`, that one of its modules does."""
    language, own = sources.language(path), sources.outline(path)
    if language is None or own is None:
        return None
    known = dialects_of(language.name)
    every = [own, *filter(None, map(sources.outline, sources.imported_by(path)))]
    outlines = every if imported else [own]
    if sources.is_text and any(each.reads_stdin for each in outlines):
        return "wire"
    if any(each.loops_over_stdin for each in outlines) and any(each.uses_json for each in every):
        return "wire"
    for outline in outlines:
        shown = [
            name
            for name, each in known.items()
            if each.function in outline.globals or (each.sign and each.sign(outline))
            if outline is own or not each.is_one_file
        ]
        # A runner of this game, then our function, then a runner of some other game.
        shown.sort(key=lambda name: (known[name].game != game, known[name].game is not None))
        if shown:
            return shown[0]
    return None


def likely_dialect(path: str, sources: Sources, game: str) -> str | None:
    """For a file that is the bot if any is. Kaggle and rpscontest ask for next to nothing."""
    language, own = sources.language(path), sources.outline(path)
    if language is None or own is None:
        return None
    if shown := shown_dialect(path, sources, game):
        return shown
    if sources.reads_stdin(path):
        return "wire"
    for name, each in dialects_of(language.name).items():
        if each.game == game and each.faint_sign and each.faint_sign(own):
            return name
    return None
