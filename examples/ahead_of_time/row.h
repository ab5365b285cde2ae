/* What the host and the kernels share. */
#ifndef ROW_H
#define ROW_H

#define LONGEST_ROW 100

#endif
