"""Private. Plays matches on other machines, through a queue in PostgreSQL.

It needs the `cluster` extra, so import it only once a PostgreSQL database has been opened.
"""

from botbout.runners.cluster.coordinator import ClusterRunner, open_cluster_runner
from botbout.runners.cluster.queue import install_queue
from botbout.runners.cluster.status import ClusterStatus, WorkerStatus, cluster_status

__all__ = [
    "ClusterRunner",
    "ClusterStatus",
    "WorkerStatus",
    "cluster_status",
    "install_queue",
    "open_cluster_runner",
]
