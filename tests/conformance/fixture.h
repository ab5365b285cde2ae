/* What every conformance test starts from. The suite runs once per adapter: CTest names the adapter
 * in MC_ADAPTERS, and a test that finds no device fails. */
#ifndef CONFORMANCE_FIXTURE_H
#define CONFORMANCE_FIXTURE_H

#include <criterion/criterion.h>
#include <mc/mc.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* The text of a program, written as code. It cannot hold preprocessor lines. */
#define SOURCE(...) "#include <mc/kernel.h>\n" #__VA_ARGS__

#define OK(call) \
    do { \
        mc_status outcome = (call); \
        if (outcome != MC_OK) cr_assert_fail("%s: %s", mc_status_name(outcome), mc_last_error()); \
    } while (0)

/* The call gives `expected`, and its message contains `text`. */
#define FAILS(call, expected, text) expect_failure(call, expected, text, __FILE__, __LINE__)
void expect_failure(mc_status status, mc_status expected, const char *text, const char *file,
                    int line);

#define SUITE(name) TestSuite(name, .init = open_device, .fini = close_device)

/* For tests that all need MC_CAN_BUILD. */
#define KERNEL_SUITE(name) TestSuite(name, .init = open_device_for_kernels, .fini = close_device)

extern mc_device *device;
extern mc_queue *queue;

void open_device(void);
void open_device_for_kernels(void);
void close_device(void);

bool supports(mc_capability capability);
uint64_t device_fact(mc_device_key key);

/* Skips the test on a device that lacks the capability. */
void need(mc_capability capability);

/* Only for what the project's own adapters promise beyond the contracts, and for how long their
 * builds take. An adapter of any other name gets every test that its capabilities allow. */
bool adapter_is(const char *name);
bool builds_slowly(void);

/* Whether the CUDA test doubles stand in for a GPU. They run kernels slowly. */
bool simulated(void);

/* These two live until the test ends. The first needs MC_CAN_BUILD. The block is zeroed device
 * memory. */
mc_program *build(const char *source, const char *options);
void *device_block(size_t size);

mc_kernel *kernel_of(mc_program *program, const char *name);

/* Copies from the device and waits. */
void download(void *to, const void *from, size_t size);

#endif
