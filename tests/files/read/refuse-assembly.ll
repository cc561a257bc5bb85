; error: 3:1: this looks like assembly text

.globl main
main:
  ret
