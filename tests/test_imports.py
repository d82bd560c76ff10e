"""Two threads may import at once: the window's and its worker, or those of a Dask worker.

Python locks `a.b` before it imports `a`. So if `a` itself loads `a.b`, a thread that asks for `a.b`
and one that asks for `a` wait for each other, and one of them fails.
"""

import ast
import subprocess
import sys
from pathlib import Path

import octoseg
import octoseg_app

LIBRARIES_THAT_LOAD_THEIR_MODULES = {
    "laspy",
    "pye57",
    "pyogrio",
    "pyproj",
    "scipy.spatial",
    "torch",
}
ONLY_ON_THE_MAIN_THREAD = {"octoseg.cli"}
TWO_THREADS = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
with ThreadPoolExecutor(2) as threads:
    package = threads.submit(import_module, "octoseg.ops")
    while "torch" not in sys.modules and not package.done():
        time.sleep(0.001)
    module = threads.submit(import_module, "octoseg.ops.launch")
print(package.result().__name__, module.result().__name__)
"""


def test_two_threads_import_the_kernels_at_once():
    printed = subprocess.check_output([sys.executable, "-c", TWO_THREADS], text=True)
    assert printed.split() == ["octoseg.ops", "octoseg.ops.launch"]


def test_a_package_that_loads_its_modules_is_imported_before_them():
    trees = dict(syntax_trees())
    packages = LIBRARIES_THAT_LOAD_THEIR_MODULES | {
        name
        for name, tree in trees.items()
        if any(is_within(imported, name) for imported in imported_names(tree.body))
    }
    faults = []
    for name, tree in trees.items():
        imports = imported_names(ast.walk(tree))  # those of the top level come first
        for package in packages - ONLY_ON_THE_MAIN_THREAD:
            first = next((entry for entry in imports if is_within(entry, package)), package)
            if first != package and not is_within(name, package):
                faults.append(f"{name} imports {first} before {package}")
    assert "octoseg.scenes.aerial" in packages
    assert not faults, "\n".join(faults)


def test_no_module_that_imports_qt_has_a_generator_function():
    """In Python 3.14, `path.addPolygon(QPolygonF())` frees its argument while that is still on the
    frame's stack, and PySide then lets other threads run. If the frame is a generator's, a
    collection on a worker's thread follows the freed pointer, and the process crashes.
    """
    with_qt = {
        name: tree
        for name, tree in syntax_trees()
        if any(is_within(imported, "PySide6") for imported in imported_names(ast.walk(tree)))
    }
    faults = [
        f"{name}:{node.lineno}"
        for name, tree in with_qt.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Yield | ast.YieldFrom)
    ]
    assert "octoseg_app.ui.viewport.overlay" in with_qt
    assert not faults


def syntax_trees():
    for package in (octoseg, octoseg_app):
        folder = Path(package.__file__).parent
        for path in folder.rglob("*.py"):
            name = ".".join(path.relative_to(folder.parent).with_suffix("").parts)
            yield name.removesuffix(".__init__"), ast.parse(path.read_bytes())


def imported_names(nodes):
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names.append(node.module)
    return names


def is_within(name, package):
    return f"{name}.".startswith(f"{package}.")


def test_a_run_and_a_click_do_without_torchs_compiler():
    code = (
        "import sys, octoseg\n"
        "from octoseg.scenes.generators import generate\n"
        "scan = generate('aerial', 20_000)[0]\n"
        "for method in ('softgroup', 'dyco3d'):\n"
        "    segmenter = octoseg.Segmenter(scan, 'aerial', method, device='cpu')\n"
        "    segmenter.run()\n"
        "segmenter.picker().pick([0])\n"
        "print(sorted({'sympy', 'torch._dynamo'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr
