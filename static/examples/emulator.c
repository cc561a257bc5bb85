// Two instructions of a small machine, as an emulator would have them.
struct cpu {
  unsigned long pc;
  unsigned char carry;
  unsigned regs[4];
} cpu;

void add_and_step(void) {
  unsigned sum = cpu.regs[0] + cpu.regs[1];
  cpu.carry = sum < cpu.regs[0];
  cpu.regs[0] = sum;
  ((unsigned char *)&cpu.regs[2])[1] = cpu.carry;
  cpu.pc += 4;
}
