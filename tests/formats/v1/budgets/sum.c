#include "step.h"

int twice(int x);

__attribute__((noinline)) unsigned char *sum(unsigned char *r, const unsigned char *a, int n)
{
    for (int i = 0; i < n; i++)
        r[i] += a[i] + STEP + FIRST + SECOND;
    return r + n;
}

int driver(unsigned char *r, const unsigned char *a, int n)
{
    sum(r, a, n);
    return twice(n);
}

unsigned char *forms(unsigned char *r, const unsigned char *a, const unsigned char *b,
                     int (*f)(int), unsigned char *again, unsigned long long wide, char narrow)
{
    r[0] = a[0] + b[0] + f(narrow) + again[1] + (wide >> 32);
    return r + 1;
}
