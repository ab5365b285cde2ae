// MC_LAUNCH from C++, and calls from an exit handler and from static and thread-local destructors.
// It is a plain program, since a test framework does not leave through exit.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include <mc/mc.h>

#define CHECK(condition) check(condition, __LINE__)

namespace
{

const char source[] = R"(
#include <mc/kernel.h>
MC_KERNEL void nothing(void) {}
MC_KERNEL void add(MC_GLOBAL double *sum, MC_GLOBAL const int *absent, int a, uint64_t b, float c)
{
    *sum = (absent ? 1000 : 0) + a + (double)b + c;
}
)";

mc_device *device;
mc_queue *queue;
mc_kernel *add;
int late_uses;

void check(bool condition, int line)
{
    if (condition) return;
    std::fprintf(stderr, "line %d failed; the last error is: %s\n", line, mc_last_error());
    std::_Exit(EXIT_FAILURE);
}

double read(const double *sum)
{
    double value = 0;
    CHECK(mc_copy(queue, &value, sum, sizeof value) == MC_OK);
    return value;
}

void use_the_device()
{
    mc_queue *own = nullptr;
    void *sum = nullptr;
    CHECK(mc_queue_create(device, &own) == MC_OK);
    CHECK(mc_memory_alloc(device, MC_MEMORY_DEVICE, sizeof(double), &sum) == MC_OK);
    CHECK(MC_LAUNCH(own, add, 1, 1, sum, nullptr, 1, 2, 3) == MC_OK);
    CHECK(mc_queue_destroy(own) == MC_OK);
    CHECK(read(static_cast<double *>(sum)) == 6);
    CHECK(mc_memory_free(device, sum) == MC_OK);
    late_uses++;
}

struct late_user {
    ~late_user()
    {
        use_the_device();
    }
};

// Made before the first call, and so destroyed after whatever the library sets up.
struct last_user {
    mc_program *program = nullptr;
    ~last_user()
    {
        use_the_device();
        CHECK(late_uses == 3);
        CHECK(mc_program_destroy(program) == MC_OK);
        CHECK(mc_queue_destroy(queue) == MC_OK);
    }
} last;

void launch_with_every_type(mc_kernel *nothing)
{
    enum plain { three = 3 };
    enum class scoped : uint8_t { large = 200 };
    void *block = nullptr;
    CHECK(mc_memory_alloc(device, MC_MEMORY_DEVICE, sizeof(double), &block) == MC_OK);
    auto *sum = static_cast<double *>(block);
    const volatile double *qualified = sum;
    short count = -5;

    CHECK(MC_LAUNCH(queue, nothing, 1, 1) == MC_OK);
    CHECK(MC_LAUNCH(queue, add, 1, 1, sum, NULL, count++, 1ULL << 40, 0.5F) == MC_OK);
    CHECK(count == -4 && read(sum) == 1099511627776 - 4.5);
    CHECK(MC_LAUNCH(queue, add, 1, 1, sum, qualified, three, scoped::large, 0.25L) == MC_OK);
    CHECK(read(sum) == 1203.25);
    CHECK(MC_LAUNCH(queue, add, 1, 1, sum, nullptr, true, 'a', -2LL) == MC_OK);
    CHECK(read(sum) == 96);

    CHECK(MC_LAUNCH(queue, add, 1, 1, sum, NULL, 0, -1, 0) == MC_ERROR_INVALID_ARGUMENT);
    CHECK(MC_LAUNCH(queue, add, 1, 1, sum, static_cast<mc_heap *>(nullptr), 0, 0, 0) ==
          MC_ERROR_INVALID_ARGUMENT);
    CHECK(std::strstr(mc_last_error(), "got an mc_heap *") != nullptr);
    CHECK(mc_memory_free(device, block) == MC_OK);
}

} // namespace

int main()
{
    mc_kernel *nothing = nullptr;
    CHECK(mc_device_default(&device) == MC_OK);
    CHECK(mc_queue_create(device, &queue) == MC_OK);
    CHECK(mc_program_build(device, source, nullptr, &last.program) == MC_OK);
    CHECK(mc_program_kernel(last.program, "nothing", &nothing) == MC_OK);
    CHECK(mc_program_kernel(last.program, "add", &add) == MC_OK);
    launch_with_every_type(nothing);

    std::thread([] {
        thread_local late_user user;
        CHECK(mc_queue_wait(queue) == MC_OK);
    }).join();
    CHECK(std::atexit(use_the_device) == 0);
}
