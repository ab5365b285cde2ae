#include "driver/capture.h"

// Shared by its handle, by graphs and by their queued launches.
struct UserObject {
    UserObject(CUhostFn function, void *argument, unsigned count)
        : destructor(function), data(argument), references(count)
    {
    }
    UserObject(const UserObject &) = delete;
    ~UserObject()
    {
        call_back(destructor, data, {});
    }

    CUhostFn destructor;
    void *data;
    unsigned references; // that the caller holds
};

namespace
{
CUresult drop_references(CUuserObject handle, unsigned count)
{
    FIND(UserObject, object, handle);
    REQUIRE(count && count <= object->references, INVALID_VALUE);
    object->references -= count;
    return object->references ? CUDA_SUCCESS : Handles<UserObject>::remove(handle);
}
} // namespace

CUresult cuUserObjectCreate(CUuserObject *handle, void *data, CUhostFn destructor,
                            unsigned references, unsigned flags)
{
    ENTER(initialisation);
    REQUIRE(handle && destructor && references && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC,
            INVALID_VALUE);
    return Handles<UserObject>::add(handle,
                                    std::make_shared<UserObject>(destructor, data, references));
}

CUresult cuUserObjectRelease(CUuserObject handle, unsigned count)
{
    ENTER(initialisation);
    return drop_references(handle, count);
}

CUresult cuGraphRetainUserObject(CUgraph graph_handle, CUuserObject handle, unsigned count,
                                 unsigned flags)
{
    ENTER(initialisation);
    FIND(Graph, graph, graph_handle);
    FIND(UserObject, object, handle);
    REQUIRE(count && flags <= CU_GRAPH_USER_OBJECT_MOVE, INVALID_VALUE);
    if (flags) TRY(drop_references(handle, count));
    graph->objects.push_back(object);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph handle, unsigned long long)
{
    ENTER(context);
    FIND(Graph, graph, handle);
    return Handles<ExecutableGraph>::add(
        executable, std::make_shared<ExecutableGraph>(ExecutableGraph{*graph}));
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream_handle)
{
    ENTER(context);
    FIND(ExecutableGraph, graph, handle);
    FIND_STREAM(stream, stream_handle);
    for (const Action &action : graph->actions)
        TRY(submit(*stream, action));
    return submit(*stream, [keep_alive = graph->objects](Stream &) { return CUDA_SUCCESS; });
}

CUresult cuGraphExecDestroy(CUgraphExec handle)
{
    ENTER(initialisation);
    return Handles<ExecutableGraph>::remove(handle);
}

CUresult cuGraphDestroy(CUgraph handle)
{
    ENTER(initialisation);
    return Handles<Graph>::remove(handle);
}
