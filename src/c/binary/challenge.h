// Schnorr's challenge: e = SHA-256(z, then x) mod n, with each number in BYTES big-endian bytes.
// SHA-256 is from FIPS 180. No branch or address depends on z or x.

#ifndef CYCLELAB_CHALLENGE_H
#define CYCLELAB_CHALLENGE_H

#include "order.h"

#define BYTES ((SIZE + 7) / 8)
#define BLOCKS ((2 * BYTES + 8) / 64 + 1) // with the padding and the length

// The fractions of the first primes' square roots, and of their cube roots.
static const uint32_t square_roots[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};
static const uint32_t cube_roots[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

INLINE uint32_t turn(uint32_t x, int bits)
{
    return x >> bits | x << (32 - bits);
}

ROUTINE void compress(uint32_t state[8], const uint32_t block[16])
{
    uint32_t w[64], s[8];
    for (int i = 0; i < 16; i++)
        w[i] = block[i];
    for (int i = 16; i < 64; i++) {
        const uint32_t far = w[i - 15], near = w[i - 2];
        w[i] = w[i - 16] + (turn(far, 7) ^ turn(far, 18) ^ far >> 3) + w[i - 7] +
               (turn(near, 17) ^ turn(near, 19) ^ near >> 10);
    }
    UNROLLED for (int k = 0; k < 8; k++)
        s[k] = state[k];
    for (int i = 0; i < 64; i++) {
        const uint32_t choice = (s[4] & s[5]) | (~s[4] & s[6]);
        const uint32_t majority = (s[0] & s[1]) | (s[2] & (s[0] | s[1]));
        const uint32_t t = s[7] + (turn(s[4], 6) ^ turn(s[4], 11) ^ turn(s[4], 25)) + choice +
                           cube_roots[i] + w[i];
        UNROLLED for (int k = 7; k > 0; k--)
            s[k] = s[k - 1];
        s[4] += t;
        s[0] = t + (turn(s[1], 2) ^ turn(s[1], 13) ^ turn(s[1], 22)) + majority;
    }
    UNROLLED for (int k = 0; k < 8; k++)
        state[k] += s[k];
}

INLINE void challenge(number *e, const number *z, const number *x, const curve *c)
{
    // phase: hash. BYTES is a whole number of limbs in each field.
    uint32_t message[16 * BLOCKS] = {0}, state[8];
    for (int i = 0; i < LIMBS; i++) {
        message[i] = z->limbs[LIMBS - 1 - i];
        message[LIMBS + i] = x->limbs[LIMBS - 1 - i];
    }
    message[2 * LIMBS] = 1u << 31;
    message[16 * BLOCKS - 1] = 16 * BYTES;

    for (int k = 0; k < 8; k++)
        state[k] = square_roots[k];
    for (int i = 0; i < BLOCKS; i++)
        compress(state, message + 16 * i);
    number digest = {.bits = fe_zero};
    for (int k = 0; k < 8; k++)
        digest.limbs[k] = state[7 - k];
    multiply_mod(e, &digest, &one, c);
}

#endif
