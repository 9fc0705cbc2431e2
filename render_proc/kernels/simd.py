"""Vector arithmetic for kernels, eight pixels at a time on any processor.

A `@formula` is a function without loops that kernels call like any other. While they compile, it runs once on
Values, whose operators write LLVM's vector instructions. LLVM turns those into NEON, SSE or AVX. So the inner loops
are vectorised by construction, and not as far as an optimiser can prove it safe.

Where a number meets a vector, it is converted to the vector's type and repeated in each lane. Integers of 8 and 16
bits are unsigned, and wider ones signed.
"""

import contextvars
import functools
import platform
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from llvmlite import ir

LANES = 8
BIT, U8, U16, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 16, 32, 64))
F32, F64 = ir.FloatType(), ir.DoubleType()

_IS_ARM = platform.machine().lower() in ("aarch64", "arm64")

formulas: list[Callable[..., Any]] = []


def formula(function: Callable[..., Any]) -> Callable[..., Any]:
    formulas.append(function)
    return function


class Emitter(NamedTuple):
    builder: Any
    fail_if: Callable[[Any], None] | None  # given only when bounds are checked


emitter: contextvars.ContextVar[Emitter] = contextvars.ContextVar("emitter")


def _builder() -> Any:
    return emitter.get().builder


def _shaped_like(kind: Any, element: Any) -> Any:
    return ir.VectorType(element, kind.count) if isinstance(kind, ir.VectorType) else element


def _arithmetic(on_integers: str, on_floats: str = "", swapped: bool = False) -> Callable[["Value", Any], "Value"]:
    def operate(self: "Value", other: Any) -> "Value":
        left, right = _matched(other, self) if swapped else _matched(self, other)
        if left.is_float:  # a multiplication and an addition may become one instruction
            return Value(getattr(_builder(), on_floats)(left.raw, right.raw, flags=["contract"]))
        return Value(getattr(_builder(), on_integers)(left.raw, right.raw))

    return operate


def _comparison(symbol: str) -> Any:
    def compare(self: "Value", other: Any) -> "Value":
        (left, right), builder = _matched(self, other), _builder()
        how = (
            builder.fcmp_ordered if left.is_float else builder.icmp_signed if left.is_signed else builder.icmp_unsigned
        )
        return Value(how(symbol, left.raw, right.raw))

    return compare


class Value:
    """A number or a vector in the code that is being written."""

    def __init__(self, raw: Any) -> None:
        self.raw = raw
        self.is_vector = isinstance(raw.type, ir.VectorType)
        self.element = raw.type.element if self.is_vector else raw.type
        self.is_float, self.is_signed = self.element in (F32, F64), self.element in (I32, I64)
        self.bits: int = (32 if self.element == F32 else 64) if self.is_float else self.element.width

    __add__ = __radd__ = _arithmetic("add", "fadd")
    __mul__ = __rmul__ = _arithmetic("mul", "fmul")
    __sub__, __rsub__ = _arithmetic("sub", "fsub"), _arithmetic("sub", "fsub", swapped=True)
    __truediv__, __rtruediv__ = _arithmetic("", "fdiv"), _arithmetic("", "fdiv", swapped=True)
    __and__ = __rand__ = _arithmetic("and_")
    __or__ = __ror__ = _arithmetic("or_")
    __xor__ = _arithmetic("xor")
    __lshift__ = _arithmetic("shl")
    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(_comparison, ("<", "<=", ">", ">=", "==", "!="))

    def __rshift__(self, bits: Any) -> "Value":
        return _arithmetic("ashr" if self.is_signed else "lshr")(self, bits)

    def __neg__(self) -> "Value":
        return Value(_builder().fneg(self.raw)) if self.is_float else 0 - self

    def __invert__(self) -> "Value":
        return Value(_builder().xor(self.raw, _spread(-1, self).raw))

    def __abs__(self) -> "Value":
        return _intrinsic("fabs", self)

    def __bool__(self) -> bool:
        raise TypeError("a formula cannot test a value with `if`; use where() or branch()")

    def __getitem__(self, lane: int) -> "Value":
        return Value(_builder().extract_element(self.raw, I32(lane)))

    def to(self, element: Any) -> "Value":
        """Converted lane by lane. A float is cut toward zero, and must fit."""
        if element == self.element:
            return self
        if element in (F32, F64):
            how = (
                ("fpext" if element == F64 else "fptrunc")
                if self.is_float
                else "sitofp"
                if self.is_signed
                else "uitofp"
            )
        elif self.is_float:
            how = "fptosi"
        else:
            how = "trunc" if element.width < self.bits else "sext" if self.is_signed else "zext"
        return Value(getattr(_builder(), how)(self.raw, _shaped_like(self.raw.type, element)))

    def view(self, element: Any) -> "Value":
        """A vector's bits, as lanes of integers of another width."""
        count = self.raw.type.count * self.bits // element.width
        return Value(_builder().bitcast(self.raw, ir.VectorType(element, count)))

    def as_float(self) -> "Value":
        """The float32 that has this word's bits."""
        return Value(_builder().bitcast(self.raw, F32))

    def shuffled(self, lanes: Iterable[int], other: "Value | None" = None) -> "Value":
        """Those of `other` are numbered after its own."""
        second = self if other is None else other
        return Value(_builder().shuffle_vector(self.raw, second.raw, vector(list(lanes), I32).raw))


