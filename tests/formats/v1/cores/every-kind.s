// One instruction of each kind of version 1, apart from those that only AArch32 has.
add x0, x0, x1
mov x2, x0
lsl x2, x2, #3
ubfx x2, x2, #1, #9
csel x2, x2, x0, eq
mul x2, x2, x2
udiv x2, x2, x0
crc32x w2, w2, x0
ldr x3, [x9], #8
str x3, [x10]
prfm pldl1keep, [x10]
nop
mrs x4, nzcv
add v0.4s, v0.4s, v1.4s
eor v0.16b, v0.16b, v1.16b
shl v0.4s, v0.4s, #1
usra v0.4s, v1.4s, #1
addv s2, v0.4s
mul v0.4s, v0.4s, v1.4s
pmull v0.1q, v0.1d, v1.1d
zip1 v0.4s, v0.4s, v1.4s
tbl v0.16b, {v1.16b}, v0.16b
ldr q3, [x10]
str q3, [x10]
fmov d4, x2
fmov x5, d4
aese v0.16b, v1.16b
aesmc v0.16b, v0.16b
sha256h q0, q1, v2.4s
sha256su0 v0.4s, v1.4s
fmov d5, d4
fadd d5, d5, d4
fcmp d5, d4
fcvt s6, d5
fmul d5, d5, d4
fdiv d5, d5, d4
cbz x0, .
