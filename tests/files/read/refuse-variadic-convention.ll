; error: 3:21: this convention has no variadic functions

declare coldcc void @f(...)
