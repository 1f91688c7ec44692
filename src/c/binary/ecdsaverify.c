// valid = 1 if (r, s) is an ECDSA signature of z under the public key (x, y), and 0 otherwise.
//
// It is, if the x of (z/s)*G + (r/s)*(x, y) is r modulo n. Nothing here is secret.

#include "interleave.h"
#include "order.h"

INLINE bool is_in_range(const number *a, const curve *c)
{
    return !fe_is_zero(&a->bits) && is_below(a, &c->order);
}

ROUTINE void halve_mod(number *x, const curve *c)
{
    if (x->limbs[0] % 2)
        add_if(UINT32_MAX, x->limbs, x->limbs, c->order.limbs, LIMBS);
    halve(x->limbs, x->limbs, LIMBS);
}

// r = 1/x by the steps of invert_mod. But x is public, so this may branch, and stop when it is
// done.
ROUTINE void invert_public(number *r, const number *x, const curve *c)
{
    struct {
        number rest, factor; // rest = factor*x
    } first = {*x, one}, second = {c->order, {.bits = fe_zero}}, *a = &first, *b = &second;
    for (;;) {
        while (a->rest.limbs[0] % 2 == 0) {
            halve(a->rest.limbs, a->rest.limbs, LIMBS);
            halve_mod(&a->factor, c);
        }
        int top = LIMBS - 1;
        while (top >= 0 && a->rest.limbs[top] == b->rest.limbs[top])
            top--;
        if (top < 0) // both are 1
            break;
        if (a->rest.limbs[top] < b->rest.limbs[top]) {
            b = a;
            a = a == &first ? &second : &first;
        }
        subtract_if(UINT32_MAX, a->rest.limbs, a->rest.limbs, b->rest.limbs, LIMBS);
        subtract_mod(&a->factor, &a->factor, &b->factor, c);
    }
    *r = a->factor;
}

void KERNEL(uint8_t *valid, const number *z, const number *r, const number *s, const fe *x,
            const fe *y, const affine table[], const curve *c)
{
    // phase: check.
    *valid = 0;
    if (!is_in_range(r, c) || !is_in_range(s, c) || !is_on_curve(x, y, c))
        return;
    // phase: 1/s.
    number inverse, a, b, sum_x = {.bits = *x};
    fe sum_y = *y;
    invert_public(&inverse, s, c);
    multiply_mod(&a, z, &inverse, c);
    multiply_mod(&b, r, &inverse, c);
    interleave(&sum_x.bits, &sum_y, &a, table, &b, c);
    // phase: check. The point at infinity gives 0, which r is not.
    multiply_mod(&a, &sum_x, &one, c);
    fe_add(&a.bits, &a.bits, &r->bits);
    *valid = fe_is_zero(&a.bits) & 1;
}
