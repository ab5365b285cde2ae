#ifndef CPU_LAUNCH_H
#define CPU_LAUNCH_H

/* As on CUDA. Each item of a group with barriers needs a stack. */
#define CPU_MAX_GROUP_SIZE 1024

#endif
