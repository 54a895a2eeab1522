"""How Python becomes machine code: a function's annotations are its one numba signature."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, cast, get_type_hints

from numba import types
from numba.core.registry import CPUDispatcher
from numba.core.typing import make_concrete_template
from numba.extending import lower_builtin

from secateur.engine.jit import indexing
from secateur.engine.jit.linking import WholeProgramCompiler
from secateur.engine.jit.records import numba_type

indexing.install()

# Compiled code never allocates, so it needs no reference counts (`_nrt`).
OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "_nrt": False}
OPTIONS["forceinline"] = False  # or a function would inherit it from its first caller
# Wrappers are what Python calls. Leaving them out shortens the compile.
NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def _recurse(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.call_internal(builder, context.fndesc, signature, arguments)


lower_builtin(_recurse, types.VarArg(types.Any))(_recurse)


class AnnotatedFunction(CPUDispatcher):  # type: ignore[misc]
    """Compiles once, on first use, where numba would compile for each mix of argument types."""

    @cached_property
    def signature(self) -> Any:
        *arguments, result = map(
            numba_type, get_type_hints(self.py_func, include_extras=True).values()
        )
        return result(*arguments)

    def compile(self, _argument_types: object = None) -> Any:
        indexing.apply_to(self.py_func)
        return super().compile(self.signature)

    @property
    def _numba_type_(self) -> Any:
        """Types a recursive call by the signature too. numba would infer it, slowly, each time."""
        being_typed = self.typingctx.callstack
        if being_typed and being_typed[0].func_id.func is self.py_func:
            return types.Function(make_concrete_template("recurse", _recurse, [self.signature]))
        return types.Dispatcher(self)

    def __call__(self, *_arguments: object) -> Any:
        raise TypeError(f"only compiled code can call {self.__name__}; use an @entry_point")


class EntryPoint(AnnotatedFunction):
    def __call__(self, *arguments: object) -> Any:
        return self.machine_code(*arguments)

    @cached_property
    def machine_code(self) -> Any:
        return self.compile()


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that other compiled functions call."""
    return cast(Function, AnnotatedFunction(function, targetoptions=OPTIONS | NO_WRAPPERS))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A compiled function that is copied into its callers, so that calling it costs nothing."""
    options = OPTIONS | NO_WRAPPERS | {"forceinline": True}
    return cast(Function, AnnotatedFunction(function, targetoptions=options))


def entry_point[Function: Callable[..., Any]](function: Function) -> Function:
    """A compiled function that Python calls. It releases the GIL, and trusts its arguments."""
    options = OPTIONS | {"no_cfunc_wrapper": True}
    made = EntryPoint(function, targetoptions=options, pipeline_class=WholeProgramCompiler)
    return cast(Function, made)


def in_python[Function: Callable[..., Any]](function: Function) -> Function:
    """A compiled function as it was written, for plain Python to call."""
    return cast(Function, cast(AnnotatedFunction, function).py_func)
