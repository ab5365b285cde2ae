#include "glue.h"

extern const char cpu_prelude[];

static const char *type_name(const mc_parameter *parameter)
{
    static const char *const scalars[] = {
        [MC_I8] = "int8_t",    [MC_U8] = "uint8_t",   [MC_I16] = "int16_t", [MC_U16] = "uint16_t",
        [MC_I32] = "int32_t",  [MC_U32] = "uint32_t", [MC_I64] = "int64_t", [MC_U64] = "uint64_t",
        [MC_F16] = "_Float16", [MC_BF16] = "__bf16",  [MC_F32] = "float",   [MC_F64] = "double",
    };
    return parameter->kind == MC_PARAMETER_SCALAR ? scalars[parameter->type] : "void *";
}

/* The port includes <math.h>, which declares such names as y1 and gamma. Including it first, with
 * the kernels' names standing for others, leaves those free. */
static void write_maths(const mc_unit *unit, kit_buffer *text)
{
    for (size_t i = 0; i < unit->kernel_count; i++)
        kit_print(text, "#pragma push_macro(\"%1$s\")\n#undef %1$s\n#define %1$s mc_library_%1$s\n",
                  unit->kernels[i].name);
    kit_print(text, "#include <math.h>\n");
    for (size_t i = unit->kernel_count; i-- > 0;)
        kit_print(text, "#undef %1$s\n#pragma pop_macro(\"%1$s\")\n", unit->kernels[i].name);
}

static void write_entry(const mc_signature *kernel, kit_buffer *text)
{
    kit_print(text, "#ifdef MC_COMPILED_%1$s\nMC_CPU_ENTRY(" CPU_ENTRY_PREFIX "%1$s,",
              kernel->name);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        kit_print(text, " MC_CPU_ARGUMENT(%zu, %s)", i, type_name(&kernel->parameters[i]));
    kit_print(text, ", %s(", kernel->name);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        kit_print(text, "%smc_arg_%zu", i ? ", " : "", i);
    kit_print(text, "))\n#endif\n");
}

void cpu_glue_write(const mc_unit *unit, kit_buffer *text)
{
    kit_print(text, "#line 1 \"<prelude>\"\n");
    kit_print(text, "%s", cpu_prelude);
    write_maths(unit, text);
    kit_print(text, "#line 1 \"<source>\"\n");
    kit_print(text, "%s", unit->source);
    kit_print(text, "\n\n#line 1 \"<glue>\"\n");
    for (size_t i = 0; i < unit->kernel_count; i++)
        write_entry(&unit->kernels[i], text);
    kit_print(text, "#ifdef MC_HEAP_CACHED\n"
                    "static void mc_cpu_sign_off(void) { mc_heap_flush(); }\n"
                    "#else\n"
                    "#define mc_cpu_sign_off 0\n"
                    "#endif\n"
                    "MC_CPU_EXPORT const mc_cpu_summary " CPU_SUMMARY_SYMBOL
                    " = {&mc_cpu_linked, __start_mc_barriers, mc_cpu_sign_off};\n");
}
