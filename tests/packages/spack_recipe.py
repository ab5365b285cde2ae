"""spack_recipe.py SOURCE_DIR CUDA_PREFIX: the Spack recipe, without Spack.

Loads it over stand-ins for the few names that it uses, and gives its arguments to the real CMake.
"""

import itertools
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

source, cuda_prefix = Path(sys.argv[1]).resolve(), sys.argv[2]
directives = Mock(spec=["depends_on", "license", "variant", "version"])


class Spec(dict):
    def satisfies(self, condition):
        return condition.removeprefix("+") in self


class CMakePackage:
    def __init__(self, variants):
        self.spec = Spec({name: SimpleNamespace(prefix=cuda_prefix) for name in variants})

    def define(self, variable, value):
        if isinstance(value, bool):
            return f"-D{variable}:BOOL={'ON' if value else 'OFF'}"
        return f"-D{variable}:STRING={value}"

    def define_from_variant(self, variable, variant):
        assert variant in declared_variants
        return self.define(variable, variant in self.spec)


def configured_adapters(arguments):
    with tempfile.TemporaryDirectory() as build:
        command = ["cmake", "-S", source, "-B", build, *arguments]
        result = subprocess.run(command, check=True, capture_output=True, text=True)
        assert "not used by the project" not in result.stderr, result.stderr
        targets = Path(build).glob("adapters/*/CMakeFiles/mc_adapter_*.dir")
        return {target.stem.removeprefix("mc_adapter_") for target in targets}


sys.modules["spack.package"] = directives
sys.modules["spack_repo.builtin.build_systems.cmake"] = SimpleNamespace(CMakePackage=CMakePackage)
path = source / "scripts/packaging/spack/spack_repo/mc_runtime/packages/mc_runtime/package.py"
recipe = runpy.run_path(str(path))["McRuntime"]

declared_variants = {call.args[0] for call in directives.variant.call_args_list}
conditions = {call.kwargs.get("when") for call in directives.depends_on.call_args_list}
assert declared_variants == {"cuda", "opencl"}
assert conditions == {None, "+cuda", "+opencl"}
assert recipe.git == source.as_uri()

for count in range(3):
    for variants in itertools.combinations(declared_variants, count):
        adapters = configured_adapters(recipe(variants).cmake_args())
        assert adapters == {"native_cpu", *variants}, (variants, adapters)
