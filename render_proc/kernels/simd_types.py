"""Compiler side: lets numba's functions call formulas, and hold the vectors that they return."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, Registry
from numba.extending import lower_builtin, models, register_model

from render_proc.kernels import simd
from render_proc.kernels.declare import IS_CHECKED


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, llvm_type: Any) -> None:
        self.llvm_type = llvm_type
        super().__init__(name=f"Vector{llvm_type}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, kind.llvm_type)


class _Record:
    """A row of a structured array, whose fields are read where a formula names them."""

    def __init__(self, context: Any, builder: Any, kind: Any, pointer: Any) -> None:
        self._source = context, builder, kind, pointer

    def __getattr__(self, name: str) -> Any:
        context, builder, kind, _ = self._source
        return _wrapped(context, builder, kind.typeof(name), context.get_getattr(kind, name)(*self._source, name))


def _wrapped(context: Any, builder: Any, kind: Any, raw: Any) -> Any:
    if isinstance(kind, types.Array):
        array = cgutils.create_struct_proxy(kind)(context, builder, raw)
        address = simd.Value(builder.ptrtoint(array.data, simd.I64))
        return simd.Memory(address, simd.Value(array.nitems), context.get_data_type(kind.dtype))
    if isinstance(kind, types.Record):
        return _Record(context, builder, kind, raw)
    if isinstance(kind, types.BaseTuple):
        items = [_wrapped(context, builder, each, builder.extract_value(raw, at)) for at, each in enumerate(kind)]
        return kind.instance_class(*items) if isinstance(kind, types.BaseNamedTuple) else tuple(items)
    if isinstance(kind, types.Number):  # so that numbers behave as Python's do
        return simd.Value(context.cast(builder, raw, kind, types.float64 if kind in types.real_domain else types.int64))
    return simd.Value(raw)


def _unwrapped(context: Any, builder: Any, result: Any) -> tuple[Any, Any]:
    """Its numba type, and its LLVM value."""
    if result is None:
        return types.none, context.get_dummy_value()
    if isinstance(result, tuple):
        kinds, values = zip(*(_unwrapped(context, builder, item) for item in result), strict=True)
        kind = types.BaseTuple.from_types(kinds, type(result))
        return kind, context.make_tuple(builder, kind, values)
    value = simd.as_value(result)
    if value.is_vector:
        return Vector(value.raw.type), value.raw
    if value.element == simd.BIT:
        return types.boolean, value.raw
    return (types.float64, value.to(simd.F64).raw) if value.is_float else (types.int64, value.to(simd.I64).raw)


def register_formula(function: Callable[..., Any]) -> None:
    target = numba.core.registry.cpu_target
    context, signatures = target.target_context, dict[Any, Any]()

    def emit(builder: Any, kinds: Any, raws: Any, fail_if: Callable[[Any], None] | None) -> tuple[Any, Any]:
        simd.emitter.set(simd.Emitter(builder, fail_if))
        arguments = [_wrapped(context, builder, kind, raw) for kind, raw in zip(kinds, raws, strict=True)]
        return _unwrapped(context, builder, function(*arguments))

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, kinds: Any, keywords: Any) -> Any:
            """The type of its result is found by writing it into a function that is thrown away."""
            kinds = tuple(map(types.unliteral, kinds))
            if kinds not in signatures:
                trial = ir.Function(
                    ir.Module(), ir.FunctionType(ir.VoidType(), map(context.get_value_type, kinds)), "f"
                )
                signatures[kinds] = emit(ir.IRBuilder(trial.append_basic_block()), kinds, trial.args, None)[0](*kinds)
            return signatures[kinds]

    @lower_builtin(function, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, signature: Any, raws: Any) -> Any:
        def fail_if(condition: Any) -> None:
            with cgutils.if_unlikely(builder, condition):
                context.call_conv.return_user_exc(builder, IndexError)

        return emit(builder, signature.args, raws, fail_if if IS_CHECKED else None)[1]

    registry = Registry()
    registry.register_global(function, types.Function(Typing))
    target.typing_context.install_registry(registry)
