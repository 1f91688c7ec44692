// Schnorr's signature: e = the challenge of z and the x of k*G, and s = k - d*e modulo n.
//
// Ranges   The private key d and the nonce k are from 1 to below n. z is any number.
// Leakage  No branch or address depends on d or k.

#include "challenge.h"
#include "comb.h"

void KERNEL(number *e, number *s, const number *z, const number *d, const number *k,
            const comb_table tables[TABLES], const curve *c)
{
    number x;
    multiply_by_comb(&x.bits, k, tables, c);
    challenge(e, z, &x, c);
    // phase: signature.
    multiply_mod(s, e, d, c);
    subtract_mod(s, k, s, c);
}
