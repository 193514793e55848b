"""How the engine and the cluster are doing."""

from botbout.contest import models
from botbout.contest.access import Visit
from botbout.store import contest_matches, contests, tries, uploads


def status(visit: Visit) -> models.Status:
    visit.need_organiser()
    with visit.database.reading() as connection:
        checks, practice = uploads.waiting(connection), contest_matches.waiting(connection)
        practice += tries.waiting(connection)
        troubled = [contest for contest in contests.every(connection) if contest.problem]
    problems = [f"{contest.name}: {contest.problem}" for contest in troubled]
    cluster = None
    if visit.site.options.cluster:
        from botbout.runners.cluster import cluster_status

        found = cluster_status(visit.database)
        problems += found.waiting_for
        cluster = models.Cluster(
            workers=len(found.workers),
            cores=sum(worker.jobs for worker in found.workers),
            queued_jobs=found.queued_jobs,
            matches_left=found.matches_left,
            matches_per_second=found.matches_per_second,
            seconds_left=found.seconds_left,
        )
    return models.Status(
        sandbox=visit.site.engine.sandbox,
        queued_checks=len(checks),
        queued_practice=len(practice),
        problems=problems,
        cluster=cluster,
    )


def is_healthy(visit: Visit) -> bool:
    """Raises HostError if the database fails."""
    with visit.database.reading() as connection:
        uploads.waiting(connection)
    return visit.site.engine.sandbox is not None
