; The code of kernel.py: LLVM assembly, with Jinja to unroll its loops. Each thread takes rows or panels until none is left.
;
; steps  (tile, chunk, 1 + STEPS, ROWS) quads of signed bytes, and then a scale a row. A chunk's first quad undoes the 128
;        added to each weight: one number with VNNI, else two of 16 bits. Sums wrap, so only their final value has to fit.
; weight (panel, chunk, STEPS, COLUMNS) quads of unsigned bytes.
;
; With INT4, a chunk is one block, a byte holds a weight of each half of the panel, and the number added to each is 8.
; blocks (panel, chunk, COLUMNS) then has each block's scale, as a 16-bit multiple of its column's.
# from "macros.ll" import all, exp, fields, spread
# set CHUNK, STEP_BYTES = (STEPS + 1) * ROWS, (2 if INT4 else 4) * COLUMNS
# set ADDED = 8 if INT4 else 128
; Only VNNI's sums of 8-bit weights stay in registers from one chunk to the next.
# set CARRIED = VNNI and not INT4
# set PART, SHORTS = "<16 x i32>" if VNNI else "<16 x i16>", "<%d x i16>" % COLUMNS
# set BYTES, SUMS, REALS = "<%d x i8>" % (2 * COLUMNS), "<%d x i32>" % (COLUMNS // 2), "<%d x float>" % COLUMNS
# macro read_job()
{{ fields(["x", "steps", "y", "gain", "epsilon", "weight", "scales", "blocks"], ["rows", "adds", "chunks", "panels", "shares"], ["next_row", "next_panel"]) }}
  %rows.up = add i64 %rows, {{ ROWS - 1 }}
  %tiles = udiv i64 %rows.up, {{ ROWS }}
  %tile_size = mul i64 %chunks, {{ CHUNK }}
  %steps_size = mul i64 %tiles, %tile_size
  %row_scales = getelementptr i32, ptr %steps, i64 %steps_size
# endmacro

@zeros = internal constant {{ REALS }} zeroinitializer

