#include "slow.h"

mc_program *build_slow_store(mc_device *for_device)
{
    /* clang-format off */
    static const char source[] = SOURCE(
        MC_KERNEL void store(MC_GLOBAL uint32_t *word, uint32_t value, uint32_t rounds)
        {
            uint32_t state = 1;
            for (uint32_t i = 0; i < rounds; i++) state = (state ^ state >> 7) * 2654435761u;
            if (state != 0) *word = value; /* it never is 0, which no compiler sees */
        }
    );
    /* clang-format on */
    mc_program *program;
    if (mc_device_supports(for_device, MC_CAN_BUILD) != MC_OK) return NULL;
    OK(mc_program_build(for_device, source, NULL, &program));
    return program;
}

void store_slowly(mc_queue *on, mc_program *program, uint32_t *word, uint32_t value)
{
    if (!program)
        OK(mc_fill(on, word, &value, sizeof value, sizeof value));
    else
        OK(MC_LAUNCH(on, kernel_of(program, "store"), 1, 1, word, value, 4000000));
}

uint32_t read_word(mc_queue *on, const uint32_t *word)
{
    uint32_t value;
    OK(mc_copy(on, &value, word, sizeof value));
    OK(mc_queue_wait(on));
    return value;
}
