// LLVM-MCA-BEGIN chain
mul x0, x0, x1
add x0, x0, x2
// LLVM-MCA-END
