// Masks, with which a secret can choose and no branch shows it. A mask is all ones for yes, and
// zero for no. Before including this file, define the type `mask`: the field's unsigned word.

#ifndef CYCLELAB_MASKS_H
#define CYCLELAB_MASKS_H

#include "inlining.h"

// The empty assembly hides the mask from the optimiser, which could turn it back into a branch.
INLINE mask mask_of(mask bit)
{
    mask result = -bit;
    __asm__("" : "+r"(result));
    return result;
}

INLINE mask mask_if_zero(mask x)
{
    return mask_of((~x & (x - 1)) >> (8 * sizeof x - 1));
}

#endif
