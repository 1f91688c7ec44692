"""GHASH and AES-128-GCM. The size is the bytes of the message that is drawn if none is given."""

from random import Random

from cyclelab.algorithms import gcm
from cyclelab.catalogue.operation import Operation, Values, integer_within
from cyclelab.errors import InputError

MOST_BYTES = 2**20


def _some_bytes(name: str, given: Values, drawn: bytes) -> list[int]:
    value = given.get(name, list(drawn))
    data = [value] if isinstance(value, int) else list(value)
    if len(data) > MOST_BYTES or not all(0 <= byte < 256 for byte in data):
        raise InputError(
            f"input {name} must be up to {MOST_BYTES:,} integers from 0 to 255, with commas between"
        )
    return data


def _bytes(values: Values, name: str) -> bytes:
    value = values[name]
    return bytes(value) if isinstance(value, list) else value.to_bytes(12 if name == "iv" else 16)


class _OnBlocks(Operation):
    """A key, an IV or a tag is one number, which is written as its bytes are in hexadecimal."""

    def length(self, name: str) -> int:
        return 96 if name == "iv" else 128  # a list is as long as its value

    def numbers(self, names: tuple[str, ...], given: Values, random: Random) -> Values:
        return {name: integer_within(self.length(name), name, given, random) for name in names}

    def remarks(self, has_avr_figure: bool) -> list[str]:
        return [f"The paper's figure is for a message of {self.size:,} bytes."]


class Ghash(_OnBlocks):
    """y = (y + block)*h, for each block of the message."""

    inputs = ("h", "y", "message")
    outputs = ("y",)

    def operands(self, given: Values, random: Random) -> Values:
        message = _some_bytes("message", given, random.randbytes(self.size))
        if len(message) % 16:
            raise InputError(f"input message must be whole blocks of 16 bytes, not {len(message)}")
        numbers = self.numbers(("h", "y"), given, random)
        return {**numbers, "message": message, "count": [len(message) // 16]}

    def expected(self, operands: Values, got: Values) -> Values:
        h, y, message = (_bytes(operands, name) for name in self.inputs)
        return {"y": int.from_bytes(gcm.ghash(h, message, y))}


class Seal(_OnBlocks):
    inputs = ("key", "iv", "message", "associated")
    outputs = ("ciphertext", "tag")

    def operands(self, given: Values, random: Random) -> Values:
        message = _some_bytes("message", given, random.randbytes(self.size))
        associated = _some_bytes("associated", given, b"")
        data = {"message": message, "associated": associated}
        numbers = self.numbers(("key", "iv"), given, random)
        return {**numbers, **data, "lengths": [len(associated), len(message)]}

    def expected(self, operands: Values, got: Values) -> Values:
        ciphertext, tag = gcm.seal(*(_bytes(operands, name) for name in self.inputs))
        return {"ciphertext": list(ciphertext), "tag": int.from_bytes(tag)}

    def remarks(self, has_avr_figure: bool) -> list[str]:
        return [
            "The count includes the key's expansion. The paper's AES used tables; ours has none.",
            *super().remarks(has_avr_figure),
        ]


OPERATIONS: dict[str, type[Operation]] = {"ghash": Ghash, "gcm": Seal}
