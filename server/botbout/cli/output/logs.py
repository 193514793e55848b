"""A bot's stderr, each line beside its round."""

from botbout.model.notes import bytes_left_out, log_by_round
from botbout.model.records import SeatResult
from botbout.support.notices import notify


def show_log(seat: SeatResult, where: str = "") -> None:
    lines = [
        f"{number or 'Start':>5} | {line}"
        for number, text in (log_by_round(seat.log, seat.notes) or {}).items()
        for line in text.removesuffix("\n").split("\n")
    ]
    if cut := bytes_left_out(seat.log):
        lines.insert(
            0, f"It is cut: {cut:,} bytes of its middle are left out. --log-kb keeps more."
        )
    if lines:
        notify("\n".join([f"The stderr of {seat.bot}{where}, by round:", *lines]))
