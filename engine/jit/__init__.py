"""The plumbing that turns annotated Python into machine code.

It leans on parts of numba that are not public, which is why pyproject.toml caps numba's version.
These are all of them:

decorators.py   `CPUDispatcher` and its `_numba_type_`; `typingctx.callstack`;
                `make_concrete_template`; `context.call_internal` and `context.fndesc`; the options
                `_nrt`, `no_cpython_wrapper` and `no_cfunc_wrapper`
indexing.py     `arrayobj`'s `getitem_arraynd_intp`, `getitem_array_tuple` and `setitem_array`;
                `context.fndesc`
intrinsics.py   `cgutils`; `iternext_impl` and `RefType`; `context.get_dummy_value`
linking.py      `JITCodeLibrary`, its `_final_module` and `_optimize_final_module`; `state.library`
records.py      that a record argument is read through its `data` attribute
byte_products.py  `codegen.get_host_cpu_features`
vectors.py      `context.make_array` and `context.cast`
tuning.py       `imputils.lower_constant`
cache/build.py  `CompileResult._reduce` and `_rebuild`; `library.has_dynamic_globals`
"""
