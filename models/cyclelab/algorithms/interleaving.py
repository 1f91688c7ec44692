"""Six orders for the word products of a Montgomery multiplication, r = (a*b + q*m)/R.

All make the same 2*n*n + n multiplications. They differ in whether they go by rows (operand
scanning) or by columns (product scanning), and in how finely they mix a*b with q*m. So they differ
in loads, stores and additions, which the machine counts too: arrays are in memory, and single
limbs and the sum of a column are in registers.

>>> a, b, m = 0x1234, 0x5678, 0xB7E5
>>> for method in (cios, fips):
...     machine = Machine(width=4)
...     r = machine.join(method(machine, *(machine.split(x, 4) for x in (a, b, m))))
...     counts = machine.counts("multiplication")
...     print(r * 16**4 % m == a * b % m, counts["mul"], counts["store"])
True 36 32
True 36 8

The methods follow src/c/integer/montmul_*.c. Their names are those of Koç, Acar and Kaliski,
"Analyzing and Comparing Montgomery Multiplication Algorithms", but for SPS.
"""

from collections.abc import Callable

from cyclelab.algorithms.limbs import Limbs, Machine
from cyclelab.algorithms.montgomery import final_subtraction, negated_inverse

__all__ = ["METHODS", "cihs", "cios", "fios", "fips", "published_counts", "sos", "sps"]


class _Memory:
    """An array of limbs. Each read is a load, and each write is a store."""

    def __init__(self, machine: Machine, name: str, limbs: Limbs) -> None:
        self.machine, self.name, self.limbs = machine, name, list(limbs)

    def __getitem__(self, i: int) -> int:
        return self.machine.record("load", (i,), self.limbs[i], f"{self.name}[{i}]")

    def __setitem__(self, i: int, limb: int) -> None:
        self.limbs[i] = self.machine.record("store", (i,), limb, f"{self.name}[{i}]")


class _Work:
    """The operands of one multiplication, and the steps that every method is made of."""

    def __init__(self, machine: Machine, a: Limbs, b: Limbs, m: Limbs) -> None:
        if not m or not len(a) == len(b) == len(m):
            raise ValueError("a, b and m need the same number of limbs, and at least one")
        if 2 * len(m) > machine.radix:
            raise ValueError(f"with {len(m)} limbs, the sum of a column may not fit in three")
        self.machine, self.n = machine, len(m)
        self.a = _Memory(machine, "a", a)
        self.b = _Memory(machine, "b", b)
        self.m = _Memory(machine, "m", m)
        self.m_prime = negated_inverse(m[0], machine.radix)
        self.column = [0, 0, 0]

    def zeros(self, name: str, count: int) -> _Memory:
        """A new array. Clearing it is not counted."""
        return _Memory(self.machine, name, [0] * count)

    def choose_q(self, low: int, i: int) -> int:
        """The limb of q that makes low + q[i]*m[0] end in a zero limb."""
        return self.machine.mul(low, self.m_prime, label=f"choose q[{i}]") % self.machine.radix

    def row_step(self, x: int, y: int, t: int, carry: int, label: str) -> tuple[int, int]:
        """The low and the high limb of x*y + t + carry, by four additions."""
        low, high = self.machine.split(self.machine.mul(x, y, label=label), 2)
        for limb in (t, carry):
            low, bit = self.machine.add(low, limb)
            high, _ = self.machine.add(high, 0, bit)  # (W - 1)**2 + 2*(W - 1) is below W**2
        return low, high

    def column_step(self, x: int, y: int, label: str) -> None:
        """Add x*y to the column, by three additions."""
        self.add_to_column(self.machine.mul(x, y, label=label))

    def add_to_column(self, value: int) -> None:
        carry = 0
        for i, limb in enumerate(self.machine.split(value, 3)):
            self.column[i], carry = self.machine.add(self.column[i], limb, carry)

    def shift_out(self) -> int:
        """Remove the lowest limb of the column, and return it."""
        low, *rest = self.column
        self.column = [*rest, 0]
        return low

    def rows_of(self, k: int) -> range:
        """The i for which column k has a product x[i]*y[k - i]."""
        return range(max(0, k - self.n + 1), min(k + 1, self.n))


