// NVRTC's interface over the host's compiler.
#pragma GCC visibility push(default)
#include <nvrtc.h>
#pragma GCC visibility pop

#include <algorithm>
#include <cstring>

#include "common/image.h"
#include "common/system.h"
#include "compiler/host_compiler.h"

struct _nvrtcProgram {
    Source source;
    std::string log, cubin, ptx;
};

namespace
{
struct Target {
    bool is_virtual = true;
    int architecture = 75;
    std::vector<std::string> flags;
    std::string directives; // the caller's macros, which must not reach the prelude
};

int version()
{
    return int(setting("NVRTC_VERSION", SIMULATED_VERSION));
}

std::vector<int> architectures()
{
    std::vector<int> supported;
    for (int known : {75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121})
        if (uint64_t(known) <= setting("NVRTC_MAX_ARCH", 121)) supported.push_back(known);
    return supported;
}

// Removes from `text` the first of the prefixes that it starts with.
bool strip(std::string &text, std::initializer_list<const char *> prefixes)
{
    for (const char *prefix : prefixes) {
        if (text.rfind(prefix, 0) != 0) continue;
        text.erase(0, strlen(prefix));
        return true;
    }
    return false;
}

bool read_architecture(std::string name, Target &target)
{
    target.is_virtual = strip(name, {"compute_"});
    if (!target.is_virtual && !strip(name, {"sm_"})) return false;
    target.architecture = int(strtol(name.c_str(), nullptr, 10));
    std::vector<int> supported = architectures();
    return std::count(supported.begin(), supported.end(), target.architecture) != 0;
}

bool add_directive(const std::string &directive, Target &target)
{
    target.directives += directive + '\n';
    return directive.find('\n') == std::string::npos;
}

bool read_option(std::string option, Target &target)
{
    if (strip(option, {"--gpu-architecture=", "-arch="})) return read_architecture(option, target);
    if (strip(option, {"--define-macro=", "-D"})) {
        size_t equals = option.find('=');
        option = equals == std::string::npos ? option + " 1" : option.replace(equals, 1, " ");
        return add_directive("#define " + option, target);
    }
    if (strip(option, {"--undefine-macro=", "-U"}))
        return add_directive("#undef " + option, target);
    if (strip(option, {"--include-path=", "-I"})) {
        target.flags.push_back("-I" + option);
        return !option.empty();
    }
    if (strip(option, {"--std=c++", "-std=c++", "--fmad=", "--maxrregcount=", "--diag-suppress="}))
        return !option.empty();
    return strip(option, {"--device-as-default-execution-space", "-default-device", "-lineinfo",
                          "--generate-line-info", "--use_fast_math", "-G", "-w"}) &&
           option.empty();
}

std::string make_image(const std::string &object, bool is_ptx, int architecture)
{
    ImageHeader header = {IMAGE_MAGIC, is_ptx, uint32_t(architecture), uint64_t(version()),
                          object.size()};
    return std::string(reinterpret_cast<const char *>(&header), sizeof header) + object + '\0';
}

using Output = std::string _nvrtcProgram::*;

nvrtcResult get_size(nvrtcProgram program, Output output, size_t *size)
{
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!size) return NVRTC_ERROR_INVALID_INPUT;
    *size = (program->*output).size();
    return NVRTC_SUCCESS;
}

nvrtcResult get_bytes(nvrtcProgram program, Output output, char *bytes)
{
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!bytes) return NVRTC_ERROR_INVALID_INPUT;
    (program->*output).copy(bytes, std::string::npos);
    return NVRTC_SUCCESS;
}
} // namespace

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    *major = version() / 1000;
    *minor = version() % 1000 / 10;
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result)
{
    static const char *const names[] = {"NVRTC_SUCCESS",
                                        "NVRTC_ERROR_OUT_OF_MEMORY",
                                        "NVRTC_ERROR_PROGRAM_CREATION_FAILURE",
                                        "NVRTC_ERROR_INVALID_INPUT",
                                        "NVRTC_ERROR_INVALID_PROGRAM",
                                        "NVRTC_ERROR_INVALID_OPTION",
                                        "NVRTC_ERROR_COMPILATION"};
    return size_t(result) < std::size(names) ? names[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
    *count = int(architectures().size());
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *list)
{
    for (int architecture : architectures())
        *list++ = architecture;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int header_count, const char *const *, const char *const *)
{
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    if (!source || header_count != 0) return NVRTC_ERROR_INVALID_INPUT;
    *program = new _nvrtcProgram{{name ? name : "default_program", source}, {'\0'}, {}, {}};
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program)
{
    if (!program || !*program) return NVRTC_ERROR_INVALID_PROGRAM;
    delete *program;
    *program = nullptr;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *words)
{
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
    std::vector<std::string> options(words, words + count);
    Target target;
    for (const std::string &option : options) {
        if (read_option(option, target)) continue;
        program->log = "nvrtc: error: unrecognized option " + option + " found\n" + '\0';
        return NVRTC_ERROR_INVALID_OPTION;
    }
    target.flags.insert(target.flags.begin(),
                        {"-undef", "-D__CUDACC__", "-D__CUDACC_RTC__",
                         "-D__CUDA_ARCH__=" + std::to_string(target.architecture * 10)});

    Compiled compiled = compile_for_host(program->source, target.directives, target.flags);
    program->log = compiled.log + '\0';
    if (compiled.object.empty()) return NVRTC_ERROR_COMPILATION;
    program->ptx = make_image(compiled.object, true, target.architecture);
    program->cubin =
        target.is_virtual ? "" : make_image(compiled.object, false, target.architecture);
    record(program->source, options);
    return NVRTC_SUCCESS;
}

#define OUTPUT(Name, field) \
    nvrtcResult nvrtcGet##Name##Size(nvrtcProgram program, size_t *size) \
    { \
        return get_size(program, &_nvrtcProgram::field, size); \
    } \
    nvrtcResult nvrtcGet##Name(nvrtcProgram program, char *bytes) \
    { \
        return get_bytes(program, &_nvrtcProgram::field, bytes); \
    }

OUTPUT(ProgramLog, log)
OUTPUT(CUBIN, cubin)
OUTPUT(PTX, ptx)