def as_value(number: Any) -> Value:
    if isinstance(number, Value):
        return number
    return Value(F64(number) if isinstance(number, float) else BIT(number) if isinstance(number, bool) else I64(number))


def vector(numbers: Sequence[float], element: Any) -> Value:
    return Value(ir.Constant(ir.VectorType(element, len(numbers)), list(numbers)))


def splat(number: Any, element: Any, count: int = LANES) -> Value:
    if not isinstance(number, Value):
        return vector([number] * count, element)
    first = _builder().insert_element(ir.VectorType(element, count)(ir.Undefined), number.to(element).raw, I32(0))
    return Value(first).shuffled([0] * count)


def pack(numbers: Sequence[Any], element: Any) -> Value:
    result = ir.VectorType(element, len(numbers))(ir.Undefined)
    for lane, number in enumerate(numbers):
        result = _builder().insert_element(result, as_value(number).to(element).raw, I32(lane))
    return Value(result)


def _spread(number: Any, like: Value) -> Value:
    if isinstance(number, Value) and number.is_vector:
        return number
    return splat(number, like.element, like.raw.type.count) if like.is_vector else as_value(number).to(like.element)


def _matched(left: Any, right: Any) -> tuple[Value, Value]:
    like = max(as_value(left), as_value(right), key=lambda value: (value.is_vector, value.is_float, value.bits))
    return _spread(left, like), _spread(right, like)


def _intrinsic(name: str, *operands: Value, result: Any = None) -> Value:
    builder, first = _builder(), operands[0]
    suffix = f"{f'v{first.raw.type.count}' if first.is_vector else ''}{'f' if first.is_float else 'i'}{first.bits}"
    signature = ir.FunctionType(result or first.raw.type, [operand.raw.type for operand in operands])
    function = builder.module.declare_intrinsic(f"llvm.{name}.{suffix}", fnty=signature)
    return Value(builder.call(function, [operand.raw for operand in operands]))


def _extreme(which: str, left: Any, right: Any) -> Value:
    left, right = _matched(left, right)
    return _intrinsic(f"{which}num" if left.is_float else f"{'s' if left.is_signed else 'u'}{which}", left, right)


# Of a number and NaN, these give the number. So clamping makes any float safe to convert to an integer.
minimum, maximum = functools.partial(_extreme, "min"), functools.partial(_extreme, "max")
floor, ceil, sqrt = (functools.partial(_intrinsic, name) for name in ("floor", "ceil", "sqrt"))


def clamp(value: Any, low: Any, high: Any) -> Value:
    return minimum(maximum(value, low), high)


def nearest_whole(value: Value) -> Value:
    """As I32, for floats below four million. Adding a large one leaves that in the lowest bits, at no other cost."""
    if not value.is_vector:
        return nearest_whole(pack([value], F32))[0]
    return (value + float(3 << 22)).view(I32) - 0x4B400000


def saturating_add(left: Value, right: Value) -> Value:
    return _intrinsic("uadd.sat", left, right)


