"""The client. It turns calls into commands of the executable, and holds no logic of the lake's."""

from lakepact._client.commits import Commits
from lakepact._client.hosted import Hosted
from lakepact._client.jobs import Jobs
from lakepact._client.namespaces import Namespaces
from lakepact._client.queries import Queries
from lakepact._client.review import Review
from lakepact._client.runs import Runs
from lakepact._client.writes import Writes


class Client(Writes, Queries, Runs, Jobs, Commits, Namespaces, Review, Hosted):
    """Works on one lake: that of the project around the working folder, unless another is named.

    It keeps nothing open, so threads can share it and it can be pickled.
    """

    __module__ = "lakepact"
