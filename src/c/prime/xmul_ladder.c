// Montgomery's ladder, on v^2 = u^3 + A*u^2 + u with LADDER_A24 = (A + 2)/4.
//
//     u = the u of k times a point with this u, or 0 if that is the point at infinity
//
// Ranges   Any k below 2^SIZE. A u with no v is on the curve's twist, where the same formulas hold.
// Leakage  No branch or address depends on k or u.
//
// The ladder holds n*P and (n + 1)*P, where n is the bits of k that have been read. Their difference
// is always P, and that is what lets u alone be added. It needs no table.

#include "field.h"
#include "scalar.h"

void fe_times_a24(fe *r, const fe *a);

// The coordinate is x/z. The point at infinity has z = 0.
typedef struct {
    fe x, z;
} rung;

ROUTINE void swap_if(mask yes, rung *restrict p, rung *restrict q)
{
    // phase: swap.
    limb *a = p->x.limbs, *b = q->x.limbs;
    for (unsigned i = 0; i < sizeof *p / sizeof(limb); i++) {
        const limb difference = yes & (a[i] ^ b[i]);
        a[i] ^= difference;
        b[i] ^= difference;
    }
}

// (p, q) = (2p, p + q), in 5 products, 4 squares and one short product. q - p has the coordinate u.
ROUTINE void step(rung *p, rung *q, const fe *u)
{
    // phase: add.
    fe plus, minus, first, second;
    fe_add(&plus, &p->x, &p->z);
    fe_sub(&minus, &p->x, &p->z);
    fe_sub(&first, &q->x, &q->z);
    fe_add(&second, &q->x, &q->z);
    fe_mul(&first, &first, &plus);
    fe_mul(&second, &second, &minus);
    fe_add(&q->x, &first, &second);
    fe_sub(&q->z, &first, &second);
    fe_square(&q->x, &q->x);
    fe_square(&q->z, &q->z);
    fe_mul(&q->z, &q->z, u);

    // phase: double.
    fe_square(&plus, &plus);
    fe_square(&minus, &minus);
    fe_mul(&p->x, &plus, &minus);
    fe_sub(&first, &plus, &minus); // 4*x*z
    fe_times_a24(&second, &first);
    fe_add(&second, &second, &minus);
    fe_mul(&p->z, &first, &second);
}

void KERNEL(fe *u, const scalar k)
{
    rung p = {fe_one, fe_zero}, q = {*u, fe_one};
    unsigned swapped = 0;
    for (int i = SIZE - 1; i >= 0; i--) {
        // Two swaps in a row cancel, so only a change of the bit makes one.
        const unsigned bit = bit_of(k, i);
        swap_if(mask_of(bit ^ swapped), &p, &q);
        swapped = bit;
        step(&p, &q, u);
    }
    // phase: inversion.
    swap_if(mask_of(swapped), &p, &q);
    fe_invert(&p.z, &p.z);
    fe_mul(u, &p.x, &p.z);
}
