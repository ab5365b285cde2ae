#ifndef FAKE_ADAPTER_H
#define FAKE_ADAPTER_H

#include <mc/adapter.h>

#define FAKE_TOTAL_BYTES 9007199254740993U /* more digits than a double has */
#define FAKE_CURRENT_ORDINAL 1

#endif
