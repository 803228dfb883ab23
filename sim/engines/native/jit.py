"""LLVM's text form (IR) made into a function that Python can call. This is the only module that imports llvmlite."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable
from functools import cache

from llvmlite import binding as llvm

_lock = threading.Lock()
if hasattr(os, "register_at_fork"):  # a child that was forked in mid-compile could never compile
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()


@cache
def _host_features() -> llvm.FeatureMap:
    try:
        return llvm.get_host_cpu_features()
    except RuntimeError:  # LLVM cannot list them on every system, such as macOS on arm64. The processor's name will do.
        return llvm.FeatureMap()


def host_lanes() -> int:
    """How many trials this processor should play side by side. Only AVX-512 multiplies eight 64-bit numbers at once."""
    return 8 if all(map(_host_features().get, ("avx512dq", "avx512bw"))) else 1


def parsed(text: str, machine: llvm.TargetMachine, optimised: bool, context: llvm.ContextRef) -> llvm.ModuleRef:
    """IR as a module for this machine. The builder has simplified the program already, so a few passes are enough."""
    module = llvm.parse_assembly(text, context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    if optimised:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return module


def compiled(text: str, optimised: bool, name: str = "play", arguments: int = 7) -> Callable[..., int]:
    """The function of this name, which takes addresses and 64-bit numbers. Other threads run while it does."""
    with _lock:
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            llvm.get_host_cpu_name(), _host_features().flatten(), opt=2 if optimised else 0, jit=True
        )
        context = llvm.create_context()
        engine = llvm.create_mcjit_compiler(parsed(text, machine, optimised, context), machine)
        engine.finalize_object()
        kind = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_uint64] * arguments)
        function: Callable[..., int] = kind(engine.get_function_address(name))
    # The code is freed with the function, but not at exit, when another thread may still be in it.
    weakref.finalize(function, _free, engine, context).atexit = False
    return function


def _free(engine: llvm.ExecutionEngine, context: llvm.ContextRef) -> None:
    engine.close()
    context.close()
