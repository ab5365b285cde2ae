#include "json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"

/* cJSON escapes what it must, but passes on bytes that are no UTF-8. */
static cJSON *create_text(const char *bytes)
{
    char *text = malloc(strlen(bytes) * strlen(REPLACEMENT_CHARACTER) + 1);
    if (!text) return NULL;
    char *end = text;
    while (*bytes) {
        uint32_t code;
        int length = read_character(bytes, &code);
        end = length ? mempcpy(end, bytes, (size_t)length) : stpcpy(end, REPLACEMENT_CHARACTER);
        bytes += length ? length : 1;
    }
    *end = '\0';
    cJSON *item = cJSON_CreateString(text);
    free(text);
    return item;
}

static bool delete_unless(bool adopted, cJSON *item)
{
    if (!adopted) cJSON_Delete(item);
    return adopted;
}

bool add_text(cJSON *object, const char *name, const char *bytes)
{
    cJSON *item = create_text(bytes);
    return delete_unless(cJSON_AddItemToObject(object, name, item), item);
}

bool append_text(cJSON *array, const char *bytes)
{
    cJSON *item = create_text(bytes);
    return delete_unless(cJSON_AddItemToArray(array, item), item);
}

bool add_text_or_null(cJSON *object, const char *name, const char *bytes)
{
    return bytes ? add_text(object, name, bytes) : cJSON_AddNullToObject(object, name) != NULL;
}

/* As digits, because cJSON's numbers are doubles. */
bool add_integer(cJSON *object, const char *name, uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    return cJSON_AddRawToObject(object, name, digits);
}

cJSON *append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    return delete_unless(cJSON_AddItemToArray(array, object), object) ? object : NULL;
}

bool print_and_delete(cJSON *root, bool whole)
{
    char *text = whole ? cJSON_Print(root) : NULL;
    bool printed = text != NULL;
    if (printed) puts(text);
    cJSON_free(text);
    cJSON_Delete(root);
    return printed;
}
