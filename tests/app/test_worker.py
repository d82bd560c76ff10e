import threading
from collections.abc import Callable
from dataclasses import dataclass

import pytest

from octoseg_app.jobs.request import Cancellation, Request
from octoseg_app.jobs.worker import Worker
from octoseg_app.model.activity import Activity
from octoseg_app.model.pane import Side


@dataclass(frozen=True, eq=False, kw_only=True)
class Call(Request):
    work: Callable
    activity: Activity = Activity.SEGMENTING
    cancellation: Cancellation = Cancellation.WHEN_REPLACED

    def run(self, progress):
        return self.work()


@pytest.fixture
def worker(qapp):
    worker = Worker()
    yield worker
    worker.stop()


def test_the_newest_request_replaces_the_waiting_ones(worker, qtbot):
    release = threading.Event()
    ran = []
    delivered = []
    for number in range(50):
        request = Call(work=lambda n=number: (release.wait(), ran.append(n), n)[-1])
        worker.submit(request, delivered.append)
    release.set()
    qtbot.waitUntil(lambda: bool(delivered))
    assert ran == [0, 49] and delivered == [49]


def test_an_unexpected_error_is_reported_and_the_worker_goes_on(worker, qtbot):
    delivered = []
    with qtbot.waitSignal(worker.failed) as failure:
        worker.submit(Call(work=lambda: 1 / 0, side=Side.A), delivered.append)
        worker.submit(Call(work=lambda: "fine", side=Side.B), delivered.append)
    qtbot.waitUntil(lambda: delivered == ["fine"])
    assert "ZeroDivisionError" in failure.args[0]


@pytest.mark.parametrize(
    ("policy", "survives"),
    [
        (Cancellation.WHEN_REPLACED, []),
        (Cancellation.AFTER_GRACE, ["replace"]),
        (Cancellation.BY_USER, ["replace", "withdraw"]),
        (Cancellation.NEVER, ["replace", "withdraw", "cancel"]),
    ],
)
def test_each_policy_survives_what_it_says(worker, qtbot, policy, survives):
    stops = {
        "replace": lambda: worker.submit(Call(work=str, cancellation=policy)),
        "withdraw": lambda: worker.withdraw(Activity.SEGMENTING),
        "cancel": worker.cancel,
    }
    delivered = []
    for name, stop in stops.items():
        worker.submit(Call(work=lambda name=name: name, cancellation=policy), delivered.append)
        stop()
        qtbot.waitUntil(lambda: worker.is_idle)
    assert delivered == survives


def test_a_panes_activity_leaves_out_the_other_panes(worker):
    worker.submit(Call(work=str, side=Side.B))
    worker.submit(Call(work=str, activity=Activity.EXPORTING))
    assert worker.activity(Side.A) == Activity.EXPORTING
    assert worker.activity() == Activity.EXPORTING | Activity.SEGMENTING


def test_a_synchronous_worker_delivers_at_once_on_the_callers_thread():
    delivered = []
    Worker(is_synchronous=True).submit(Call(work=threading.current_thread), delivered.append)
    assert delivered == [threading.current_thread()]
