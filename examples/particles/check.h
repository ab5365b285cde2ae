#ifndef PARTICLES_CHECK_H
#define PARTICLES_CHECK_H

#include <err.h>
#include <mc/mc.h>

#define CHECK(call) ((call) == MC_OK ? (void)0 : errx(1, "%s", mc_last_error()))

#endif