def narrowed(lanes: Value, bits: int) -> Value:
    """Lanes of 16 bits, shifted right with rounding, as bytes."""
    if not _IS_ARM:
        return (lanes + (1 << bits - 1) >> bits).to(U8)
    # LLVM would rewrite the line above past recognition, and use four instructions for NEON's one.
    signature = ir.FunctionType(ir.VectorType(U8, 8), [ir.VectorType(U16, 8), I32])
    function = _builder().module.declare_intrinsic("llvm.aarch64.neon.rshrn.v8i8", fnty=signature)
    eights = (lanes.shuffled(range(start, start + 8)) for start in range(0, lanes.raw.type.count, 8))
    parts = [Value(_builder().call(function, [eight.raw, I32(bits)])) for eight in eights]
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [low.shuffled(range(2 * low.raw.type.count), high) for low, high in pairs]
    return parts[0]


def reduce(operation: str, lanes: Value) -> Value:
    """`operation` is LLVM's name for it, such as "or" or "umin"."""
    return _intrinsic(f"vector.reduce.{operation}", lanes, result=lanes.element)


def where(condition: Value, chosen: Any, otherwise: Any) -> Value:
    chosen, otherwise = _matched(chosen, otherwise)
    return Value(_builder().select(condition.raw, chosen.raw, otherwise.raw))


def branch(condition: Value, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    """As `where` on one condition for all lanes, but it computes only the side that is taken. Both may give tuples."""
    builder, incoming = _builder(), []
    with builder.if_else(condition.raw) as sides:
        for side, compute in zip(sides, (then, otherwise), strict=True):
            with side:
                result = compute()
                incoming.append((result if isinstance(result, tuple) else (result,), builder.block))
    joined = [Value(builder.phi(value.raw.type)) for value in incoming[0][0]]
    for values, block in incoming:
        for phi, value in zip(joined, values, strict=True):
            phi.raw.add_incoming(value.raw, block)
    return tuple(joined) if isinstance(result, tuple) else joined[0]


class Memory(NamedTuple):
    """What a formula sees of a flat array. It can also be made from an address."""

    address: Value
    length: Value
    element: Any = I32

    def pointer(self, index: Any, kind: Any, count: int = 1) -> Any:
        builder, fail_if = emitter.get()
        if fail_if is not None:
            fail_if(((as_value(index) < 0) | (as_value(index) + count > self.length)).raw)
        start = builder.inttoptr(self.address.raw, self.element.as_pointer())
        return builder.bitcast(builder.gep(start, [as_value(index).to(I64).raw]), kind.as_pointer())

    def item(self, index: Any) -> Value:
        return Value(_builder().load(self.pointer(index, self.element)))

    def put(self, index: Any, number: Value) -> None:
        _builder().store(number.to(self.element).raw, self.pointer(index, self.element))

    def load(self, index: Any, count: int = LANES) -> Value:
        return Value(_builder().load(self.pointer(index, ir.VectorType(self.element, count), count), align=1))

    def store(self, index: Any, lanes: Value) -> None:
        _builder().store(lanes.raw, self.pointer(index, lanes.raw.type, lanes.raw.type.count), align=1)

    def gather(self, start: Value, offsets: Sequence[Value], lane: Any = F32) -> Value:
        """Words from anywhere, or with F64 as `lane`, pairs of words. As floats, they load straight into vectors."""
        pointers = (self.pointer(start + offset, lane, 1 if lane == F32 else 2) for offset in offsets)
        return pack([Value(_builder().load(pointer, align=1)) for pointer in pointers], lane).view(I32)


def each_lane(lanes: Value) -> list[Value]:
    return [lanes[lane] for lane in range(lanes.raw.type.count)]


@formula
def take_ticket(counter: Memory) -> Value:
    """Adds one to the first item and returns what it was, safely between threads."""
    return Value(_builder().atomic_rmw("add", counter.pointer(0, I64), I64(1), "monotonic"))


@formula
def call_kernel(address: Value, arguments: Sequence[Value]) -> Value:
    """Calls another module's kernel that takes structs and integers and returns one. Gives -1 if it fails."""
    builder = _builder()
    with builder.goto_entry_block():
        result, exception = builder.alloca(I64), builder.alloca(I64)
    raw = [result, exception, *(argument.to(I64).raw for argument in arguments)]
    function = builder.inttoptr(address.raw, ir.FunctionType(I32, [each.type for each in raw]).as_pointer())
    return where(Value(builder.call(function, raw)) == 0, Value(builder.load(result)), -1)
