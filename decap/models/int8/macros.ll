; What the other files of LLVM assembly share.

# macro all(size, type, value)
<{{ ([type ~ " " ~ value] * size)|join(", ") }}>
# endmacro

# macro spread(name, size, type, value)
  {{ name }}.1 = insertelement <{{ size }} x {{ type }}> poison, {{ type }} {{ value }}, i32 0
  {{ name }} = shufflevector <{{ size }} x {{ type }}> {{ name }}.1, <{{ size }} x {{ type }}> poison, <{{ size }} x i32> zeroinitializer
# endmacro

; The floats of `vector` at these places.
# macro pick(name, size, vector, places)
  {{ name }} = shufflevector <{{ size }} x float> {{ vector }}, <{{ size }} x float> poison, <{{ places|length }} x i32> <i32 {{ places|join(", i32 ") }}>
# endmacro

# macro fields(addresses, numbers, counters)
#   for name in addresses + numbers + counters
  %{{ name }}.at = getelementptr i64, ptr %job, i64 {{ loop.index0 }}
#     if name not in counters
  %{{ name }} = load {{ "ptr" if name in addresses else "i64" }}, ptr %{{ name }}.at
#     endif
#   endfor
# endmacro

; e to the x, as 2 to a whole power times a Taylor series of the rest. Adding 1.5 * 2**23 rounds a float.
# macro exp(name, size, x)
#   set V, I, fma = "<%d x float>" % size, "<%d x i32>" % size, "@llvm.fma.v%df32" % size
  {{ name }}.low = fcmp olt {{ V }} {{ x }}, splat (float -80.0)
  {{ name }}.raised = select <{{ size }} x i1> {{ name }}.low, {{ V }} splat (float -80.0), {{ V }} {{ x }}
  {{ name }}.high = fcmp ogt {{ V }} {{ name }}.raised, splat (float 80.0)
  {{ name }}.x = select <{{ size }} x i1> {{ name }}.high, {{ V }} splat (float 80.0), {{ V }} {{ name }}.raised
  {{ name }}.rounded = call {{ V }} {{ fma }}({{ V }} {{ name }}.x, {{ V }} splat (float {{ 1.442695041|real }}), {{ V }} splat (float 12583039.0)) ; and 127
  {{ name }}.power = fsub {{ V }} {{ name }}.rounded, splat (float 12583039.0)
  {{ name }}.rest = call {{ V }} {{ fma }}({{ V }} {{ name }}.power, {{ V }} splat (float {{ (-0.693147181)|real }}), {{ V }} {{ name }}.x)
#   for factorial in (24, 6, 2, 1, 1)
  {{ name }}.{{ loop.index }} = call {{ V }} {{ fma }}({{ V }} {{ name ~ "." ~ loop.index0 if loop.index0 else "splat (float %s)" % (1 / 120)|real }}, {{ V }} {{ name }}.rest, {{ V }} splat (float {{ (1 / factorial)|real }}))
#   endfor
  {{ name }}.bits = bitcast {{ V }} {{ name }}.rounded to {{ I }}
  {{ name }}.exponent = shl {{ I }} {{ name }}.bits, splat (i32 23)
  {{ name }}.whole = bitcast {{ I }} {{ name }}.exponent to {{ V }}
  {{ name }} = fmul {{ V }} {{ name }}.5, {{ name }}.whole
# endmacro
