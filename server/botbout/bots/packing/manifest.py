"""bot.toml, in which an author says what can't be guessed."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from botbout.bots.dialects import DIALECTS
from botbout.bots.errors import BotError
from botbout.errors import InputError
from botbout.games.registry import DEFAULT_GAME
from botbout.model.uci import UCI
from botbout.support.parsing import OutOfBounds, read_toml
from botbout.support.text import decode, one_line, shorten, suggest

_MAX_BYTES = 16 * 1024

_Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")
]
_Word = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
_Command = _Text | Annotated[list[_Word], Field(min_length=1)]


class Manifest(BaseModel):
    """The keys of bot.toml. Each description is an example, for error messages."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: _Text | None = Field(None, max_length=100, description='"My bot" (100 letters at most)')
    author: str | list[str] | None = Field(None, description='"Ada"')
    games: list[_Text] | _Text = Field([], description=f'["{DEFAULT_GAME}"]')
    main: _Text | None = Field(None, description='"my_bot.py"')
    run: _Command | None = Field(None, description='"./my_bot --fast"')
    build: _Command | None = Field(None, description='"make"')
    format: Annotated[_Text, StringConstraints(to_lower=True)] | None = Field(
        None, description='"wire"'
    )
    mix: dict[str, Any] | None = Field(None, description="{ rock = 0.5, paper = 0.5 }")

    def plays(self, game: str) -> bool:
        return not self.games or game.lower() in (name.lower() for name in self.game_names())

    def game_names(self) -> list[str]:
        return [self.games] if isinstance(self.games, str) else self.games

    def probabilities(self) -> dict[str, float]:
        from botbout.games.mix import read_mix

        try:
            return read_mix(self.mix or {}, "mix in bot.toml")
        except InputError as error:
            raise BotError(str(error)) from None


def read_manifest(data: bytes) -> Manifest:
    if len(data) > _MAX_BYTES:
        raise BotError(f"bot.toml is larger than {_MAX_BYTES // 1024} KiB. Shorten it.")
    try:
        table = read_toml(decode(data))
    except OutOfBounds as error:
        raise BotError(
            f"bot.toml can't be read: {error}. Keep only the keys that it needs."
        ) from None
    except ValueError as error:
        raise BotError(
            f"bot.toml is not valid TOML: {one_line(str(error))}. "
            'Write each line like main = "src/my_bot.py", with straight quotes.'
        ) from None
    try:
        manifest = Manifest.model_validate(table)
    except ValidationError as error:
        raise _wrong_key(str(error.errors()[0]["loc"][0]), table) from None
    _check_keys_agree(manifest)
    return manifest


def _wrong_key(key: str, table: dict[str, Any]) -> BotError:
    fields = Manifest.model_fields
    if key not in fields:
        return BotError(f"bot.toml has no key {shorten(key, 40)!r}. {suggest(key, fields)}")
    return BotError(
        f"In bot.toml, {key} can't be {shorten(repr(table[key]), 60)}. "
        f"Write it like {key} = {fields[key].description}."
    )


def _check_keys_agree(manifest: Manifest) -> None:
    if manifest.format and manifest.format not in DIALECTS:
        raise BotError(
            f"In bot.toml, there is no format {shorten(manifest.format, 40)!r}. "
            + suggest(manifest.format, DIALECTS)
        )
    given = manifest.model_fields_set
    for pair in [("main", "run"), *(("mix", key) for key in ("main", "run", "build", "format"))]:
        if given.issuperset(pair):
            raise BotError(f"bot.toml has both {pair[0]} and {pair[1]}. Keep one of them.")
    if manifest.run and manifest.format not in (None, "wire", UCI):
        raise BotError(
            f"In bot.toml, format {manifest.format!r} needs main, the bot's file, in place of run."
        )
    if manifest.mix is not None:
        manifest.probabilities()
