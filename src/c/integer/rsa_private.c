// RSA's private operation, without padding, over the Montgomery products of rsa_modular.h.
//
//     r = x^d mod p*q
//
// By the Chinese remainder theorem (CRT), it is enough to know x^dp mod p and x^dq mod q, which
// have half the bits in both modulus and exponent. Each is made WINDOW bits at a time.
//
// Ranges   p and q are different primes of exactly SIZE/2 bits, in either order, and x < p*q. With
//          R = 2^(SIZE/2): p_prime = -1/p mod R, p_r2 = R^2 mod p and dp = d mod (p-1); likewise
//          for q; and q_inverse = 1/q mod p. The result is below p*q.
// Overlap  r may be x.
// Leakage  No branch or index in the source depends on the value of an operand. There is no
//          blinding and no check against faults, and the stack is not wiped.
// Memory   The table takes 2^WINDOW * SIZE/16 bytes of stack.

#define MODULUS_BITS (SIZE / 2)
#include "rsa_modular.h"

#ifndef WINDOW
#define WINDOW 4
#endif
_Static_assert(1 <= WINDOW && WINDOW <= 7, "WINDOW must be from 1 to 7");

#define ENTRIES (1 << WINDOW)
#define DIGITS ((MODULUS_BITS + WINDOW - 1) / WINDOW)
_Static_assert(LIMBS % 8 == 0, "a prime must have a multiple of eight limbs");

static const limb one[LIMBS] = {1};

static inline void copy(limb *r, const limb *a, size_t limbs) {
    for (size_t i = 0; i < limbs; i++) {
        r[i] = a[i];
    }
}

// Digit i of an exponent, in base 2^WINDOW. Which limbs are read depends only on i.
static unsigned digit(const limb exponent[LIMBS], unsigned i) {
    unsigned at = i * WINDOW / LIMB_BITS;
    double_limb bits = exponent[at];
    if (at + 1 < LIMBS) {
        bits |= (double_limb)exponent[at + 1] << LIMB_BITS;
    }
    return (unsigned)(bits >> i * WINDOW % LIMB_BITS) % ENTRIES;
}

// r = table[wanted]. Every entry is read, so that no address tells which one is kept.
static void look_up(limb r[LIMBS], const limb table[ENTRIES * LIMBS], unsigned wanted) {
    mask masks[ENTRIES];
    for (unsigned k = 0; k < ENTRIES; k++) {
        masks[k] = mask_of(((k ^ wanted) - 1) >> WINDOW & 1); // only 0 - 1 reaches that bit
    }
    for (size_t i = 0; i < LIMBS; i += 8) { // eight limbs at a time, which stay in registers
        limb kept[8] = {0};
        const limb *entry = table + i;
        for (unsigned k = 0; k < ENTRIES; k++, entry += LIMBS) {
            kept[0] |= entry[0] & masks[k];
            kept[1] |= entry[1] & masks[k];
            kept[2] |= entry[2] & masks[k];
            kept[3] |= entry[3] & masks[k];
            kept[4] |= entry[4] & masks[k];
            kept[5] |= entry[5] & masks[k];
            kept[6] |= entry[6] & masks[k];
            kept[7] |= entry[7] & masks[k];
        }
        copy(r + i, kept, 8);
    }
}

// r = x*R mod m, the Montgomery form of a number x = low + R*high of twice the length.
static void enter(limb r[LIMBS], const limb x[2 * LIMBS], const modulus *mod) {
    multiply(r, x + LIMBS, mod->r2, mod); // R*high
    reduce(r, mod);
    limb carry = add_masked(r, x, mask_of(1)); // below m + R

    limb excess[LIMBS] = {0};
    add_masked(excess, mod->m, mask_of(carry));
    subtract(r, excess); // below R, so its borrow cancels the carry
    multiply(r, r, mod->r2, mod);
}

// r = x^exponent mod m, below m.
static void power(limb r[LIMBS], const limb x[2 * LIMBS], const limb exponent[LIMBS],
                  const modulus *mod) {
    limb table[ENTRIES][LIMBS], entry[LIMBS];

    // phase: enter.
    multiply(table[0], one, mod->r2, mod);
    enter(table[1], x, mod);

    // phase: table. table[k] = x^k * R. A square is cheaper than a product.
    for (unsigned k = 2; k < ENTRIES; k += 2) {
        square(table[k], table[k / 2], mod);
        multiply(table[k + 1], table[k], table[1], mod);
    }

    // phase: look-up. From here on, r = x^(the digits so far) * R.
    look_up(r, (const limb *)table, digit(exponent, DIGITS - 1));
    for (unsigned i = DIGITS - 1; i-- > 0;) {
        // phase: square.
        for (unsigned j = 0; j < WINDOW; j++) {
            square(r, r, mod);
        }
        // phase: look-up.
        look_up(entry, (const limb *)table, digit(exponent, i));
        // phase: multiply. Even for a digit of 0, or the time would give that digit away.
        multiply(r, r, entry, mod);
    }

    // phase: leave.
    multiply(r, r, one, mod);
    reduce(r, mod);
}

// r = a*b + c, by operand scanning. A product of limbs plus two limbs fits a double limb.
static void multiply_add(limb r[2 * LIMBS], const limb a[LIMBS], const limb b[LIMBS],
                         const limb c[LIMBS]) {
    copy(r, c, LIMBS);
    for (size_t i = 0; i < LIMBS; i++) {
        limb carry = 0;
        for (size_t j = 0; j < LIMBS; j++) {
            double_limb sum = (double_limb)a[j] * b[i] + r[i + j] + carry;
            r[i + j] = (limb)sum;
            carry = (limb)(sum >> LIMB_BITS);
        }
        r[i + LIMBS] = carry;
    }
}

void KERNEL(limb r[2 * LIMBS], const limb x[2 * LIMBS],
            const limb p[LIMBS], const limb p_prime[LIMBS], const limb p_r2[LIMBS],
            const limb q[LIMBS], const limb q_prime[LIMBS], const limb q_r2[LIMBS],
            const limb dp[LIMBS], const limb dq[LIMBS], const limb q_inverse[LIMBS]) {
    const modulus mod_p = {p, p_prime, p_r2}, mod_q = {q, q_prime, q_r2};
    limb h[LIMBS], r_q[LIMBS];

    power(h, x, dp, &mod_p);
    power(r_q, x, dq, &mod_q);

    // phase: recombine. Garner's formula: r = r_q + q*h, with h = (r - r_q)/q mod p. Until then, r
    // is free to hold r_q mod p.
    copy(r, r_q, LIMBS);
    reduce(r, &mod_p);
    subtract_mod(h, r, &mod_p);
    multiply(h, h, q_inverse, &mod_p);
    multiply(h, h, p_r2, &mod_p); // puts back the R that both products take out
    reduce(h, &mod_p);
    multiply_add(r, q, h, r_q);
}
