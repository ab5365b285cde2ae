#include "common/protocol.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace
{
// A request with room for one descriptor.
struct Envelope {
    iovec content;
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    msghdr header = {};

    explicit Envelope(const Request &request)
        : content{const_cast<Request *>(&request), sizeof request}
    {
        header.msg_iov = &content;
        header.msg_iovlen = 1;
        header.msg_control = control;
        header.msg_controllen = sizeof control;
    }
};
} // namespace

bool send_request(int socket, const Request &request, int descriptor)
{
    Envelope envelope(request);
    cmsghdr *rights = CMSG_FIRSTHDR(&envelope.header);
    rights->cmsg_len = CMSG_LEN(sizeof descriptor);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    if (descriptor < 0) envelope.header.msg_controllen = 0;
    return TEMP_FAILURE_RETRY(sendmsg(socket, &envelope.header, MSG_NOSIGNAL)) > 0;
}

bool receive_request(int socket, Request &request, int &descriptor)
{
    Envelope envelope(request);
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &envelope.header, 0)) <= 0) return false;
    descriptor = -1;
    if (cmsghdr *rights = CMSG_FIRSTHDR(&envelope.header))
        memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
    return true;
}
