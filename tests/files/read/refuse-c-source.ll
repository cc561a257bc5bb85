; error: 3:1: this looks like C or C++ source, not like a module of LLVM IR; compile it with `clang -S -emit-llvm

int main(void) { return 0; }
