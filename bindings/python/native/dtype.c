#include "dtype.h"

enum { INT = 0, UINT = 1, FLOAT = 2, BFLOAT = 4, COMPLEX = 5, BOOL = 6 };

static dtype dtypes[] = {{"float64", FLOAT, 64, MC_F64, NULL},
                         {"float32", FLOAT, 32, MC_F32, NULL},
                         {"int64", INT, 64, MC_I64, NULL},
                         {"int32", INT, 32, MC_I32, NULL},
                         {"uint8", UINT, 8, MC_U8, NULL},
                         {"bool", BOOL, 8, MC_U8, NULL},
                         {"int8", INT, 8, MC_I8, NULL},
                         {"int16", INT, 16, MC_I16, NULL},
                         {"uint16", UINT, 16, MC_U16, NULL},
                         {"uint32", UINT, 32, MC_U32, NULL},
                         {"uint64", UINT, 64, MC_U64, NULL},
                         {"float16", FLOAT, 16, MC_F16, NULL},
                         {"bfloat16", BFLOAT, 16, MC_BF16, NULL},
                         {"complex64", COMPLEX, 64, NOT_A_NUMBER_TYPE, NULL},
                         {"complex128", COMPLEX, 128, NOT_A_NUMBER_TYPE, NULL}};

bool name_dtypes(void)
{
    for (dtype *each = dtypes; each < dtypes + COUNT(dtypes); each++)
        if (!(each->name = PyUnicode_InternFromString(each->text))) return false;
    return true;
}

const dtype *dtype_from_dlpack(unsigned code, unsigned bits, unsigned lanes)
{
    for (const dtype *each = dtypes; each < dtypes + COUNT(dtypes); each++)
        if (each->code == code && each->bits == bits && lanes == 1) return each;
    PyErr_Format(PyExc_TypeError, "DLPack's type %u, of %u bits in %u lanes, is not supported",
                 code, bits, lanes);
    return NULL;
}

const dtype *dtype_from_name(const char *name)
{
    for (const dtype *each = dtypes; each < dtypes + COUNT(dtypes); each++)
        if (strcmp(each->text, name) == 0) return each;
    PyErr_Format(PyExc_TypeError, "the type %s is not supported", name);
    return NULL;
}
