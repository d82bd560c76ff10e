import subprocess
import sys

import pytest


def test_a_command_that_loads_triton_ends_without_a_word():
    pytest.importorskip("triton")
    program = "from octoseg.cli.process import tune_process; tune_process('train'); import triton"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert ended.stderr == b""
