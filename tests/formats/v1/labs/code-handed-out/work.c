#include "include/step.h"

void shift(int16_t *a, uint8_t n)
{
    for (int i = 0; i <= n; i++)
        a[i] = STEPPED(a[i]);
}

uint32_t twice(uint32_t *r, const uint32_t *x)
{
    r[0] = x[0] << 1;
    r[1] = x[1] << 1 | x[0] >> 31;
    return x[1] >> 31;
}
