"""The package as a wheel lays it out, from this build's binaries, and its stubs."""

import ast
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support import python

import framelane as fl

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment that finds it, and not the build folder."""
    if "FRAMELANE_BUILD" not in os.environ:
        pytest.skip("FRAMELANE_BUILD does not name the build folder")
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["scikit-build"]
    package = tmp_path_factory.mktemp("site") / settings["wheel"]["install-dir"]
    shutil.copytree(ROOT / settings["wheel"]["packages"][0], package)
    for component in settings["install"]["components"]:
        command = ["cmake", "--install", os.environ["FRAMELANE_BUILD"], "--prefix", package, "--component", component]
        subprocess.run(command, check=True)
    return os.environ | {"PYTHONPATH": f"{package.parent}:{os.environ['PYTHONPATH']}"}


def test_the_module_loads_the_library_that_is_beside_it(installed):
    script = (
        "import framelane; print(*{line.split()[-1] for line in open('/proc/self/maps') if 'framelane.so' in line})"
    )
    assert python(script, env=installed).startswith(installed["PYTHONPATH"].split(":")[0])


def test_the_command_is_the_real_one(installed):
    def command(*arguments):
        return subprocess.run([sys.executable, "-m", "framelane", *arguments], env=installed, capture_output=True)

    assert command("--version").stdout.decode().split() == ["framelane", fl.__version__]
    wrong = command("run", "test:", "treshold 5")
    with pytest.raises(fl.Error) as caught:
        fl.run("test:", "treshold 5")
    assert (wrong.returncode, wrong.stderr.decode()) == (2, f"framelane: {caught.value}\n")


def test_the_stubs_name_each_member_and_parameter():
    def parameters(function):
        return [argument.arg for argument in function.args.args + function.args.kwonlyargs]

    def check(stub, real):
        declared = {node.name: node for node in stub.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
        assert {name for name in vars(real) if name[0] != "_"} == {name for name in declared if name[0] != "_"}
        for name, node in declared.items():
            if isinstance(node, ast.ClassDef):
                if name[0] != "_":
                    check(node, getattr(real, name))
            elif not node.decorator_list:
                signature = getattr(real, name).__nb_signature__[0][0].replace("= \\", "= ")
                assert parameters(node) == parameters(ast.parse(f"{signature}: ...").body[0]), name

    check(ast.parse((ROOT / "python/framelane/_core.pyi").read_text()), fl._core)