# for inputs in ("plain", "normed", "gated")
define void @round_{{ inputs }}(ptr %job) "probe-stack"="inline-asm" {
start:
{{ read_job() }}
  %rotated = alloca <64 x float>, i64 %chunks, align 32
  br label %take
take:
  %row = atomicrmw add ptr %next_row.at, i64 1 monotonic
  %blocks_a_row = mul i64 %chunks, {{ 2 if inputs == "gated" else 1 }}
  %first = mul i64 %row, %blocks_a_row
  %left = icmp ult i64 %row, %rows
  br i1 %left, label %rotate, label %end

rotate: ; The fast Hadamard transform of each block, eight times too large.
  %block = phi i64 [0, %take], [%block.next, %rotate]
  %most = phi <8 x float> [zeroinitializer, %take], [%most8, %rotate]
# if inputs == "normed"
  %squares = phi <64 x float> [zeroinitializer, %take], [%squares.next, %rotate]
# endif
  %place = add i64 %first, %block
  %source = getelementptr [64 x float], ptr %x, i64 %place
  %{{ "v0" if inputs == "plain" else "given" }} = load <64 x float>, ptr %source, align 4
# if inputs == "normed"
  %squares.next = call <64 x float> @llvm.fma.v64f32(<64 x float> %given, <64 x float> %given, <64 x float> %squares)
  %gains.at = getelementptr [64 x float], ptr %gain, i64 %block
  %gains = load <64 x float>, ptr %gains.at, align 4
  %v0 = fmul <64 x float> %given, %gains
# elif inputs == "gated"
  %values.at = getelementptr [64 x float], ptr %source, i64 %chunks
  %values = load <64 x float>, ptr %values.at, align 4
  %negated = fneg <64 x float> %given
{{ exp("%odds", 64, "%negated") }}
  %divisor = fadd <64 x float> %odds, splat (float 1.0)
  %gates = fdiv <64 x float> %given, %divisor
  %v0 = fmul <64 x float> %gates, %values
# endif
# for stage in range(6)
#   set gap = 2 ** stage
  %other{{ stage }} = shufflevector <64 x float> %v{{ stage }}, <64 x float> poison, <64 x i32> <{% for i in range(64) %}i32 {{ i - gap if (i // gap) is odd else i + gap }}{{ ", " if not loop.last }}{% endfor %}>
  %v{{ stage + 1 }} = call <64 x float> @llvm.fma.v64f32(<64 x float> %v{{ stage }}, <64 x float> <{% for i in range(64) %}float {{ -1.0 if (i // gap) is odd else 1.0 }}{{ ", " if not loop.last }}{% endfor %}>, <64 x float> %other{{ stage }})
# endfor
  %target = getelementptr [64 x float], ptr %rotated, i64 %block
  store <64 x float> %v6, ptr %target, align 32
  %size = call <64 x float> @llvm.fabs.v64f32(<64 x float> %v6)
# for i in range(8)
  %size{{ i }} = call <8 x float> @llvm.vector.extract.v8f32.v64f32(<64 x float> %size, i64 {{ 8 * i }})
  %most{{ i + 1 }} = call <8 x float> @llvm.x86.avx.max.ps.256(<8 x float> %size{{ i }}, <8 x float> %most{{ i or "" }})
# endfor
  %block.next = add i64 %block, 1
  %rotating = icmp ult i64 %block.next, %chunks
  br i1 %rotating, label %rotate, label %scale

scale:
  %largest = call float @llvm.vector.reduce.fmax.v8f32(<8 x float> %most8)
  %positive = fadd float %largest, 0x3DA0000000000000 ; 2 to the -37, for a row of zeros
  %factor = fdiv float 63.0, %positive
# if inputs == "normed"
  %square_sum = call reassoc float @llvm.vector.reduce.fadd.v64f32(float 0.0, <64 x float> %squares.next)
  %count = shl i64 %chunks, 6
  %width = uitofp i64 %count to float
  %mean = fdiv float %square_sum, %width
  %least = load float, ptr %epsilon
  %above = fadd float %mean, %least
  %root = call float @llvm.sqrt.f32(float %above)
# endif
  %levels = fmul float {{ 63.0 * 8 }}, {{ "%root" if inputs == "normed" else 1.0 }}
  %row_scale = fdiv float %positive, %levels
  %row_scale.at = getelementptr float, ptr %row_scales, i64 %row
  store float %row_scale, ptr %row_scale.at
{{ spread("%factors", 4, "float", "%factor") }}
  %tile = udiv i64 %row, {{ ROWS }}
  %within = urem i64 %row, {{ ROWS }}
  %tile.first = mul i64 %tile, %tile_size
  %row.first = add i64 %tile.first, %within
  %row.at = getelementptr i32, ptr %steps, i64 %row.first
  br label %round

round:
  %chunk = phi i64 [0, %scale], [%chunk.next, %round]
  %chunk.at = getelementptr [{{ CHUNK }} x i32], ptr %row.at, i64 %chunk
# for s in range(STEPS)
  %wraps{{ s }} = icmp eq i64 {{ "%after" ~ (s - 1) if s else "%chunk" }}, %chunks
  %block{{ s }} = select i1 %wraps{{ s }}, i64 0, i64 {{ "%after" ~ (s - 1) if s else "%chunk" }}
  %after{{ s }} = add i64 %block{{ s }}, {{ 0 if INT4 else 1 }}
  %from{{ s }} = getelementptr [{{ STEPS }} x <4 x float>], ptr %rotated, i64 %block{{ s }}, i64 {{ s }}
  %exact{{ s }} = load <4 x float>, ptr %from{{ s }}
  %scaled{{ s }} = fmul <4 x float> %exact{{ s }}, %factors
  %whole{{ s }} = call <4 x i32> @llvm.x86.sse2.cvtps2dq(<4 x float> %scaled{{ s }})
  %bytes{{ s }} = trunc <4 x i32> %whole{{ s }} to <4 x i8>
  %to{{ s }} = getelementptr i32, ptr %chunk.at, i64 {{ (s + 1) * ROWS }}
  store <4 x i8> %bytes{{ s }}, ptr %to{{ s }}
  %total{{ s }} = add <4 x i32> %whole{{ s }}, {{ "%total" ~ (s - 1) if s else "zeroinitializer" }}
# endfor
# if VNNI
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %total{{ STEPS - 1 }})
  %undo = mul i32 %sum, -{{ ADDED }}
  store i32 %undo, ptr %chunk.at
# else
  %even = shufflevector <4 x i32> %total{{ STEPS - 1 }}, <4 x i32> poison, <2 x i32> <i32 0, i32 2>
  %odd = shufflevector <4 x i32> %total{{ STEPS - 1 }}, <4 x i32> poison, <2 x i32> <i32 1, i32 3>
  %pairs = add <2 x i32> %even, %odd
  %undo = mul <2 x i32> %pairs, <i32 -{{ ADDED }}, i32 -{{ ADDED }}>
  %undo.short = trunc <2 x i32> %undo to <2 x i16>
  store <2 x i16> %undo.short, ptr %chunk.at
# endif
  %chunk.next = add i64 %chunk, 1
  %rounding = icmp ult i64 %chunk.next, %chunks
  br i1 %rounding, label %round, label %take
end:
  ret void
}
# endfor

# macro step_begins()
  %w.step = getelementptr [{{ STEP_BYTES }} x i8], ptr %w.chunk, i64 %s
  %a.step = getelementptr [{{ ROWS }} x i32], ptr %a.chunk, i64 %s
#   for line in range((STEP_BYTES + 63) // 64)
  %byte{{ line }} = add i64 %fetch, {{ 64 * line }}
  %fetch{{ line }} = getelementptr i8, ptr %following, i64 %byte{{ line }}
  call void @llvm.prefetch.p0(ptr %fetch{{ line }}, i32 0, i32 2, i32 1)
#   endfor
  %fetch.next = add i64 %fetch, %pace
#   if INT4
  %both = load {{ BYTES }}, ptr %w.step, align 1
  %w0 = and {{ BYTES }} %both, {{ all(2 * COLUMNS, "i8", 15) }}
  %w1 = lshr {{ BYTES }} %both, {{ all(2 * COLUMNS, "i8", 4) }}
#   else
#     for h in range(2)
  %w{{ h }}.at = getelementptr {{ BYTES }}, ptr %w.step, i64 {{ h }}
  %w{{ h }} = load {{ BYTES }}, ptr %w{{ h }}.at, align 1
#     endfor
#   endif
# endmacro
# macro read_quad(r)
  %a{{ r }}.at = getelementptr i32, ptr %a.step, i64 {{ ROWS + r }}
  %a{{ r }} = load i32, ptr %a{{ r }}.at
{{ spread("%quads" ~ r, COLUMNS // 2, "i32", "%a" ~ r) }}
  %bytes{{ r }} = bitcast {{ SUMS }} %quads{{ r }} to {{ BYTES }}
# endmacro

# for height in range(1, ROWS + 1)
; While it reads one panel, a tile fetches its share of the `following` one: `pace` bytes a step, from byte `ahead`.
define internal void @tile{{ height }}(ptr %steps, ptr %weight, ptr %blocks, i64 %chunks, ptr %row_scales, ptr %scales, ptr %y, i1 %adding, i64 %stride, ptr %following, i64 %ahead, i64 %pace) noinline {
start:
  %sums = alloca [{{ 2 * height }} x {{ SUMS }}], align 64
  store <{{ COLUMNS * height }} x i32> zeroinitializer, ptr %sums, align 64
  br label %chunk
chunk:
  %c = phi i64 [0, %start], [%c.next, %chunk.end]
  %fetch.chunk = phi i64 [%ahead, %start], [%fetch.next, %chunk.end]
#   if CARRIED
  %undone = phi <16 x i32> [zeroinitializer, %start], [%undone.next, %chunk.end]
#     for r in range(height)
#       for h in range(2)
  %first{{ r }}.{{ h }} = phi {{ SUMS }} [zeroinitializer, %start], [%more{{ r }}.{{ h }}, %chunk.end]
#       endfor
#     endfor
#   endif
  %a.chunk = getelementptr [{{ CHUNK }} x i32], ptr %steps, i64 %c
  %w.chunk = getelementptr [{{ STEP_BYTES * STEPS }} x i8], ptr %weight, i64 %c
#   for r in range(0 if CARRIED else height)
  %undo{{ r }}.at = getelementptr i32, ptr %a.chunk, i64 {{ r }}
  %undo{{ r }} = load i32, ptr %undo{{ r }}.at
{{ spread("%undos" ~ r, COLUMNS // 2, "i32", "%undo" ~ r) }}
#     for h in range(2)
  %first{{ r }}.{{ h }} = bitcast {{ SUMS }} %undos{{ r }} to {{ PART }}
#     endfor
#   endfor
  br label %step
step:
  %s = phi i64 [0, %chunk], [%s.next, %step]
  %fetch = phi i64 [%fetch.chunk, %chunk], [%fetch.next, %step]
#   for r in range(height)
#     for h in range(2)
  %so_far{{ r }}.{{ h }} = phi {{ PART }} [%first{{ r }}.{{ h }}, %chunk], [%more{{ r }}.{{ h }}, %step]
#     endfor
#   endfor
{{ step_begins() }}
#   for r in range(height)
{{ read_quad(r) }}
#     for h in range(2)
#       if VNNI
  %more{{ r }}.{{ h }} = call {{ SUMS }} @llvm.x86.avx512.vpdpbusd.512({{ SUMS }} %so_far{{ r }}.{{ h }}, {{ BYTES }} %w{{ h }}, {{ BYTES }} %bytes{{ r }})
#       else
  %product{{ r }}.{{ h }} = call <16 x i16> @llvm.x86.avx2.pmadd.ub.sw({{ BYTES }} %w{{ h }}, {{ BYTES }} %bytes{{ r }})
  %more{{ r }}.{{ h }} = add <16 x i16> %so_far{{ r }}.{{ h }}, %product{{ r }}.{{ h }}
#       endif
#     endfor
#   endfor
  %s.next = add i64 %s, 1
  %stepping = icmp ult i64 %s.next, {{ STEPS }}
  br i1 %stepping, label %step, label %chunk.end
chunk.end:
#   if CARRIED
  %undos = load <16 x i32>, ptr %a.chunk, align 4
  %undone.next = add <16 x i32> %undone, %undos
#   endif
#   if INT4
  %block.at = getelementptr {{ SHORTS }}, ptr %blocks, i64 %c
  %block = load {{ SHORTS }}, ptr %block.at, align 2
  %block.ahead = getelementptr i8, ptr %block.at, i64 4096
  call void @llvm.prefetch.p0(ptr %block.ahead, i32 0, i32 2, i32 1)
#     for h in range(2)
  ; A block's sum fits 16 bits, so with VNNI the upper half of its 32 is multiplied by zero.
  %block{{ h }} = shufflevector {{ SHORTS }} %block, {{ SHORTS }} zeroinitializer, <{{ COLUMNS }} x i32> <{% for i in range(COLUMNS) %}i32 {{ COLUMNS if VNNI and i is odd else (COLUMNS * h + i) // 2 }}{{ ", " if not loop.last }}{% endfor %}>
#     endfor
#   endif
#   for r in range(0 if CARRIED else height)
#     for h in range(2)
  %short{{ r }}.{{ h }} = bitcast {{ PART }} %more{{ r }}.{{ h }} to {{ SHORTS }}
  %wide{{ r }}.{{ h }} = call {{ SUMS }} @llvm.x86.{{ "avx512.pmaddw.d.512" if VNNI else "avx2.pmadd.wd" }}({{ SHORTS }} %short{{ r }}.{{ h }}, {{ SHORTS }} {{ "%block" ~ h if INT4 else all(16, "i16", 1) }})
  %sum{{ r }}.{{ h }}.at = getelementptr {{ SUMS }}, ptr %sums, i64 {{ 2 * r + h }}
  %old{{ r }}.{{ h }} = load {{ SUMS }}, ptr %sum{{ r }}.{{ h }}.at
  %new{{ r }}.{{ h }} = add {{ SUMS }} %old{{ r }}.{{ h }}, %wide{{ r }}.{{ h }}
  store {{ SUMS }} %new{{ r }}.{{ h }}, ptr %sum{{ r }}.{{ h }}.at
#     endfor
#   endfor
  %c.next = add i64 %c, 1
  %reading = icmp ult i64 %c.next, %chunks
  br i1 %reading, label %chunk, label %write
write:
#   for r in range(height if CARRIED else 0)
  %undo{{ r }} = extractelement <16 x i32> %undone.next, i32 {{ r }}
{{ spread("%undos" ~ r, 16, "i32", "%undo" ~ r) }}
#     for h in range(2)
  %new{{ r }}.{{ h }} = add {{ SUMS }} %more{{ r }}.{{ h }}, %undos{{ r }}
  %sum{{ r }}.{{ h }}.at = getelementptr {{ SUMS }}, ptr %sums, i64 {{ 2 * r + h }}
  store {{ SUMS }} %new{{ r }}.{{ h }}, ptr %sum{{ r }}.{{ h }}.at
#     endfor
#   endfor
  %column_scales = load {{ REALS }}, ptr %scales, align 4
#   for r in range(height)
  %whole{{ r }} = load <{{ COLUMNS }} x i32>, ptr %sum{{ r }}.0.at, align 32
  %real{{ r }} = sitofp <{{ COLUMNS }} x i32> %whole{{ r }} to {{ REALS }}
  %scale{{ r }}.at = getelementptr float, ptr %row_scales, i64 {{ r }}
  %scale{{ r }} = load float, ptr %scale{{ r }}.at
{{ spread("%row_scale" ~ r, COLUMNS, "float", "%scale" ~ r) }}
  %half{{ r }} = fmul {{ REALS }} %real{{ r }}, %column_scales
  %down{{ r }} = mul i64 %stride, {{ r }}
  %y{{ r }} = getelementptr float, ptr %y, i64 %down{{ r }}
  %before{{ r }}.at = select i1 %adding, ptr %y{{ r }}, ptr @zeros
  %before{{ r }} = load {{ REALS }}, ptr %before{{ r }}.at, align 4
  %result{{ r }} = call {{ REALS }} @llvm.fma.v{{ COLUMNS }}f32({{ REALS }} %half{{ r }}, {{ REALS }} %row_scale{{ r }}, {{ REALS }} %before{{ r }})
  store {{ REALS }} %result{{ r }}, ptr %y{{ r }}, align 4
#   endfor
  ret void
}
# endfor

; A thread takes a share of the panels that are left: long runs stream faster, and short ones let all end together.
# macro take_panels(name)
  {{ name }}.taken = load atomic i64, ptr %next_panel.at monotonic, align 8
  {{ name }}.left = call i64 @llvm.usub.sat.i64(i64 %panels, i64 {{ name }}.taken)
  {{ name }}.share = udiv i64 {{ name }}.left, %shares
  {{ name }}.size = add i64 {{ name }}.share, 1
  {{ name }} = atomicrmw add ptr %next_panel.at, i64 {{ name }}.size monotonic
  {{ name }}.end = add i64 {{ name }}, {{ name }}.size
# endmacro

define void @multiply(ptr %job) {
start:
{{ read_job() }}
  %stride = mul i64 %panels, {{ COLUMNS }}
  %panel_steps = mul i64 %chunks, {{ STEPS }}
  %adding = icmp ne i64 %adds, 0
  %some = icmp ugt i64 %rows, 0
  br i1 %some, label %begin, label %end
begin:
  %pace = udiv i64 {{ STEP_BYTES }}, %tiles
  %share = mul i64 %pace, %panel_steps
{{ take_panels("%mine") }}
  br label %take
take:
  %panel = phi i64 [%mine, %begin], [%following, %tile.end]
  %run.end = phi i64 [%mine.end, %begin], [%following.end, %tile.end]
  %next = add i64 %panel, 1
  %left = icmp ult i64 %panel, %panels
  br i1 %left, label %look_ahead, label %end
look_ahead:
  %in_run = icmp ult i64 %next, %run.end
  br i1 %in_run, label %panel.start, label %take_more
take_more:
{{ take_panels("%more") }}
  br label %panel.start
panel.start:
  %following = phi i64 [%next, %look_ahead], [%more, %take_more]
  %following.end = phi i64 [%run.end, %look_ahead], [%more.end, %take_more]
  %w.first = mul i64 %panel, %panel_steps
  %w = getelementptr [{{ STEP_BYTES }} x i8], ptr %weight, i64 %w.first
  %blocks.first = mul i64 %panel, %chunks
  %panel_blocks = getelementptr [{{ COLUMNS }} x i16], ptr %blocks, i64 %blocks.first
  %w.following.first = mul i64 %following, %panel_steps
  %w.following = getelementptr [{{ STEP_BYTES }} x i8], ptr %weight, i64 %w.following.first
  %column_scales = getelementptr [{{ COLUMNS }} x float], ptr %scales, i64 %panel
  %y.panel = getelementptr [{{ COLUMNS }} x float], ptr %y, i64 %panel
  br label %tile.start
tile.start:
  %tile = phi i64 [0, %panel.start], [%tile.next, %tile.end]
  %row = mul i64 %tile, {{ ROWS }}
  %a.first = mul i64 %tile, %tile_size
  %a = getelementptr i32, ptr %steps, i64 %a.first
  %tile_scales = getelementptr float, ptr %row_scales, i64 %row
  %y.first = mul i64 %row, %stride
  %y.tile = getelementptr float, ptr %y.panel, i64 %y.first
  %ahead = mul i64 %tile, %share
  %height = sub i64 %rows, %row
  switch i64 %height, label %height{{ ROWS }} [{% for height in range(1, ROWS) %} i64 {{ height }}, label %height{{ height }}{% endfor %} ]
# for height in range(1, ROWS + 1)
height{{ height }}:
  call void @tile{{ height }}(ptr %a, ptr %w, ptr %panel_blocks, i64 %chunks, ptr %tile_scales, ptr %column_scales, ptr %y.tile, i1 %adding, i64 %stride, ptr %w.following, i64 %ahead, i64 %pace)
  br label %tile.end
# endfor
tile.end:
  %tile.next = add i64 %tile, 1
  %tiling = icmp ult i64 %tile.next, %tiles
  br i1 %tiling, label %tile.start, label %take
end:
  ret void
}
