"""The schoolbook method in its two orders: the same n*n products, by rows or by columns."""

from cyclelab.algorithms.limbs import Limbs, Machine

__all__ = ["operand_scanning", "product_scanning"]


def operand_scanning(machine: Machine, a: Limbs, b: Limbs) -> Limbs:
    """Return a*b. Row i adds a[i]*b to the result so far, from limb i up.

    A product, a limb of r and a carry add up to at most radix**2 - 1, so the carry is one limb.

    >>> machine = Machine(width=4)
    >>> hex(machine.join(operand_scanning(machine, [0x2, 0x1], [0x4, 0x3])))  # 0x12 * 0x34
    '0x3a8'
    """
    r = [0] * (len(a) + len(b))
    for i, a_i in enumerate(a):
        carry = 0
        for j, b_j in enumerate(b):
            total = machine.mul(a_i, b_j, r[i + j] + carry, f"a[{i}]*b[{j}]")
            carry, r[i + j] = divmod(total, machine.radix)
        r[i + len(b)] = carry
    return r


def product_scanning(machine: Machine, a: Limbs, b: Limbs) -> Limbs:
    """Return a*b, one column at a time: limb k gathers every a[i]*b[j] with i + j = k.

    >>> machine = Machine(width=4)
    >>> hex(machine.join(product_scanning(machine, [0x2, 0x1], [0x4, 0x3])))  # 0x12 * 0x34
    '0x3a8'
    >>> [step.label for step in machine.steps]
    ['a[0]*b[0]', 'a[0]*b[1]', 'a[1]*b[0]', 'a[1]*b[1]']
    """
    r = []
    column = 0
    for k in range(len(a) + len(b)):
        for i in range(max(0, k - len(b) + 1), min(k + 1, len(a))):
            column = machine.mul(a[i], b[k - i], column, f"a[{i}]*b[{k - i}]")
        column, limb = divmod(column, machine.radix)
        r.append(limb)
    return r