_Unreduced = tuple[int, Limbs]  # top and z, with top*R + z = (a*b + q*m)/R
_Method = Callable[[Machine, Limbs, Limbs, Limbs], Limbs]


def _multiplication(order: Callable[[_Work], _Unreduced]) -> _Method:
    """Make a whole multiplication of an order of products, by adding the final subtraction.

    It takes a machine, any a and b below R, and an odd m. Its result is below R.
    """

    def method(machine: Machine, a: Limbs, b: Limbs, m: Limbs) -> Limbs:
        with machine.phase("multiplication"):
            top, z = order(_Work(machine, a, b, m))
        return final_subtraction(machine, top, z, m)

    # Not functools.wraps, with which `help` would show the arguments of `order`.
    method.__name__ = method.__qualname__ = order.__name__
    method.__doc__ = order.__doc__
    return method


@_multiplication
def sos(w: _Work) -> _Unreduced:
    """Separated operand scanning: all the rows of a*b, and then all the rows of q*m."""
    n, t, top = w.n, w.zeros("t", 2 * w.n), 0
    for i in range(n):
        a_i, carry = w.a[i], 0
        for j in range(n):
            t[i + j], carry = w.row_step(a_i, w.b[j], t[i + j], carry, f"a[{i}]*b[{j}]")
        t[i + n] = carry
    for i in range(n):
        q_i, carry = w.choose_q(t[i], i), 0
        for j in range(n):
            t[i + j], carry = w.row_step(q_i, w.m[j], t[i + j], carry, f"q[{i}]*m[{j}]")
        t[i + n], top = w.machine.add(t[i + n], carry, top)
    return top, t.limbs[n:]


@_multiplication
def sps(w: _Work) -> _Unreduced:
    """Separated product scanning: all the columns of a*b, and then all the columns of q*m."""
    n, t = w.n, w.zeros("t", 2 * w.n)
    for k in range(2 * n):
        for i in w.rows_of(k):
            w.column_step(w.a[i], w.b[k - i], f"a[{i}]*b[{k - i}]")
        t[k] = w.shift_out()
    q = t  # q[k] takes the place of t[k]
    for k in range(2 * n):
        w.add_to_column(t[k])
        for i in w.rows_of(k):
            w.column_step(_limb_of_q(w, q, i, k), w.m[k - i], f"q[{i}]*m[{k - i}]")
        low = w.shift_out()  # zero while k < n, by the choice of q[k]
        if k >= n:
            t[k] = low
    return w.shift_out(), t.limbs[n:]


@_multiplication
def cios(w: _Work) -> _Unreduced:
    """Coarsely integrated operand scanning: a row of a*b and a row of q*m in turn."""
    n, t, top = w.n, w.zeros("t", w.n), 0
    for i in range(n):
        a_i, carry = w.a[i], 0
        for j in range(n):
            t[j], carry = w.row_step(a_i, w.b[j], t[j], carry, f"a[{i}]*b[{j}]")
        t[n - 1], top = w.machine.add(carry, _reduce_one_limb(w, t, i), top)
    return top, t.limbs


@_multiplication
def fios(w: _Work) -> _Unreduced:
    """Finely integrated operand scanning: the two rows of CIOS in one loop."""
    n, t, top = w.n, w.zeros("t", w.n), 0
    for i in range(n):
        a_i = w.a[i]
        low, product_carry = w.row_step(a_i, w.b[0], t[0], 0, f"a[{i}]*b[0]")
        q_i = w.choose_q(low, i)
        _, carry = w.row_step(q_i, w.m[0], low, 0, f"q[{i}]*m[0]")
        for j in range(1, n):
            low, product_carry = w.row_step(a_i, w.b[j], t[j], product_carry, f"a[{i}]*b[{j}]")
            t[j - 1], carry = w.row_step(q_i, w.m[j], low, carry, f"q[{i}]*m[{j}]")
        t[n - 1], top = w.machine.add(product_carry, carry, top)
    return top, t.limbs


