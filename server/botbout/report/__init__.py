"""The static report, and the templates, styles and viewer that the site shares with it.

Pages. `make_environment(folder)` finds templates in `folder`, then here. It escapes every value
and spells out control characters; `{{ text | lines }}` keeps the line breaks, for a `<pre>`. The
filters `number`, `signed`, `percent` and `counted("match", "matches")` format figures. Serve
the folder `STATIC`, and give each page `asset(name)`, the URL of a file in it, and `home`, a URL.
`base.html` has the blocks `title`, `head`, `body_class`, `nav`, `main` and `footer`. Nothing needs
an inline script or style. The top of `static/botbout.css` lists its classes.

Macros. A link maker gives a URL, or None for no link, and may itself be left out.

    {% from "standings.html" import league_table, heat_map %}
    league_table(rows, bot_link)           rows: summaries.Standing, best first; bot_link(name).
                                           Give `legend` for all but a two-seat round robin
    heat_map(names, grid, cell_link)       grid: from Tally.head_to_head; cell_link(row, column)

    {% from "rounds.html" import bracket, swiss_rounds %}
    bracket(rounds, names, bot_link, match_link)       rounds: from Schedule.rounds;
    swiss_rounds(rounds, names, bot_link, match_link)  names: by bot; match_link(number)

    {% from "viewer.html" import scripts, viewer %}
    viewer(asset, data)                    data: from `match_data`. It brings the page's <h1>
    scripts(asset, *names)                 for a page that puts the viewer's parts together itself
"""

from botbout.report.environment import STATIC, make_environment
from botbout.report.matches import MatchData, match_data

__all__ = ["STATIC", "MatchData", "make_environment", "match_data"]
