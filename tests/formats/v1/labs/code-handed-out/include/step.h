#include <stdint.h>

#define STEPPED(x) ((x) ^ STEP)
