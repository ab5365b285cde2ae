// Our memory and queues mixed with the runtime API's, during the program and during its exit.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <mc/mc.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == MC_OK)
#define CUDA_OK(call) CHECK((call) == cudaSuccess)

namespace
{

constexpr int skipped = 77;
constexpr unsigned count = 1 << 20;
constexpr size_t bytes = count * sizeof(unsigned);

void check(bool holds, const char *text, int line)
{
    if (holds) return;
    fprintf(stderr, "line %d: %s is false. Last errors: %s; %s\n", line, text, mc_last_error(),
            cudaGetErrorString(cudaGetLastError()));
    _Exit(1);
}

// Made before main, so it is destroyed after the runtime and the driver have run their handlers.
struct Survivor {
    mc_queue *queue = nullptr;
    void *block = nullptr;
    ~Survivor()
    {
        if (!queue) return;
        OK(mc_free(queue, block));
        OK(mc_queue_destroy(queue));
    }
} survivor;

__global__ void add_index(unsigned *to, const unsigned *from)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i] + i;
}

// Queues work that leaves 7 + i in their memory, by way of a block of ours.
void pass_through_pool(mc_queue *queue, cudaStream_t stream, unsigned *theirs)
{
    unsigned seven = 7;
    void *ours;
    OK(mc_fill(queue, theirs, &seven, sizeof seven, bytes));
    OK(mc_alloc(queue, bytes, &ours));
    add_index<<<count / 256, 256, 0, stream>>>(static_cast<unsigned *>(ours), theirs);
    CUDA_OK(cudaMemcpyAsync(theirs, ours, bytes, cudaMemcpyDeviceToDevice, stream));
    OK(mc_free(queue, ours));
}

void expect_result_and_clear(mc_queue *queue, unsigned *theirs)
{
    std::vector<unsigned> result(count);
    OK(mc_copy(queue, result.data(), theirs, bytes));
    for (unsigned i = 0; i < count; i++)
        CHECK(result[i] == 7 + i);
    OK(mc_fill(queue, theirs, "", 1, bytes));
}

void pass_through_graph(mc_queue *queue, cudaStream_t stream, unsigned *theirs)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    pass_through_pool(queue, stream, theirs);
    CUDA_OK(cudaStreamEndCapture(stream, &graph));
    CUDA_OK(cudaGraphInstantiate(&executable, graph));
    CUDA_OK(cudaGraphLaunch(executable, stream));
    CUDA_OK(cudaGraphExecDestroy(executable));
    CUDA_OK(cudaGraphDestroy(graph));
}

} // namespace

int main()
{
    mc_device *device;
    if (mc_device_find("cuda", 0, &device) != MC_OK) {
        puts(mc_last_error());
        return skipped;
    }
    unsigned *theirs;
    cudaStream_t created;
    CUDA_OK(cudaMalloc(&theirs, bytes));
    CUDA_OK(cudaStreamCreate(&created));
    for (cudaStream_t stream : {created, cudaStreamPerThread, cudaStream_t()}) {
        mc_queue *queue;
        OK(mc_queue_wrap(device, stream, &queue));
        pass_through_pool(queue, stream, theirs);
        expect_result_and_clear(queue, theirs);
        if (stream) {
            pass_through_graph(queue, stream, theirs);
            expect_result_and_clear(queue, theirs);
        }
        OK(mc_queue_destroy(queue));
    }
    OK(mc_queue_create(device, &survivor.queue));
    OK(mc_alloc(survivor.queue, bytes, &survivor.block));
    return 0;
}
