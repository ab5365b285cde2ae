/* The element types that arrays may have, by NumPy's names. */
#ifndef BINDING_DTYPE_H
#define BINDING_DTYPE_H

#include "binding.h"

/* For types that can be moved, but not computed with. The library refuses it. */
#define NOT_A_NUMBER_TYPE ((mc_type)-1)

typedef struct {
    const char *text;
    uint8_t code, bits; /* DLPack's */
    mc_type type;
    int numpy_number;
    PyObject *name;
} dtype;

enum { DTYPE_COUNT = 15, NOT_IN_NUMPY = -1 };

extern dtype dtypes[DTYPE_COUNT];

bool name_dtypes(void);

/* These raise TypeError and give NULL where there is none. */
const dtype *dtype_from_dlpack(unsigned code, unsigned bits, unsigned lanes);
const dtype *dtype_from_name(PyObject *name);

#endif
