"""AES-128 and GCM as the standards define them, a byte at a time: the oracle of the kernels.

>>> encrypt_block(bytes(16), bytes(16)).hex()
'66e94bd4ef8a2c3b884cfa59ca342b2e'
>>> seal(key=bytes(16), iv=bytes(12), message=b"", associated=b"")[1].hex()
'58e2fccefa7e3061367f1d57a4e7455a'
"""

from functools import cache, lru_cache

from cyclelab.algorithms.polynomials import BinaryField, clmul

__all__ = ["BLOCK_FIELD", "BYTE_FIELD", "encrypt_block", "ghash", "sbox", "seal"]

BYTE_FIELD = BinaryField(0x11B)
BLOCK_FIELD = BinaryField(1 << 128 | 0x87)


def _xor(a: bytes, b: bytes) -> bytes:
    return bytes(x ^ y for x, y in zip(a, b, strict=False))


@cache
def sbox(byte: int) -> int:
    spread = clmul(BYTE_FIELD.invert(byte), 0b11111)
    return (spread ^ spread >> 8) & 0xFF ^ 0x63


@cache
def _twice(byte: int) -> int:
    return BYTE_FIELD.multiply(byte, 2)


@lru_cache(maxsize=1)
def _round_keys(key: bytes) -> list[bytes]:
    constant = 1
    while len(key) < 11 * 16:
        word = key[-4:]
        if len(key) % 16 == 0:
            word = _xor(bytes(map(sbox, word[1:] + word[:1])), bytes([constant, 0, 0, 0]))
            constant = _twice(constant)
        key += _xor(word, key[-16:-12])
    return [key[at : at + 16] for at in range(0, len(key), 16)]


def encrypt_block(key: bytes, block: bytes) -> bytes:
    """Byte 4c + r is in row r of column c."""
    first, *others = _round_keys(key)
    state = _xor(block, first)
    for number, round_key in enumerate(others, 1):
        state = bytes(sbox(state[(i + 4 * (i % 4)) % 16]) for i in range(16))
        if number < 10:
            columns = [state[at : at + 4] for at in range(0, 16, 4)]
            state = bytes(
                _twice(c[r] ^ c[r - 3]) ^ c[r - 3] ^ c[r - 2] ^ c[r - 1]
                for c in columns
                for r in range(4)
            )
        state = _xor(state, round_key)
    return state


def _reflected(block: int) -> int:
    """In GCM, the first bit of a block is the coefficient of z^0."""
    return int(f"{block:0128b}"[::-1], 2)


def ghash(h: bytes, data: bytes, y: bytes = bytes(16)) -> bytes:
    """y = (y + block)*h for each block. The last is filled up with zeros."""
    factor, total = _reflected(int.from_bytes(h)), _reflected(int.from_bytes(y))
    for at in range(0, len(data), 16):
        block = _reflected(int.from_bytes(data[at : at + 16].ljust(16, b"\0")))
        total = BLOCK_FIELD.multiply(total ^ block, factor)
    return _reflected(total).to_bytes(16)


def seal(key: bytes, iv: bytes, message: bytes, associated: bytes) -> tuple[bytes, bytes]:
    """The ciphertext and the tag, for an IV of 12 bytes."""
    counters = range(1, 3 + len(message) // 16)
    stream = b"".join(encrypt_block(key, iv + counter.to_bytes(4)) for counter in counters)
    ciphertext, h = _xor(message, stream[16:]), encrypt_block(key, bytes(16))
    lengths = (8 * len(associated)).to_bytes(8) + (8 * len(message)).to_bytes(8)
    return ciphertext, _xor(ghash(h, lengths, ghash(h, ciphertext, ghash(h, associated))), stream)
