; The code of attention.py. HEADS key heads each serve GROUP query heads, of CHANNELS numbers.
;
; qkv     (token, head, channel): the queries' heads, then the keys', then the values'.
; turn    (token, cosine or sine, channel)
; tokens  (token): the address of its text's `places`, and its position there.
; places  (position): the address of that position's key and value, and the bytes from one head, or layer's last, to the next.
# from "macros.ll" import exp, fields, pick
# set ROW, HALVES, SCORES = "<%d x float>" % CHANNELS, "<%d x half>" % CHANNELS, "<%d x float>" % GROUP
# set LANES = 16 if VNNI else 8
# set PART = "<%d x float>" % LANES

; Each thread takes one head of one token at a time, until none is left.
# macro take_work(counter)
start:
{{ fields(["qkv", "turn", "tokens", "y"], ["count", "layer", "longest"], ["next_kept", "next_read"]) }}
  %scores = alloca {{ SCORES }}, i64 %longest
  %first_head = mul i64 %layer, {{ HEADS }}
  br label %take
take:
  %piece = atomicrmw add ptr %{{ counter }}.at, i64 1 monotonic
  %head = udiv i64 %piece, %count
  %token = urem i64 %piece, %count
  %left = icmp ult i64 %head, {{ HEADS }}
  br i1 %left, label %begin, label %end
end:
  ret void
begin:
  %level = add i64 %first_head, %head
  %places.at = getelementptr [2 x i64], ptr %tokens, i64 %token, i64 0
  %places = load ptr, ptr %places.at
  %position.at = getelementptr i64, ptr %places.at, i64 1
  %position = load i64, ptr %position.at
  %heads = getelementptr [{{ (GROUP + 2) * HEADS }} x [{{ CHANNELS }} x float]], ptr %qkv, i64 %token
#   for name in ("cos", "sin")
  %{{ name }}.at = getelementptr [2 x [{{ CHANNELS }} x float]], ptr %turn, i64 %token, i64 {{ loop.index0 }}
  %{{ name }} = load {{ ROW }}, ptr %{{ name }}.at, align 4
#   endfor
# endmacro

; The head at `first`, counted from a start that moves by `each` for every key head.
# macro read_head(name, first, each)
  {{ name }}.group = getelementptr [{{ each * CHANNELS }} x float], ptr %heads, i64 %head
  {{ name }}.at = getelementptr [{{ CHANNELS }} x float], ptr {{ name }}.group, i64 {{ first }}
  {{ name }} = load {{ ROW }}, ptr {{ name }}.at, align 4
# endmacro

