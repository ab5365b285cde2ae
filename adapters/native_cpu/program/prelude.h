/* The text that goes before a program's source. It is not compiled into the adapter.
 *
 * A kernel is inlined into a loop over its items. The ids live in thread-local variables whose
 * addresses are never taken, so the compiler knows that no pointer reaches them, keeps them in
 * registers, and can vectorise the loop. An item that reaches a barrier has the adapter run the
 * other items on fibres; where no item can, that check is compiled away. */
#include "interface.h"

#define MC_CPU_PROGRAM 1
#define MC_CPU_INLINE static __inline__ __attribute__((__always_inline__, __unused__))
#define MC_CPU_EXPORT __attribute__((__visibility__("default")))

/* Never emitted under its own name, which may so be that of a library function. */
#define MC_KERNEL MC_CPU_INLINE

/* LeakSanitizer takes storage that starts 16 bytes into a page to have an old glibc's header before
 * it, and crashes at exit on what it reads there. This alignment rules that place out. */
static __thread char mc_cpu_aligner __attribute__((__used__, __aligned__(32)));

static __thread mc_cpu_call *mc_cpu_caller;
static __thread size_t mc_cpu_group, mc_cpu_groups, mc_cpu_id;
static __thread uint32_t mc_cpu_item, mc_cpu_items;
static __thread uint64_t mc_cpu_meetings; /* only barriers write it, so without them it is 0 */

#define mc_port_global_id() ((size_t)mc_cpu_id)
#define mc_group_id() ((size_t)mc_cpu_group)
#define mc_group_count() ((size_t)mc_cpu_groups)
#define mc_local_id() ((uint32_t)mc_cpu_item)
#define mc_group_size() ((uint32_t)mc_cpu_items)

static mc_cpu_link mc_cpu_linked;

MC_CPU_INLINE mc_cpu_thread *mc_cpu_this_thread(void)
{
    return (mc_cpu_thread *)(mc_cpu_thread_pointer() + mc_cpu_linked.mc_thread_distance);
}

#define mc_port_thread_word (mc_cpu_this_thread()->mc_word)

#ifdef __x86_64__
/* gcc looks thread-local storage up anew for each item, and in some older glibcs that turns slow
 * for good once another library has been loaded. So the linker sends those calls here, where the
 * last answer is remembered. `mc_index` holds a module's number and an offset in its storage. */
char *__real___tls_get_addr(const size_t *mc_index);

static __attribute__((__noinline__)) char *mc_cpu_find_storage(const size_t *mc_index)
{
    char *mc_address = __real___tls_get_addr(mc_index);
    if (!mc_cpu_linked.mc_key) return mc_address; /* in a constructor of the program's */
    mc_cpu_this_thread()->mc_storage_key = mc_cpu_linked.mc_key + mc_index[0];
    mc_cpu_this_thread()->mc_storage = mc_address - mc_index[1];
    return mc_address;
}

__attribute__((__used__)) char *__wrap___tls_get_addr(const size_t *mc_index)
{
    const mc_cpu_thread *mc_thread = mc_cpu_this_thread();
    if (mc_thread->mc_storage_key != mc_cpu_linked.mc_key + mc_index[0])
        return mc_cpu_find_storage(mc_index);
    return mc_thread->mc_storage + mc_index[1];
}
#endif

/* The section exists, and the linker gives its start, only if some code keeps a barrier. */
extern const char __start_mc_barriers[] __attribute__((__weak__, __visibility__("hidden")));

MC_CPU_INLINE void mc_barrier(void)
{
    static char mc_witness __attribute__((__section__("mc_barriers")));
    if (mc_cpu_items == 1) return;
    __asm__ __volatile__("" : : "r"(&mc_witness));
    uint32_t mc_item = mc_cpu_item;
    mc_cpu_meetings++;
    mc_cpu_caller->mc_meet(mc_cpu_caller, mc_cpu_group, mc_item);
    mc_cpu_item = mc_item;
    mc_cpu_id = mc_cpu_group * mc_cpu_items + mc_item;
}

/* The next group shares this one's local storage, so an item that has ended goes on meeting the
 * others until they have too. */
MC_CPU_INLINE void mc_cpu_end_item(mc_cpu_call *mc_call, size_t mc_group)
{
    if (++mc_call->mc_ended == mc_call->mc_items) {
        mc_call->mc_ended = 0;
        mc_call->mc_group++;
    }
    do
        mc_call->mc_meet(mc_call, 0, 0);
    while (mc_call->mc_group == mc_group);
}

