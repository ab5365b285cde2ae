#include "dtype.h"

enum { INT = 0, UINT = 1, FLOAT = 2, BFLOAT = 4, COMPLEX = 5, BOOL = 6 };

dtype dtypes[] = {{"float64", FLOAT, 64, MC_F64, 12, NULL},
                  {"float32", FLOAT, 32, MC_F32, 11, NULL},
                  {"int64", INT, 64, MC_I64, 7, NULL},
                  {"int32", INT, 32, MC_I32, 5, NULL},
                  {"uint8", UINT, 8, MC_U8, 2, NULL},
                  {"bool", BOOL, 8, MC_U8, 0, NULL},
                  {"int8", INT, 8, MC_I8, 1, NULL},
                  {"int16", INT, 16, MC_I16, 3, NULL},
                  {"uint16", UINT, 16, MC_U16, 4, NULL},
                  {"uint32", UINT, 32, MC_U32, 6, NULL},
                  {"uint64", UINT, 64, MC_U64, 8, NULL},
                  {"float16", FLOAT, 16, MC_F16, 23, NULL},
                  {"bfloat16", BFLOAT, 16, MC_BF16, NOT_IN_NUMPY, NULL},
                  {"complex64", COMPLEX, 64, NOT_A_NUMBER_TYPE, 14, NULL},
                  {"complex128", COMPLEX, 128, NOT_A_NUMBER_TYPE, 15, NULL}};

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

const dtype *dtype_from_name(PyObject *name)
{
    for (const dtype *each = dtypes; each < dtypes + COUNT(dtypes); each++)
        if (each->name == name) return each;
    PyErr_Format(PyExc_TypeError, "%R is not the interned name of a supported type", name);
    return NULL;
}
