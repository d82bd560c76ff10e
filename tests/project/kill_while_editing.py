"""Kills an editing child 100 times at random moments, and prints how many edits survived."""

import os
import random
import signal
import sys
import time

from octoseg import Project

random.seed(0)
finished = 0
for _ in range(100):
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        project = Project.open(sys.argv[1])
        while True:
            number = project.add_instance(random.sample(range(1, 60), 9) + [0], "chair")
            os.write(writer, f"{number} ".encode())
    os.close(writer)
    with os.fdopen(reader) as reports:
        first = os.read(reader, 4096).decode() if random.random() < 0.8 else ""
        time.sleep(random.random() * 0.005)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        finished = int([finished, *(first + reports.read()).split()][-1])
    with Project.open(sys.argv[1]) as project:
        # The edit that the kill met may have landed too, but then whole.
        last = int(project.labels.instance[0])
        assert last in (finished, finished + 1) and (last == 0 or len(project.members(last)) == 10)
        finished = last
print(finished)