# macro read_turned(name, first, each)
{{ read_head(name ~ ".plain", first, each) }}
{{ pick(name ~ ".rolled", CHANNELS, name ~ ".plain", range(CHANNELS // 2, CHANNELS)|list + range(CHANNELS // 2)|list) }}
  {{ name }}.cos = fmul {{ ROW }} {{ name }}.plain, %cos
  {{ name }} = call {{ ROW }} @llvm.fma.v{{ CHANNELS }}f32({{ ROW }} {{ name }}.rolled, {{ ROW }} %sin, {{ ROW }} {{ name }}.cos)
# endmacro

; The address of a position's key (0) or value (1).
# macro find(name, position, which)
  {{ name }}.place = getelementptr [2 x i64], ptr %places, i64 {{ position }}
  {{ name }}.first = load ptr, ptr {{ name }}.place
  {{ name }}.stride.at = getelementptr i64, ptr {{ name }}.place, i64 1
  {{ name }}.stride = load i64, ptr {{ name }}.stride.at
  {{ name }}.offset = mul i64 {{ name }}.stride, %level
  {{ name }}.pair = getelementptr i8, ptr {{ name }}.first, i64 {{ name }}.offset
  {{ name }} = getelementptr [{{ CHANNELS }} x half], ptr {{ name }}.pair, i64 {{ which }}
# endmacro

define void @keep(ptr %job) {
{{ take_work("next_kept") }}
{{ read_turned("%key", GROUP * HEADS, 1) }}
{{ read_head("%value", (GROUP + 1) * HEADS, 1) }}
# for name in ("%key", "%value")
{{ find(name ~ ".to", "%position", loop.index0) }}
  {{ name }}.short = fptrunc {{ ROW }} {{ name }} to {{ HALVES }}
  store {{ HALVES }} {{ name }}.short, ptr {{ name }}.to, align 2
# endfor
  br label %take
}

define void @attend(ptr %job) "probe-stack"="inline-asm" {
{{ take_work("next_read") }}
# for g in range(GROUP)
{{ read_turned("%query" ~ g, g, GROUP) }}
# endfor
  br label %score

score:
  %p = phi i64 [0, %begin], [%p.next, %score]
  %most = phi {{ SCORES }} [splat (float 0xFFF0000000000000), %begin], [%most.next, %score]
{{ find("%key.at", "%p", 0) }}
# for line in range(0, 4 * CHANNELS, 64)
  %ahead{{ line }} = getelementptr i8, ptr %key.at, i64 {{ 4096 + line }}
  call void @llvm.prefetch.p0(ptr %ahead{{ line }}, i32 0, i32 2, i32 1)
# endfor
  %key.short = load {{ HALVES }}, ptr %key.at, align 2
  %key = fpext {{ HALVES }} %key.short to {{ ROW }}
; The heads' partial sums are laid side by side, and neighbours are added until each head has one.
# for g in range(GROUP)
#   for i in range(CHANNELS // LANES)
{{ pick("%%q%d.%d" % (g, i), CHANNELS, "%query" ~ g, range(LANES * i, LANES * (i + 1))) }}
{{ pick("%%k%d.%d" % (g, i), CHANNELS, "%key", range(LANES * i, LANES * (i + 1))) }}
  %dot{{ g }}.{{ i + 1 }} = call {{ PART }} @llvm.fma.v{{ LANES }}f32({{ PART }} %q{{ g }}.{{ i }}, {{ PART }} %k{{ g }}.{{ i }}, {{ PART }} {{ "%%dot%d.%d" % (g, i) if i else "zeroinitializer" }})
#   endfor
  %{{ "sums" ~ LANES if loop.last else "laid" ~ g }} = call <{{ GROUP * LANES }} x float> @llvm.vector.insert.v{{ GROUP * LANES }}f32.v{{ LANES }}f32(<{{ GROUP * LANES }} x float> {{ "%laid" ~ (g - 1) if g else "poison" }}, {{ PART }} %dot{{ g }}.{{ CHANNELS // LANES }}, i64 {{ g * LANES }})
# endfor
# for n in (16, 8, 4, 2) if n <= LANES
{{ pick("%even" ~ n, GROUP * n, "%sums" ~ n, range(0, GROUP * n, 2)) }}
{{ pick("%odd" ~ n, GROUP * n, "%sums" ~ n, range(1, GROUP * n, 2)) }}
  %sums{{ n // 2 }} = fadd <{{ GROUP * n // 2 }} x float> %even{{ n }}, %odd{{ n }}
# endfor
  %scaled = fmul {{ SCORES }} %sums1, splat (float {{ (CHANNELS ** -0.5)|real }})
  %score.to = getelementptr {{ SCORES }}, ptr %scores, i64 %p
  store {{ SCORES }} %scaled, ptr %score.to
  %higher = fcmp ogt {{ SCORES }} %scaled, %most
  %most.next = select <{{ GROUP }} x i1> %higher, {{ SCORES }} %scaled, {{ SCORES }} %most
  %p.next = add i64 %p, 1
  %scoring = icmp ult i64 %p, %position
  br i1 %scoring, label %score, label %mix

mix:
  %m = phi i64 [0, %score], [%m.next, %mix]
  %total = phi {{ SCORES }} [zeroinitializer, %score], [%total.next, %mix]
# for g in range(GROUP)
  %mixed{{ g }} = phi {{ ROW }} [zeroinitializer, %score], [%mixed{{ g }}.next, %mix]
# endfor
  %score.at = getelementptr {{ SCORES }}, ptr %scores, i64 %m
  %found = load {{ SCORES }}, ptr %score.at
  %below = fsub {{ SCORES }} %found, %most.next
{{ exp("%weights", GROUP, "%below") }}
  %total.next = fadd {{ SCORES }} %total, %weights
{{ find("%value.at", "%m", 1) }}
  %value.short = load {{ HALVES }}, ptr %value.at, align 2
  %value = fpext {{ HALVES }} %value.short to {{ ROW }}
# for g in range(GROUP)
{{ pick("%weight" ~ g, GROUP, "%weights", [g] * CHANNELS) }}
  %mixed{{ g }}.next = call {{ ROW }} @llvm.fma.v{{ CHANNELS }}f32({{ ROW }} %weight{{ g }}, {{ ROW }} %value, {{ ROW }} %mixed{{ g }})
# endfor
  %m.next = add i64 %m, 1
  %mixing = icmp ult i64 %m, %position
  br i1 %mixing, label %mix, label %write

write:
# for g in range(GROUP)
{{ pick("%total" ~ g, GROUP, "%total.next", [g] * CHANNELS) }}
  %y{{ g }} = fdiv {{ ROW }} %mixed{{ g }}.next, %total{{ g }}
  %y{{ g }}.at = getelementptr [{{ HEADS }} x [{{ GROUP }} x [{{ CHANNELS }} x float]]], ptr %y, i64 %token, i64 %head, i64 {{ g }}
  store {{ ROW }} %y{{ g }}, ptr %y{{ g }}.at, align 4
# endfor
  br label %take
}
