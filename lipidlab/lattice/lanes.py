"""Explicit vectors for numba intrinsics: arithmetic on ``Lanes`` emits LLVM instructions.

The instructions are LLVM's portable ones, which it lowers to AVX-512, AVX2, SSE or NEON as the machine allows.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

BYTE, WORD, FLOAT = ir.IntType(8), ir.IntType(32), ir.FloatType()


@dataclass(frozen=True)
class Lanes:
    """A vector of bytes, of 32-bit words or of floats, in a function that is being compiled."""

    builder: Any
    value: Any

    def _emit(self, instruction: str, *operands: Any) -> "Lanes":
        values = [self._operand(o) if isinstance(o, Lanes | int | float) else o for o in operands]
        return Lanes(self.builder, getattr(self.builder, instruction)(*values))

    def _operand(self, other: "Lanes | float") -> Any:
        return other.value if isinstance(other, Lanes) else ir.Constant(self.value.type, [other] * len(self))

    def __len__(self) -> int:
        return self.value.type.count

    def __add__(self, other: "Lanes | int") -> "Lanes":
        return self._emit("fadd" if self.value.type.element == FLOAT else "add", self, other)

    def __sub__(self, other: "Lanes | int") -> "Lanes":
        return self._emit("sub", self, other)

    def __neg__(self) -> "Lanes":
        return self._emit("sub", 0, self)

    def __and__(self, other: "Lanes | int") -> "Lanes":
        return self._emit("and_", self, other)

    def __or__(self, other: "Lanes | int") -> "Lanes":
        return self._emit("or_", self, other)

    def __xor__(self, other: "Lanes | int") -> "Lanes":
        return self._emit("xor", self, other)

    def __lshift__(self, bits: int) -> "Lanes":
        return self._emit("shl", self, bits)

    def __rshift__(self, bits: int) -> "Lanes":
        return self._emit("lshr", self, bits)

    def __mul__(self, other: "Lanes") -> "Lanes":
        """Multiply bytes, where the left ones are −1, 0 or 1. CPUs have no such product, but they can choose."""
        return self.where("==", 0, 0, self.where("<", 0, -other, other))

    def where(self, comparison: str, bound: int, then: "Lanes | int", otherwise: "Lanes") -> "Lanes":
        """Choose lane by lane, as ``np.where(self <comparison> bound, then, otherwise)`` does for signed integers."""
        condition = self._emit("icmp_signed", comparison, self, bound)
        return otherwise._emit("select", condition, then, otherwise)

    def times_plus(self, factor: "Lanes | float", term: "Lanes | float") -> "Lanes":
        """Return ``self * factor + term`` for floats, in one instruction where there is one."""
        signature = ir.FunctionType(self.value.type, [self.value.type] * 3)
        fused = self.builder.module.declare_intrinsic(f"llvm.fmuladd.v{len(self)}f32", fnty=signature)
        return self._emit("call", fused, [self.value, self._operand(factor), self._operand(term)])

    def to_float(self) -> "Lanes":
        """Convert signed integers to floats."""
        return self._emit("sitofp", self, ir.VectorType(FLOAT, len(self)))

    def view(self, element: Any) -> "Lanes":
        """Read the same bits as another type."""
        size = len(self) * (1 if self.value.type.element == BYTE else 4)
        return self._emit("bitcast", self, ir.VectorType(element, size if element == BYTE else size // 4))

    def _pick(self, other: "Lanes | int", lanes: Iterable[int]) -> "Lanes":
        """Return the listed lanes of ``self`` followed by ``other``."""
        order = list(lanes)
        return self._emit("shuffle_vector", self, other, ir.Constant(ir.VectorType(WORD, len(order)), order))

    def join(self, other: "Lanes") -> "Lanes":
        """Return ``self`` followed by ``other``."""
        return self._pick(other, range(2 * len(self)))

    def spread(self) -> "Lanes":
        """Make each byte the top of a word: first bytes 0, 4, 8, …, then 1, 5, 9, …, an order that is cheap."""
        count = len(self)
        picks = ([i - 3 + byte if i % 4 == 3 else count for i in range(count)] for byte in range(4))
        a, b, c, d = (self._pick(0, lanes).view(WORD) for lanes in picks)
        return a.join(b).join(c.join(d))

    def gather(self) -> "Lanes":
        """Undo ``spread``: return the top byte of each word or float."""
        count, words = len(self) // 4, self.view(WORD)
        a, b, c, d = (words._pick(0, range(byte * count, (byte + 1) * count)) for byte in range(4))
        return ((a >> 24) | (b >> 24 << 8) | (c >> 24 << 16) | (d >> 24 << 24)).view(BYTE)


class Rows:
    """An array whose rows, along its last and contiguous axis, are read and written as ``Lanes``."""

    def __init__(self, builder: Any, data: Any, element: Any, count: int) -> None:
        self.builder = builder
        self.data = builder.bitcast(data, ir.VectorType(element, count).as_pointer())

    def _address(self, row: Any) -> Any:
        return self.builder.gep(self.data, [WORD(row) if isinstance(row, int) else row])

    def __getitem__(self, row: Any) -> Lanes:
        return Lanes(self.builder, self.builder.load(self._address(row), align=1))

    def __setitem__(self, row: Any, lanes: Lanes) -> None:
        self.builder.store(lanes.value, self._address(row), align=1)

    def prefetch(self, row: Any) -> None:
        """Ask the CPU to bring a row into its second-level cache. A row past the end does no harm."""
        address = self.builder.bitcast(self._address(row), BYTE.as_pointer())
        signature = ir.FunctionType(ir.VoidType(), [address.type, WORD, WORD, WORD])
        hint = self.builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=signature)
        self.builder.call(hint, [address, WORD(0), WORD(2), WORD(1)])
