"""With a real scheduler and workers, all bound to 127.0.0.1."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from checked import stated

from lemmata.checking import cluster
from lemmata.checking.session import run_checks
from lemmata.language.errors import InputError
from lemmata.options import Options

distributed = pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def dask(tmp_path):
    """The address of a scheduler, and its two workers."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        workers = [start("worker", address, "--nthreads", "2", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
        yield address, workers


def test_a_cluster_gives_the_same_results_even_if_a_worker_dies(dask):
    """This rests on Dask running a task again elsewhere when its worker is lost."""
    address, workers = dask
    claims = [stated("x*y < 5", x="[0, 2]", y="[0, 2]"), stated("x^2 >= x", x="real")]
    options = Options(trials=6 * 10**6, time=600)

    def kill_one_midway(done, _current):
        if 1.2 < done < 1.9:
            workers[0].kill()

    remote = run_checks(claims, options, cluster=address, watcher=kill_one_midway)
    assert workers[0].wait(60) != 0
    for there, here in zip(remote, run_checks(claims, options, 1), strict=True):
        assert (there.verdict, there.witness, there.coverage) == (here.verdict, here.witness, here.coverage)
    assert [result.verdict for result in remote] == ["proved", "refuted"]


def test_a_scheduler_that_does_not_answer_is_bad_input(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECTING_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler"):
            run_checks([stated("1 < 2")], Options(), cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
