// The modular arithmetic under RSA. Before including this file, define MODULUS_BITS. R is
// 2^MODULUS_BITS, and numbers are arrays of limbs, least significant first.
//
// Nearly all the time goes to two functions that are linked in from elsewhere, named by macros:
//
//     MONTMUL(r, a, b, m, m_prime)     r = a*b/R mod m
//     MONTSQR(r, a, m, m_prime)        r = a*a/R mod m. Optional: without it MONTMUL squares.
//
// Both must take any a and b below R, and allow r to be a or b. Their result must be below R, but
// need not be below m. m_prime is -1/m mod R.
//
// In a kernels.toml, `needs` defines them, and the arguments have the names of the C parameters.

#ifndef CYCLELAB_RSA_MODULAR_H
#define CYCLELAB_RSA_MODULAR_H

#include <stddef.h>

#include "limb.h"

typedef limb mask;
#include "../masks.h"

#define LIMBS (MODULUS_BITS / LIMB_BITS)
_Static_assert(MODULUS_BITS % LIMB_BITS == 0, "a modulus must fill a whole number of limbs");

void MONTMUL(limb *r, const limb *a, const limb *b, const limb *m, const limb *m_prime);
#ifdef MONTSQR
void MONTSQR(limb *r, const limb *a, const limb *m, const limb *m_prime);
#else
#define MONTSQR(r, a, m, m_prime) MONTMUL(r, a, a, m, m_prime)
#endif

// An odd modulus with its top bit set, so that R < 2*m.
typedef struct {
    const limb *m;
    const limb *m_prime; // -1/m mod R
    const limb *r2;      // R^2 mod m
} modulus;

// Macros and not inline functions, so that a report charges each call to the phase that makes it.
#define multiply(r, a, b, mod) MONTMUL(r, a, b, (mod)->m, (mod)->m_prime)
#define square(r, a, mod) MONTSQR(r, a, (mod)->m, (mod)->m_prime)

// r += a & yes. Returns the carry.
static inline limb add_masked(limb r[LIMBS], const limb a[LIMBS], mask yes) {
    limb carry = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        double_limb sum = (double_limb)r[i] + (limb)(a[i] & yes) + carry;
        r[i] = (limb)sum;
        carry = (limb)(sum >> LIMB_BITS);
    }
    return carry;
}

// r -= a. Returns the borrow.
static inline limb subtract(limb r[LIMBS], const limb a[LIMBS]) {
    limb borrow = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        double_limb difference = (double_limb)r[i] - a[i] - borrow;
        r[i] = (limb)difference;
        borrow = (limb)(difference >> LIMB_BITS) & 1;
    }
    return borrow;
}

// r -= a, and add m if that is negative. For r - a between -m and m, this is r - a mod m.
static inline void subtract_mod(limb r[LIMBS], const limb a[LIMBS], const modulus *mod) {
    limb borrow = subtract(r, a);
    add_masked(r, mod->m, mask_of(borrow)); // its carry cancels the borrow
}

// r = r mod m. Any r will do, because R < 2*m.
static inline void reduce(limb r[LIMBS], const modulus *mod) {
    subtract_mod(r, mod->m, mod);
}

#endif
