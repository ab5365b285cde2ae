/* Memory that another process can open: an anonymous file behind each allocation. */
#ifndef CPU_SHARING_H
#define CPU_SHARING_H

#include "kit.h"

/* Puts a new file behind reserved addresses. */
mc_status cpu_sharing_back(void *address, size_t size);

/* Closes the file behind `address`, if there is one. Comes before unmapping it. */
void cpu_sharing_forget(void *address);

#endif
