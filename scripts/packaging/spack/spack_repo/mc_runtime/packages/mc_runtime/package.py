from pathlib import Path

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class McRuntime(CMakePackage):
    """Device memory management in C for CUDA, OpenCL and the native CPU: a malloc that kernels
    call, queue-ordered pools, and warp, block and device-wide primitives."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[7].as_uri()

    license("MIT")

    version("main", branch="main")

    # No CudaPackage and no cuda_arch: kernels are built at run time, for the GPU at hand.
    variant("cuda", default=False, description="Build the CUDA adapter")
    variant("opencl", default=False, description="Build the OpenCL adapter")

    depends_on("c", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("cjson")
    depends_on("cuda@12:", when="+cuda", type=("build", "run"))
    depends_on("opencl@3:", when="+opencl")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("BUILD_TESTING", False),
            self.define("MC_BUILD_EXAMPLES", False),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_Python", True),
            self.define_from_variant("MC_ADAPTER_CUDA", "cuda"),
            self.define_from_variant("MC_ADAPTER_OPENCL", "opencl"),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CUDAToolkit_ROOT", self.spec["cuda"].prefix))
        return arguments
