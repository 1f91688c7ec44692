// ECDSA: r = the x of k*G, and s = (z + r*d)/k, both modulo n.
//
// The result is 0, or 1 if r or s is zero. The caller must then draw another k.
//
// Ranges   The private key d and the nonce k are from 1 to below n. z is any number.
// Leakage  No branch or address depends on d or k.

#include "comb.h"
#include "order.h"

int KERNEL(number *r, number *s, const number *z, const number *d, const number *k,
           const comb_table tables[TABLES], const curve *c)
{
    number x, sum, inverse;
    multiply_by_comb(&x.bits, k, tables, c);
    // phase: 1/k.
    invert_mod(&inverse, k, c);
    // phase: signature.
    multiply_mod(r, &x, &one, c);
    multiply_mod(&x, r, d, c);
    multiply_mod(&sum, z, &one, c);
    add_mod(&sum, &sum, &x, c);
    multiply_mod(s, &sum, &inverse, c);
    return (fe_is_zero(&r->bits) | fe_is_zero(&s->bits)) & 1;
}
