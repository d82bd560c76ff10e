"""No generator function may use Qt's objects.

In Python 3.14, a call such as `path.addPolygon(QPolygonF())` frees its argument while that is still
on the frame's stack, and PySide then lets other threads run. If the frame is a generator's, a
collection on a worker's thread follows the freed pointer, and the process crashes.
"""

import ast
from pathlib import Path

import octoseg_app


def test_no_module_that_imports_qt_has_a_generator_function():
    sources = {path: path.read_bytes() for path in Path(octoseg_app.__file__).parent.rglob("*.py")}
    with_qt = {path: source for path, source in sources.items() if b"PySide6" in source}
    faults = [
        f"{path}:{node.lineno}"
        for path, source in with_qt.items()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Yield | ast.YieldFrom)
    ]
    assert "overlay.py" in {path.name for path in with_qt}
    assert not faults