#define MC_CPU_ARGUMENT(mc_index, mc_type) \
    mc_type mc_arg_##mc_index; \
    __builtin_memcpy(&mc_arg_##mc_index, mc_call->mc_args[mc_index], sizeof(mc_type));

#define MC_CPU_SET_IDS(mc_id, mc_item) \
    mc_cpu_group = mc_group; \
    mc_cpu_items = mc_items; \
    mc_cpu_item = (uint32_t)(mc_item); \
    mc_cpu_id = (mc_id)

/* One item's way through what is left of a span, once a barrier has put the items on fibres. It is
 * apart from the span's loop for its small frame: a group's frames must fit the nearest cache. */
#define MC_CPU_ITEM_LOOP(mc_name, mc_arguments, mc_invocation) \
    static __attribute__((__noinline__)) void mc_name(mc_cpu_call *mc_call, uint32_t mc_item) \
    { \
        mc_arguments; \
        uint32_t mc_items = mc_call->mc_items; \
        for (size_t mc_group; (mc_group = mc_call->mc_group) < mc_call->mc_end_group;) { \
            MC_CPU_SET_IDS(mc_group *mc_items + mc_item, mc_item); \
            mc_invocation; \
            mc_cpu_end_item(mc_call, mc_group); \
        } \
        mc_call->mc_part(mc_call); \
    }

/* The ids are stored anew for each item. After an atomic, gcc would otherwise read them back, at
 * the price of one more call to find thread-local storage.
 *
 * The inner loop counts global ids, between bounds whose masks change nothing but show that it
 * cannot wrap. gcc then splits it at a test such as `id < n`, and needs no masked stores. The
 * local id is counted beside it, and signed, so that loops which index by it are vectorised too. */
#define MC_CPU_SPAN_LOOP(mc_symbol, mc_arguments, mc_invocation) \
    static __attribute__((__noinline__)) void mc_symbol##_mc_span( \
        mc_cpu_call *mc_call, size_t mc_group, size_t mc_end_group, uint32_t mc_first_item, \
        uint32_t mc_end_item) \
    { \
        uint32_t mc_items = mc_call->mc_items; \
        mc_arguments; \
        mc_cpu_caller = mc_call; \
        mc_cpu_groups = mc_call->mc_groups; \
        mc_call->mc_end_group = mc_end_group; \
        for (; mc_group < mc_end_group; mc_group++) { \
            size_t mc_base = mc_group * mc_items & MC_CPU_ID_MASK; \
            size_t mc_end = mc_base + (mc_end_item & MC_CPU_ITEM_MASK); \
            int mc_item = (int)(mc_first_item & MC_CPU_ITEM_MASK); \
            for (size_t mc_id = mc_base + (size_t)mc_item; mc_id < mc_end; mc_id++, mc_item++) { \
                MC_CPU_SET_IDS(mc_id, mc_item); \
                uint64_t mc_meetings = mc_cpu_meetings; \
                mc_invocation; \
                if (mc_cpu_meetings != mc_meetings) { \
                    mc_cpu_end_item(mc_call, mc_group); \
                    mc_symbol##_mc_item(mc_call, (uint32_t)mc_item); \
                    return; \
                } \
            } \
        } \
    }

/* Each loop has a copy of the kernel's variables, and a fibre has room for one. So the entry, which
 * a fibre passes through, has none. */
#define MC_CPU_ENTRY(mc_symbol, mc_arguments, mc_invocation) \
    MC_CPU_ITEM_LOOP(mc_symbol##_mc_item, mc_arguments, mc_invocation) \
    MC_CPU_SPAN_LOOP(mc_symbol, mc_arguments, mc_invocation) \
    MC_CPU_EXPORT mc_cpu_entry mc_symbol; \
    void mc_symbol(mc_cpu_call *mc_call, size_t mc_group, size_t mc_end_group, \
                   uint32_t mc_first_item, uint32_t mc_end_item) \
    { \
        if (mc_cpu_meetings && mc_end_item - mc_first_item < mc_call->mc_items) \
            mc_symbol##_mc_item(mc_call, mc_first_item); \
        else \
            mc_symbol##_mc_span(mc_call, mc_group, mc_end_group, mc_first_item, mc_end_item); \
    }
