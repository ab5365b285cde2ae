#include "driver/executor.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "driver/memory.h"

namespace
{
void start_executor(Context &context)
{
    int ends[2];
    insist(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0, "make a socket pair");
    const AddressSpace &space = memory().space;
    context.executor = spawn({EXECUTOR, std::to_string(getpid()), std::to_string(space.base),
                              std::to_string(space.size)},
                             ends[1], STDIN_FILENO);
    insist(context.executor > 0, "start " EXECUTOR);
    close(ends[1]);
    context.executor_socket = ends[0];
    show_all_memory(context);
}
} // namespace

Reply ask_executor(Context &context, const Request &request, int descriptor)
{
    if (!context.executor) start_executor(context);
    Reply reply = {};
    if (!send_request(context.executor_socket, request, descriptor) ||
        TEMP_FAILURE_RETRY(recv(context.executor_socket, &reply, sizeof reply, 0)) <= 0)
        return {CUDA_ERROR_LAUNCH_FAILED, 0, {}, {}, "the executor has ended"};
    return reply;
}

void tell_executor(const Context &context, const Request &request, int descriptor)
{
    if (context.executor) send_request(context.executor_socket, request, descriptor);
}

void stop_executor(Context &context)
{
    if (!context.executor) return;
    shutdown(context.executor_socket, SHUT_RDWR);
    close(context.executor_socket);
    succeeded(context.executor);
    context.executor = 0;
}
