import shutil
import subprocess

import pytest

from support import ROOT


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """A copy of the sources that a test may edit, configured for a strict build without optimisation."""
    root = tmp_path_factory.mktemp("tree")
    shutil.copy(ROOT / "CMakeLists.txt", root)
    for folder in ("bench", "host", "kernels", "scripts", "docs", "examples", "expectations"):
        shutil.copytree(ROOT / folder, root / folder)
    options = ["-DBUILD_TESTING=OFF", "-DCMAKE_BUILD_TYPE=None", "-DWARPGAUGE_STRICT=ON"]
    subprocess.run(["cmake", "-S", root, "-B", root / "build", *options], check=True)
    return root
