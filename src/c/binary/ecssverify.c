// valid = 1 if (e, s) is a Schnorr signature of z under the public key (x, y), and 0 otherwise.
//
// It is, if e is the challenge of z and the x of s*G + e*(x, y). Nothing here is secret.

#include "challenge.h"
#include "interleave.h"

void KERNEL(uint8_t *valid, const number *z, const number *e, const number *s, const fe *x,
            const fe *y, const affine table[], const curve *c)
{
    // phase: check.
    *valid = 0;
    if (!is_below(e, &c->order) || !is_below(s, &c->order) || !is_on_curve(x, y, c))
        return;
    number sum_x = {.bits = *x}, again;
    fe sum_y = *y;
    interleave(&sum_x.bits, &sum_y, s, table, e, c);
    challenge(&again, z, &sum_x, c);
    // phase: check.
    fe_add(&again.bits, &again.bits, &e->bits);
    const mask infinite = fe_is_zero(&sum_x.bits) & fe_is_zero(&sum_y);
    *valid = fe_is_zero(&again.bits) & ~infinite & 1;
}
