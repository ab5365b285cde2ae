/* Finds the devices of every platform, and says why any of them cannot be used. */
#include "opencl.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLATFORM_NAME_SIZE = 256 };

#define QUERY(device, key, result) \
    opencl_check(clGetDeviceInfo(device, key, sizeof(result), &(result), NULL), \
                 "clGetDeviceInfo(" #key ")")

/* The result comes from malloc, and a zero byte follows it. */
static mc_status query_array(cl_device_id device, cl_device_info key, char **array, size_t *size)
{
    KIT_TRY(OPENCL_CALL(clGetDeviceInfo, device, key, 0, NULL, size));
    *array = calloc(1, *size + 1);
    if (!*array) return kit_fail_host_memory();
    mc_status status = OPENCL_CALL(clGetDeviceInfo, device, key, *size, *array, NULL);
    if (status != MC_OK) free(*array);
    return status;
}

mc_status opencl_device_text(cl_device_id device, cl_device_info key, char **text)
{
    size_t size;
    return query_array(device, key, text, &size);
}

/* The specification fixes the form: "OpenCL 2.1 ..." or "OpenCL C 1.2 ...". */
static mc_status query_version(cl_device_id device, cl_device_info key, cl_version *version)
{
    char *text, *end;
    KIT_TRY(opencl_device_text(device, key, &text));
    unsigned long major = strtoul(text + strcspn(text, "0123456789"), &end, 10);
    unsigned long minor = *end == '.' ? strtoul(end + 1, NULL, 10) : 0;
    *version = (cl_version)CL_MAKE_VERSION(major, minor, 0);
    free(text);
    return MC_OK;
}

/* From 3.0 on, the old query gives only the newest version that lacks no feature, often 1.2. */
static mc_status find_language(opencl_hardware *hardware, cl_version version)
{
    cl_bool has_compiler;
    KIT_TRY(QUERY(hardware->id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler));
    if (!has_compiler) return MC_OK;
    if (version < CL_MAKE_VERSION(3, 0, 0))
        return query_version(hardware->id, CL_DEVICE_OPENCL_C_VERSION, &hardware->language);

    char *array;
    size_t size;
    KIT_TRY(query_array(hardware->id, CL_DEVICE_OPENCL_C_ALL_VERSIONS, &array, &size));
    const cl_name_version *languages = (const cl_name_version *)array;
    for (size_t i = 0; i < size / sizeof *languages; i++)
        if (languages[i].version > hardware->language) hardware->language = languages[i].version;
    free(array);
    return MC_OK;
}

static mc_status check_usable(opencl_hardware *hardware, cl_version version)
{
    if (version >= CL_MAKE_VERSION(2, 0, 0))
        KIT_TRY(QUERY(hardware->id, CL_DEVICE_SVM_CAPABILITIES, hardware->svm));
    if (!(hardware->svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
        return kit_fail(MC_ERROR_UNSUPPORTED, "it has no shared virtual memory (SVM)");

    cl_bool available, little_endian;
    cl_uint address_bits;
    KIT_TRY(QUERY(hardware->id, CL_DEVICE_AVAILABLE, available));
    KIT_TRY(QUERY(hardware->id, CL_DEVICE_ENDIAN_LITTLE, little_endian));
    KIT_TRY(QUERY(hardware->id, CL_DEVICE_ADDRESS_BITS, address_bits));
    if (!available) return kit_fail(MC_ERROR_UNSUPPORTED, "its driver says it is not available");
    if (!little_endian || address_bits != 64)
        return kit_fail(MC_ERROR_UNSUPPORTED, "it is not a 64-bit, little-endian device");
    return MC_OK;
}

static bool has_word(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = strstr(list, word); at; at = strstr(at + length, word))
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

static mc_status use_extensions(opencl_hardware *hardware, mc_device_description *description)
{
    char *extensions;
    KIT_TRY(opencl_device_text(hardware->id, CL_DEVICE_EXTENSIONS, &extensions));
    bool has_uuid = has_word(extensions, "cl_khr_device_uuid");
    hardware->reports_free_bytes =
        description->type == MC_DEVICE_GPU && has_word(extensions, "cl_amd_device_attribute_query");
    description->lacks_double = !has_word(extensions, "cl_khr_fp64");
    free(extensions);
    return has_uuid ? QUERY(hardware->id, CL_DEVICE_UUID_KHR, description->uuid) : MC_OK;
}

static mc_status find_max_group_size(cl_device_id device, uint32_t *max_group_size)
{
    size_t in_all, size;
    char *per_dimension;
    KIT_TRY(QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, in_all));
    KIT_TRY(query_array(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, &per_dimension, &size));
    size_t in_first = *(size_t *)per_dimension;
    free(per_dimension);
    *max_group_size = (uint32_t)(in_first < in_all ? in_first : in_all);
    return MC_OK;
}

static mc_status describe(opencl_hardware *hardware, mc_device_description *description)
{
    cl_device_type type;
    KIT_TRY(QUERY(hardware->id, CL_DEVICE_TYPE, type));
    KIT_TRY(QUERY(hardware->id, CL_DEVICE_MAX_COMPUTE_UNITS, description->compute_units));
    KIT_TRY(QUERY(hardware->id, CL_DEVICE_GLOBAL_MEM_SIZE, hardware->total_bytes));
    KIT_TRY(QUERY(hardware->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, hardware->max_allocation_bytes));
    KIT_TRY(QUERY(hardware->id, CL_DEVICE_LOCAL_MEM_SIZE, description->local_bytes));
    KIT_TRY(find_max_group_size(hardware->id, &hardware->max_group_size));
    hardware->max_allocation_bytes -= OPENCL_ALIGNMENT; /* room to align the largest */
    hardware->is_cpu = type & CL_DEVICE_TYPE_CPU;

    description->type = hardware->is_cpu            ? MC_DEVICE_CPU
                        : type & CL_DEVICE_TYPE_GPU ? MC_DEVICE_GPU
                                                    : MC_DEVICE_OTHER;
    description->warp_size = 1;          /* as in the kernel header's port */
    description->max_groups = INT32_MAX; /* there is no query, and drivers count in 32 bits */
    description->total_bytes = hardware->total_bytes;
    description->max_allocation_bytes = hardware->max_allocation_bytes;
    description->coarse_grained = true;
    description->fills_wide = true;
    description->max_group_size = hardware->max_group_size;
    return MC_OK;
}

static void name_platform(cl_platform_id platform, char name[static PLATFORM_NAME_SIZE])
{
    if (clGetPlatformInfo(platform, CL_PLATFORM_NAME, PLATFORM_NAME_SIZE, name, NULL) != CL_SUCCESS)
        name[0] = '\0';
}

static mc_status examine(opencl_hardware *hardware, mc_device_description *description)
{
    char *name;
    KIT_TRY(opencl_device_text(hardware->id, CL_DEVICE_NAME, &name));
    (void)snprintf(description->name, sizeof description->name, "%s", name);
    free(name);

    char platform[PLATFORM_NAME_SIZE];
    name_platform(hardware->platform, platform);
    hardware->is_pocl = strcmp(platform, "Portable Computing Language") == 0;

    cl_version version;
    KIT_TRY(query_version(hardware->id, CL_DEVICE_VERSION, &version));
    hardware->migrates = version >= CL_MAKE_VERSION(2, 1, 0);
    KIT_TRY(check_usable(hardware, version));
    KIT_TRY(describe(hardware, description));
    KIT_TRY(find_language(hardware, version));
    return use_extensions(hardware, description);
}

/* A discovery that is repeated finds here the contexts that it has reported already. */
static SLIST_HEAD(, opencl_hardware) known_hardware;

static mc_context *known_context(cl_device_id id)
{
    opencl_hardware *hardware;
    SLIST_FOREACH(hardware, &known_hardware, link)
    {
        if (hardware->id == id) return SLIST_FIRST(&hardware->contexts);
    }
    return NULL;
}

static mc_status add_device(const mc_discovery *discovery, cl_platform_id platform, cl_device_id id,
                            uint32_t ordinal)
{
    opencl_hardware *hardware = calloc(1, sizeof *hardware);
    if (!hardware) return kit_fail_host_memory();
    hardware->platform = platform;
    hardware->id = id;
    pthread_mutex_init(&hardware->lock, NULL);

    mc_device_description description = {.name = "unnamed", .ordinal = ordinal};
    if (examine(hardware, &description) != MC_OK) {
        discovery->note("device %u (%s) is unusable: %s", ordinal, description.name, kit_cause());
        free(hardware);
        return MC_OK;
    }
    mc_context *context = known_context(id);
    if (!context && (context = opencl_new_context(hardware, NULL)))
        SLIST_INSERT_HEAD(&known_hardware, hardware, link);
    else
        free(hardware);
    return context ? discovery->add_device(context, &description) : kit_fail_host_memory();
}

/* One broken driver must not hide the devices of the others, so its failure is only noted. */
static mc_status add_platform(const mc_discovery *discovery, cl_platform_id platform,
                              uint32_t *ordinal)
{
    cl_uint count = 0;
    cl_device_id *devices = NULL;
    cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (code == CL_SUCCESS && count > 0) {
        devices = calloc(count, sizeof(cl_device_id));
        if (!devices) return kit_fail_host_memory();
        code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices, NULL);
    }
    if (opencl_check(code, "clGetDeviceIDs") != MC_OK) {
        char name[PLATFORM_NAME_SIZE];
        name_platform(platform, name);
        bool is_pocl = strcmp(name, "Portable Computing Language") == 0;
        discovery->note("platform %s has no devices: %s%s", name, kit_cause(),
                        is_pocl ? "; it needs a writable folder, such as POCL_CACHE_DIR" : "");
        count = 0;
    }
    mc_status status = MC_OK;
    for (cl_uint i = 0; devices && i < count && status == MC_OK; i++)
        status = add_device(discovery, platform, devices[i], (*ordinal)++);
    free(devices);
    return status;
}

/* To the loader, MC_ERROR_INVALID_ARGUMENT would mean a user's bad setting. */
static mc_status list_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    cl_int code = clGetPlatformIDs(capacity, platforms, count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR && !platforms) return MC_OK;
    mc_status status = opencl_check(code, "clGetPlatformIDs");
    return status == MC_OK || status == MC_ERROR_OUT_OF_MEMORY ? status : MC_ERROR_DEVICE;
}

mc_status opencl_discover(const mc_discovery *discovery)
{
    KIT_TRY(opencl_watch_forks());
    cl_uint count = 0;
    KIT_TRY(list_platforms(0, NULL, &count));
    if (count == 0) {
        discovery->note("the ICD Loader found no OpenCL driver");
        return MC_OK;
    }
    cl_platform_id *platforms = calloc(count, sizeof(cl_platform_id));
    if (!platforms) return kit_fail_host_memory();
    mc_status status = list_platforms(count, platforms, NULL);
    uint32_t ordinal = 0;
    for (cl_uint i = 0; i < count && status == MC_OK; i++)
        status = add_platform(discovery, platforms[i], &ordinal);
    free(platforms);
    return status == MC_OK ? opencl_watch_exit() : status;
}
