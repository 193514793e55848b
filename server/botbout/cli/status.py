"""`botbout status`."""

from datetime import timedelta

from botbout.cli.flags import Switch, cluster_url
from botbout.cli.terminal import print_json, say


def status(*, database: str | None = None, json: Switch = False) -> None:
    """Show a cluster's workers, its queue, its speed and the time left.

    Parameters
    ----------
    database
        The cluster's postgresql:// URL. Or set BOTBOUT_DATABASE.
    json
        Print JSON.
    """
    from botbout.store.opening import open_postgres

    with open_postgres(cluster_url(database)) as opened:
        from botbout.runners.cluster import cluster_status

        now = cluster_status(opened)
    if json:
        print_json(now)
        return
    say(f"Workers: {len(now.workers) or 'none. Start one: botbout worker --database URL'}")
    width = max((len(each.name) for each in now.workers), default=0)
    for each in now.workers:
        load = f"{each.busy} of {each.jobs} busy"
        say(f"  {each.name:{width}}  {load:15} {each.sandbox:11} {' '.join(each.runtimes)}")
    say(f"Queue: {now.queued_jobs} jobs waiting, {now.running_jobs} running")
    if now.matches_left:
        left = "unknown" if now.seconds_left is None else timedelta(seconds=now.seconds_left)
        say(f"Matches: {now.matches_left} left, {now.matches_per_second:g} a second")
        say(f"Time left: {left}")
    for sentence in now.waiting_for:
        say(sentence)
