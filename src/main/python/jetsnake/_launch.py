"""Entry point of the processes that a member starts: ``_launch.py supervisor|download|worker [JOB/STAGE] PATH``.

An interpreter that is too old must be able to parse this file in order to say so, so it has no annotations.
"""

import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 7):
        sys.exit("it is Python {}.{}, and 3.7 or newer is needed".format(*sys.version_info))

    here = os.path.dirname(os.path.realpath(__file__))
    library = os.path.dirname(here)
    search_path = [entry for entry in sys.path if os.path.realpath(entry) != here]
    modules_at_start = set(sys.modules)

    # While our own modules load, users' directories come last, so that they cannot shadow the standard library.
    foreign = {os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
    sys.path[:] = sorted(search_path, key=lambda entry: os.path.abspath(entry) in foreign)
    sys.path.insert(0, library)

    if sys.argv[1] == "supervisor":
        from jetsnake._supervisor.main import supervise

        supervise(sys.argv[2])
    elif sys.argv[1] == "download":
        from jetsnake._download import download

        download(sys.argv[2])
    else:
        from jetsnake._worker.main import work

        work(sys.argv[3], search_path, modules_at_start)
