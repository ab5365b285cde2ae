# rpmbuild --without cuda leaves the CUDA adapter out, and --without check the tests.
%bcond_without cuda
%bcond_without check

%global loader libmc_loader0
%global native_cpu libmc_adapter_native_cpu0
%global opencl libmc_adapter_opencl0
%global cuda libmc_adapter_cuda0

# Nothing links an adapter.
%global __provides_exclude_from ^%{_libdir}/mc-runtime/

# A library's package holds no unversioned folder, so links by build ID go with debug information.
%global _build_id_links alldebug

# The kit must link with any compiler, and no debuginfo package covers a static library.
%global _lto_cflags %{nil}
%global __brp_strip_static_archive %{nil}

%global common %{expand:
mc-runtime gives kernels a malloc, and the host queue-ordered pools and
device-wide primitives, on CUDA, OpenCL and the native CPU.}

Name:           mc-runtime
Version:        0.1.0
Release:        1%{?dist}
Summary:        Device memory management for CUDA, OpenCL and the native CPU
License:        MIT
Group:          Development/Libraries
Source:         %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  cmake >= 3.22
BuildRequires:  gcc
BuildRequires:  libcsv-devel
BuildRequires:  make
BuildRequires:  opencl-headers
BuildRequires:  pkgconfig(OpenCL)
BuildRequires:  pkgconfig(libcjson)
%if %{with cuda}
BuildRequires:  cuda-toolkit >= 12
%endif
%if %{with check}
BuildRequires:  /usr/bin/script
BuildRequires:  /usr/bin/xmllint
BuildRequires:  gcc-c++
BuildRequires:  pkgconfig(criterion)
BuildRequires:  pocl
%endif

%description %{common}

%package -n %{loader}
Summary:        Device memory management: the loader
Group:          System/Libraries
Recommends:     %{native_cpu}%{?_isa}

%description -n %{loader} %{common}

This is the only library that programs link. It finds the installed adapters
at run time, and needs no vendor's library itself.

%package -n %{native_cpu}
Summary:        Device memory management: the adapter for the native CPU
Group:          System/Libraries
Requires:       gcc
Requires:       %{loader}%{?_isa} >= 0.1.0

%description -n %{native_cpu} %{common}

This adapter runs kernels on the host's processors. It builds them with the
system's C compiler.

%package -n %{opencl}
Summary:        Device memory management: the adapter for OpenCL
Group:          System/Libraries
Requires:       (pocl or intel-opencl or rocm-opencl or nvidia-driver-cuda)
Requires:       %{loader}%{?_isa} >= 0.1.0

%description -n %{opencl} %{common}

This adapter serves OpenCL devices that have shared virtual memory.

%if %{with cuda}
# The driver is no hard dependency: containers and clusters get it from outside the package system.
%package -n %{cuda}
Summary:        Device memory management: the adapter for CUDA
Group:          System/Libraries
Requires:       %{loader}%{?_isa} >= 0.1.0
Recommends:     libcuda.so.1()(64bit)
Recommends:     (libnvrtc.so.13()(64bit) or libnvrtc.so.12()(64bit))

%description -n %{cuda} %{common}

This adapter serves NVIDIA GPUs. It opens the driver at run time, and NVRTC
when a kernel is built. Without a driver it finds no device.
%endif

%package devel
Summary:        Device memory management: development files
Requires:       %{loader}%{?_isa} = %{version}-%{release}
# mc-compile builds kernels for the adapters of its own version.
Conflicts:      %{native_cpu} < %{version}
Conflicts:      %{opencl} < %{version}
Conflicts:      %{cuda} < %{version}

%description devel %{common}

This package has the headers, the CMake and pkg-config files, mc-compile, the
kit for writing adapters, the manual and the examples.

%package tools
Summary:        Device memory management: tools
Group:          Development/Tools

%description tools %{common}

mc-info lists adapters and devices. mc-replay replays a trace of allocations.

%prep
%autosetup

# Plain CMake, since the distributions' macros for it differ, and Debian's rpm has none.
%build
%{?set_build_flags}
export LDFLAGS="$LDFLAGS -Wl,--hash-style=both"
cmake -S . -B build -G 'Unix Makefiles' -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_INSTALL_PREFIX=%{_prefix} -DCMAKE_INSTALL_LIBDIR=%{_lib} -DCMAKE_INSTALL_SO_NO_EXE=OFF \
  -DBUILD_TESTING=%{with check} -DMC_BUILD_EXAMPLES=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Python=ON \
  -DMC_ADAPTER_OPENCL=ON -DMC_ADAPTER_CUDA=%{with cuda}
cmake --build build %{?_smp_mflags}

%install
DESTDIR=%{buildroot} cmake --install build
rm -r %{buildroot}%{_datadir}/doc/mc-runtime
gzip -9n %{buildroot}%{_mandir}/man1/*.1

%check
%if %{with check}
ctest --test-dir build --output-on-failure --no-tests=error --parallel 2 \
  --label-exclude 'release|network'
%endif

%post -n %{loader} -p /sbin/ldconfig
%postun -n %{loader} -p /sbin/ldconfig

%files -n %{loader}
%doc LICENSE
%{_libdir}/libmc_loader.so.0
%attr(755,root,root) %{_libdir}/libmc_loader.so.0.*
%dir %{_libdir}/mc-runtime

%files -n %{native_cpu}
%{_libdir}/mc-runtime/libmc_adapter_native_cpu.so.0

%files -n %{opencl}
%{_libdir}/mc-runtime/libmc_adapter_opencl.so.0

%if %{with cuda}
%files -n %{cuda}
%{_libdir}/mc-runtime/libmc_adapter_cuda.so.0
%endif

%files devel
%doc README.md docs examples
%{_bindir}/mc-compile
%{_mandir}/man1/mc-compile.1*
%{_includedir}/mc/
%{_libdir}/cmake/mc-runtime/
%{_libdir}/libmc_kit.a
%{_libdir}/libmc_loader.so
%{_libdir}/pkgconfig/mc-runtime.pc

%files tools
%{_bindir}/mc-info
%{_bindir}/mc-replay
%{_mandir}/man1/mc-info.1*
%{_mandir}/man1/mc-replay.1*

%changelog
* Sat Jan 02 2027 The mc-runtime developers - 0.1.0-1
- First release.
