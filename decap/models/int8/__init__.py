"""Our int8 engine for x86 CPUs."""