@_multiplication
def fips(w: _Work) -> _Unreduced:
    """Finely integrated product scanning: each column of a*b and of q*m in one loop."""
    n, q = w.n, w.zeros("q", w.n)
    z = q  # z[k - n] takes the place of a limb of q that is no longer read
    for k in range(2 * n):
        for i in w.rows_of(k):
            w.column_step(w.a[i], w.b[k - i], f"a[{i}]*b[{k - i}]")
            w.column_step(_limb_of_q(w, q, i, k), w.m[k - i], f"q[{i}]*m[{k - i}]")
        low = w.shift_out()  # zero while k < n, by the choice of q[k]
        if k >= n:
            z[k - n] = low
    return w.shift_out(), z.limbs


@_multiplication
def cihs(w: _Work) -> _Unreduced:
    """Coarsely integrated hybrid scanning: the low half of a*b by rows, and then a row of q*m and
    a column of a*b in turn."""
    n, t = w.n, w.zeros("t", w.n)
    for i in range(n):
        a_i, carry = w.a[i], 0
        for j in range(n - i):
            t[i + j], carry = w.row_step(a_i, w.b[j], t[i + j], carry, f"a[{i}]*b[{j}]")
        w.add_to_column(carry)
    for k in range(n, 2 * n):
        w.add_to_column(_reduce_one_limb(w, t, k - n))
        for i in w.rows_of(k):
            w.column_step(w.a[i], w.b[k - i], f"a[{i}]*b[{k - i}]")
        t[n - 1] = w.shift_out()
    return w.shift_out(), t.limbs


def _reduce_one_limb(w: _Work, t: _Memory, i: int) -> int:
    """t = (t + q[i]*m)/W for W = the radix, but for its top limb, which is returned."""
    low = t[0]
    q_i = w.choose_q(low, i)
    _, carry = w.row_step(q_i, w.m[0], low, 0, f"q[{i}]*m[0]")
    for j in range(1, w.n):
        t[j - 1], carry = w.row_step(q_i, w.m[j], t[j], carry, f"q[{i}]*m[{j}]")
    return carry


def _limb_of_q(w: _Work, q: _Memory, i: int, k: int) -> int:
    """q[i], for column k. The last product of a low column is the first to need it."""
    if i < k:
        return q[i]
    q[i] = q_i = w.choose_q(w.column[0], i)
    return q_i


METHODS = {"SOS": sos, "SPS": sps, "CIOS": cios, "FIOS": fios, "FIPS": fips, "CIHS": cihs}


def published_counts(method: str, n: int) -> dict[str, int]:
    """The formulas of Table 1 of "Compact Implementations of Public Key Cryptography", for n limbs
    and without the final subtraction.

    >>> published_counts("FIOS", 4)
    {'mul': 36, 'add': 128, 'load': 64, 'store': 20}
    """
    nn = n * n
    add, load, store = {
        "SOS": (8 * nn + 2 * n, 4 * nn + 3 * n + 1, 2 * nn + 3 * n + 1),
        "SPS": (6 * nn + 6 * n, 4 * nn + 2 * n, 4 * n + 1),
        "CIOS": (8 * nn + 4 * n, 4 * nn + 5 * n, 2 * nn + 3 * n),
        "FIOS": (8 * nn, 3 * nn + 4 * n, nn + n),
        "FIPS": (6 * nn, 4 * nn - n, 2 * n + 1),
        "CIHS": (9 * nn + 5 * n, (11 * nn + 7 * n) // 2, 3 * nn + 2 * n),
    }[method]
    return {"mul": 2 * nn + n, "add": add, "load": load, "store": store}
