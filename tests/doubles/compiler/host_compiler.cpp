#include "compiler/host_compiler.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "common/system.h"

namespace files = std::filesystem;

namespace
{
const char *const KERNEL_FLAGS[] = {
    "-std=c++17", "-O1", "-w", "-pipe", "-fPIC", "-fwrapv", "-fno-strict-aliasing",
    "-ffp-contract=off", "-fno-exceptions", "-fno-rtti", "-fno-gnu-unique", "-fno-stack-protector",
    "-fno-threadsafe-statics", "-fno-asynchronous-unwind-tables", "-fsigned-char",
    // A lane's place in the program is its chain of return addresses, so code must stay in the
    // order of the source and never be duplicated.
    "-fno-omit-frame-pointer", "-fno-shrink-wrap", "-fno-reorder-blocks", "-fno-thread-jumps",
    "-fno-tree-ch", "--param=max-completely-peel-times=0",
    // Each access then calls a hook. The executor defines them; ThreadSanitizer is not linked.
    "-fsanitize=thread", "--param=tsan-distinguish-volatile=1",
    "--param=tsan-instrument-func-entry-exit=0",
#ifdef __aarch64__
    "-mtls-dialect=trad", "-mbranch-protection=none",
#else
    "-mtls-dialect=gnu",
#endif
    "-nostdinc", "-nostdlib", "-shared", "-Wl,-Bsymbolic"};

std::string read_file(const files::path &path)
{
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

// Renames, so that no reader sees half a file.
void write_file(const files::path &path, const std::string &text)
{
    std::string draft = path.string() + ".draft" + std::to_string(gettid());
    insist(bool(std::ofstream(draft) << text << std::flush), "write a file");
    insist(rename(draft.c_str(), path.c_str()) == 0, "rename a file");
}

bool run_compiler(const std::vector<std::string> &arguments, const files::path &log)
{
    std::vector<std::string> command = {KERNEL_COMPILER};
    command.insert(command.end(), std::begin(KERNEL_FLAGS), std::end(KERNEL_FLAGS));
    command.insert(command.end(), arguments.begin(), arguments.end());
    int descriptor = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    pid_t compiler = spawn(command, descriptor, STDERR_FILENO);
    insist(compiler > 0, "start " KERNEL_COMPILER);
    close(descriptor);
    return succeeded(compiler);
}

// The name of each kernel stands before the first parenthesis after what __global__ became. The
// compiler works out its parameters.
std::string kernel_entries(const std::string &preprocessed)
{
    const std::string marker = "__attribute__((noipa))";
    std::istringstream lines(preprocessed);
    std::string code, entries;
    for (std::string line; getline(lines, line);)
        if (line[0] != '#') code.append(line).append(" ");

    for (size_t at = 0; (at = code.find(marker, at)) != std::string::npos;) {
        at += marker.size();
        size_t last = code.find_last_not_of(' ', code.find('(', at) - 1);
        size_t first = code.find_last_of(" )", last) + 1;
        std::string name = code.substr(first, last + 1 - first);
        std::string entry = "extern \"C\" const KernelEntry mc_sim_kernel_" + name + " = ";
        if (entries.find(entry) != std::string::npos) continue;
        entries.append(entry).append("mc_sim::Kernel<").append(name).append(">::entry;\n");
    }
    return entries;
}

std::string line_directive(const std::string &name)
{
    std::ostringstream directive;
    directive << "#line 1 " << std::quoted(name) << '\n';
    return directive.str();
}
} // namespace

Compiled compile_for_host(const Source &source, const std::string &directives,
                          const std::vector<std::string> &flags)
{
    std::string pattern = files::temp_directory_path() / "mc-doubles-XXXXXX";
    insist(mkdtemp(pattern.data()), "make a temporary folder");
    files::path folder = pattern, input = folder / "source.cpp", expanded = folder / "source.ii",
                object = folder / "module.so", log = folder / "log";
    write_file(input, directives + line_directive(source.name) + source.text);

    std::vector<std::string> preprocess = flags;
    preprocess.insert(preprocess.end(), {"-E", "-include", PRELUDE, input, "-o", expanded});
    Compiled compiled;
    if (run_compiler(preprocess, log)) {
        std::string text = read_file(expanded);
        write_file(expanded, text + kernel_entries(text));
        if (run_compiler({expanded, "-o", object}, log)) compiled.object = read_file(object);
    }
    if (compiled.object.empty()) compiled.log = read_file(log);
    files::remove_all(folder);
    return compiled;
}

void record(const Source &source, const std::vector<std::string> &options)
{
    const char *folder = getenv("MC_DOUBLES_RECORD");
    if (!folder || !*folder) return;
    std::string lines;
    for (const std::string &option : options)
        lines.append(option).append("\n");
    files::create_directories(folder);
    size_t hash = std::hash<std::string>()(lines + source.text);
    std::string stem = files::path(folder) / std::to_string(hash);
    write_file(stem + ".options", lines);
    write_file(stem + ".cu", source.text);
}
